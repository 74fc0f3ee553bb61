//! Drives brush-parser, which has no limits of its own: it recurses without bound, backtracks, and
//! can panic. So the text is measured first, and anything unusual gets a stack of its own.

use std::panic::catch_unwind;

use brush_parser::{ParseError, ParserOptions, Token, ast, parse_tokens, uncached_tokenize_str};

use super::lower::Lowering;
use super::tree::{Origin, Script, Unparsed};
use crate::limits;

/// Text with no more openers than this cannot exhaust an ordinary stack.
const FEW_OPENERS: usize = 24;
const LARGE_STACK: usize = 256 << 20;
/// The parser tries these constructs twice over, so each level doubles its time.
const BACKTRACKING_LEVELS: usize = 8;
/// Operators in one `[[ … ]]`, each of which deepens the tree.
const TEST_OPERATORS: usize = 256;

pub(crate) fn parse(text: &str, origin: Origin) -> Result<Script, Unparsed> {
    check_substitutions(text)?;
    let openers = text
        .bytes()
        .filter(|byte| b"({[;\n!&|".contains(byte))
        .count();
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
    // The tokenizer never ends if the text stops on the line that opens a here-document with an empty
    // marker. Two line breaks are needed, since a final backslash takes one.
    let terminated = text.contains("<<").then(|| format!("{text}\n\n"));
    let text = terminated.as_deref().unwrap_or(text);
    let options = ParserOptions::default();
    let tokenize = |text: &str| uncached_tokenize_str(text, &options.tokenizer_options());
    // Bash takes a backslash at the very end as itself.
    let tokens = tokenize(text).or_else(|error| {
        if text.ends_with('\\') {
            tokenize(&format!("{text}\\"))
        } else {
            Err(error)
        }
    });
    let tokens = tokens.map_err(|error| Unparsed::Syntax(error.to_string()))?;
    check_tokens(&tokens)?;
    parse_tokens(&tokens, &options).map_err(|error| {
        Unparsed::Syntax(match error {
            ParseError::ParsingNear(at) => {
                format!("syntax error at line {}, column {}", at.line, at.column)
            }
            ParseError::ParsingAtEndOfInput => "it ends too early".to_owned(),
            ParseError::Tokenizing { inner, .. } => inner.to_string(),
        })
    })
}

fn too_deep(levels: usize) -> Unparsed {
    Unparsed::Limit(format!("it nests more than {levels} deep"))
}

/// The tokenizer recurses on substitutions. Quotes can hide their ends, so their number is bounded too.
fn check_substitutions(text: &str) -> Result<(), Unparsed> {
    let (mut depth, mut count) = (0_usize, 0);
    for pair in text.as_bytes().windows(2) {
        match pair {
            [b'$', b'(' | b'{' | b'['] | [b'<' | b'>', b'('] => {
                (depth, count) = (depth + 1, count + 1)
            }
            [_, b')' | b'}' | b']'] => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::NESTING {
            return Err(too_deep(limits::NESTING));
        }
    }
    if count > limits::NESTING && super::scan::substitution_depth(text) > limits::NESTING {
        return Err(too_deep(limits::NESTING));
    }
    if count > limits::SUBSTITUTIONS {
        return Err(Unparsed::Limit(format!(
            "it has more than {} substitutions",
            limits::SUBSTITUTIONS
        )));
    }
    Ok(())
}

fn check_tokens(tokens: &[Token]) -> Result<(), Unparsed> {
    // For each construct that is open: the word that closes it, and whether the parser backtracks on it.
    let mut open: Vec<(&str, bool)> = Vec::new();
    let mut command_position = true;
    let mut test_operators = 0;
    for (index, token) in tokens.iter().enumerate() {
        let text = token.to_str();
        let is_operator = matches!(token, Token::Operator(..));
        let previous = index
            .checked_sub(1)
            .map_or("", |before| tokens[before].to_str());
        let next = tokens.get(index + 1).map_or("", Token::to_str);
        if next.starts_with(['<', '>'])
            && text.len() > 9
            && text.bytes().all(|byte| byte.is_ascii_digit())
            && !is_operator
            && token.location().end.index == tokens[index + 1].location().start.index
        {
            return Err(Unparsed::Syntax(
                "a file descriptor is out of range".to_owned(),
            ));
        }
        let in_test = open.iter().any(|(closer, _)| *closer == "]]");
        match text {
            "(" if is_operator => open.push((
                ")",
                in_test
                    || open.last().is_some_and(|(closer, _)| *closer == ")")
                    || matches!(previous, "<" | ">"),
            )),
            "{" if !in_test
                && (command_position
                    || index > 1
                        && matches!(tokens[index - 2].to_str(), "function" | "coproc")) =>
            {
                open.push(("}", false))
            }
            "if" if command_position => open.push(("fi", false)),
            "for" | "while" | "until" if command_position => open.push(("done", false)),
            "case" if command_position => open.push(("esac", true)),
            "[[" if command_position => open.push(("]]", false)),
            "&&" | "||" | "!" if in_test => test_operators += 1,
            _ if (command_position || is_operator || in_test)
                && open.last().is_some_and(|(closer, _)| *closer == text) =>
            {
                open.pop();
                test_operators *= usize::from(text != "]]");
            }
            _ => {}
        }
        if open.len() > limits::NESTING
            || test_operators > TEST_OPERATORS
            || (previous == "coproc" && text == "coproc")
        {
            return Err(too_deep(limits::NESTING));
        }
        if open.iter().filter(|(_, backtracks)| *backtracks).count() > BACKTRACKING_LEVELS {
            return Err(Unparsed::Limit(format!(
                "its parentheses and `case`s nest more than {BACKTRACKING_LEVELS} deep"
            )));
        }
        let leads = [
            "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac",
            "!", "time", "-p", "coproc",
        ];
        command_position = (is_operator && !text.contains(['<', '>']))
            || text == "{"
            || (command_position && leads.contains(&text));
    }
    Ok(())
}
