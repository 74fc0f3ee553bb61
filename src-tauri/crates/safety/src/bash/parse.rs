//! Drives brush-parser's grammar, which has no limits of its own: it recurses without bound, and it
//! backtracks. So the tokens are measured first, and anything unusual gets a stack of its own.

use std::panic::catch_unwind;

use brush_parser::{ParseError, ParserOptions, ast, parse_tokens};

use super::lower::Lowering;
use super::tokens::tokenize;
use super::tree::{Origin, Script, Unparsed};
use crate::limits;

/// Text with no more openers than this cannot exhaust an ordinary stack.
const FEW_OPENERS: usize = 24;
const LARGE_STACK: usize = 256 << 20;

pub(crate) fn parse(text: &str, origin: Origin) -> Result<Script, Unparsed> {
    check_substitutions(text)?;
    let openers = text
        .bytes()
        .filter(|byte| b"({[;\n!&|".contains(byte))
        .count();
    // No text is known to make the grammar panic. If one does, it is only not parsed.
    let guarded = || catch_unwind(|| to_program(text));
    let outcome = if openers <= FEW_OPENERS {
        guarded().ok()
    } else {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(LARGE_STACK)
                .spawn_scoped(scope, guarded);
            thread.ok()?.join().ok()?.ok()
        })
    };
    let program =
        outcome.unwrap_or_else(|| Err(Unparsed::Syntax("the parser failed".to_owned())))?;
    Lowering::new(text, origin).program(&program)
}

fn to_program(text: &str) -> Result<ast::Program, Unparsed> {
    parse_tokens(&tokenize(text)?, &ParserOptions::default()).map_err(|error| {
        Unparsed::Syntax(match error {
            ParseError::ParsingNear(at) => {
                let before = text.get(..at.index).unwrap_or(text);
                let line = before.matches('\n').count() + 1;
                let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
                format!("syntax error at line {line}, column {column}")
            }
            ParseError::ParsingAtEndOfInput => "it ends too early".to_owned(),
            ParseError::Tokenizing { inner, .. } => inner.to_string(),
        })
    })
}

fn check_substitutions(text: &str) -> Result<(), Unparsed> {
    let opens = |pair: &&[u8]| matches!(pair, [b'$', b'(' | b'{' | b'['] | [b'<' | b'>', b'(']);
    if text.as_bytes().windows(2).filter(opens).count() > limits::SUBSTITUTIONS {
        return Err(Unparsed::Limit(format!(
            "it has more than {} substitutions",
            limits::SUBSTITUTIONS
        )));
    }
    Ok(())
}
