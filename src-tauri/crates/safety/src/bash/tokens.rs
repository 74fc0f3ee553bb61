//! Splits shell text into the tokens that brush-parser's grammar takes, in one pass. A word keeps its
//! quotes and substitutions as they were written, and every position counts bytes.
//!
//! brush-parser's own tokenizer is not used: it moves the words out of a substitution that shares a
//! line with a here-document, and it panics or never ends on other here-documents.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::document::Marker;
use super::nesting::Nesting;
use super::scan::{skip, skip_parentheses};
use super::tree::Unparsed;

/// Each comes before those that it starts with.
const OPERATORS: &[&str] = &[
    "\n", "(", ")", "||", "|&", "|", "&&", "&>>", "&>", "&", ";;&", ";;", ";&", ";", ">>", ">&",
    ">|", ">", "<<<", "<<-", "<<", "<&", "<>", "<",
];
/// Substitutions and brackets in an array's subscript, where the parser backtracks on each.
const SUBSCRIPT_OPENERS: usize = 4;

pub(super) fn tokenize(text: &str) -> Result<Vec<Token>, Unparsed> {
    if text.contains("$\\\n") {
        return Err(syntax("a line is continued just after a `$`"));
    }
    let mut tokenizer = Tokenizer {
        text,
        at: 0,
        tokens: Vec::new(),
        nesting: Nesting::default(),
        documents: Vec::new(),
    };
    while tokenizer.at < text.len() {
        tokenizer.step()?;
    }
    tokenizer.read_documents()?;
    tokenizer.nesting.finish()?;
    Ok(tokenizer.tokens)
}

struct Tokenizer<'t> {
    text: &'t str,
    at: usize,
    tokens: Vec<Token>,
    nesting: Nesting,
    /// The here-documents of this line, each with the index of the token that takes its body.
    documents: Vec<(Marker, usize)>,
}

impl Tokenizer<'_> {
    fn step(&mut self) -> Result<(), Unparsed> {
        let rest = &self.text[self.at..];
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += 1,
            [b'\\', b'\n', ..] => self.at += 2,
            [b'#', ..] if self.allows_comment() => self.at += rest.find('\n').unwrap_or(rest.len()),
            [b'#', ..] => return Err(syntax("it is unclear whether a `#` starts a comment")),
            [b'(', b'(', ..] if self.arithmetic()? => {}
            _ => match OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator))
            {
                Some(operator) => self.operator(operator)?,
                None => self.word()?,
            },
        }
        Ok(())
    }

    /// A `#` is part of the word in `<(a)#b`, and in a regular expression.
    fn allows_comment(&self) -> bool {
        let touches = |token: &Token| {
            let between = &self.text[token.location().end.index..self.at];
            token.to_str() == ")" && !between.contains([' ', '\t'])
        };
        !self.nesting.in_test() && !self.tokens.last().is_some_and(touches)
    }

    fn operator(&mut self, operator: &str) -> Result<(), Unparsed> {
        let start = self.at;
        // Without a line break between them, the parser would take `( (` for arithmetic.
        let follows_opener =
            matches!(self.tokens.last(), Some(Token::Operator(last, _)) if last == "(");
        if operator == "(" && follows_opener && !self.nesting.in_test() {
            self.tokens
                .push(Token::Operator("\n".into(), span(start, start)));
        }
        self.at += operator.len();
        self.push(Token::Operator(operator.into(), span(start, self.at)))?;
        match operator {
            "\n" => self.read_documents(),
            "<<" | "<<-" if self.nesting.in_test() => Err(syntax("`<<` stands inside [[ … ]]")),
            "<<" | "<<-" => self.open_document(start),
            _ => Ok(()),
        }
    }

    fn push(&mut self, token: Token) -> Result<(), Unparsed> {
        self.nesting.take(&token, &self.tokens)?;
        self.tokens.push(token);
        Ok(())
    }

    /// Takes `((…))` whole, if that is what starts here. Bash reads any other `((` as two subshells.
    fn arithmetic(&mut self) -> Result<bool, Unparsed> {
        let is_loop = self.nesting.before_name();
        if self.nesting.in_test() || !(is_loop || self.nesting.at_command()) {
            return Ok(false);
        }
        let start = self.at;
        let end = skip_parentheses(self.text, start + 1).ok_or_else(unclosed)?;
        if !self.text[end..].starts_with(')') {
            return Ok(false);
        }
        let operator = |text: &str, at| Token::Operator(text.into(), span(at, at + 1));
        let sum = |from, to| Token::Word(self.text[from..to].into(), span(from, to));
        self.tokens
            .extend([operator("(", start), operator("(", start + 1)]);
        let (mut from, mut at) = (start + 2, start + 2);
        while is_loop && at < end - 1 {
            if self.text.as_bytes()[at] == b';' {
                self.tokens.extend([sum(from, at), operator(";", at)]);
                from = at + 1;
            }
            at = skip(self.text, at).ok_or_else(unclosed)?;
        }
        self.tokens.extend([
            sum(from, end - 1),
            operator(")", end - 1),
            operator(")", end),
        ]);
        self.nesting.end_compound();
        self.at = end + 1;
        Ok(true)
    }

    fn word(&mut self) -> Result<(), Unparsed> {
        let start = self.at;
        let word = self.read_word()?;
        let rest = &self.text[self.at..];
        let is_descriptor =
            rest.starts_with(['<', '>']) && word.bytes().all(|byte| byte.is_ascii_digit());
        if is_descriptor && word.parse::<i32>().is_err() {
            return Err(syntax("a file descriptor is out of range"));
        }
        check_subscript(&word)?;
        // Where a pattern could stand, the parser would take `esac)` for one. So one is put in first.
        if word == "esac"
            && self.nesting.at_pattern()
            && !rest.is_empty()
            && !rest.starts_with([';', '\n'])
        {
            self.push(Token::Word(String::new(), span(start, start)))?;
            self.push(Token::Operator(")".into(), span(start, start)))?;
        }
        self.push(Token::Word(word, span(start, self.at)))
    }

    /// Reads to the end of the word, and joins its continued lines.
    fn read_word(&mut self) -> Result<String, Unparsed> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut word = String::new();
        let (mut copied, mut at) = (self.at, self.at);
        let (mut quoted, mut in_pattern) = (false, 0_usize);
        let mut opens_pattern = false;
        while let Some(&byte) = bytes.get(at) {
            let next = bytes.get(at + 1).copied();
            let mut end = at + 1;
            match (byte, next) {
                (b'\\', Some(b'\n')) => {
                    word.push_str(&text[copied..at]);
                    (copied, at) = (at + 2, at + 2);
                    continue;
                }
                (b'\\', Some(_)) | (b'$', Some(b'$')) => end = at + 2,
                (b'`', _) | (b'$', Some(b'(' | b'{' | b'[')) => {
                    end = skip(text, at).ok_or_else(unclosed)?;
                    if next == Some(b'{') && text[at..end].contains("\\\n") {
                        return Err(syntax("a line is continued inside ${…}"));
                    }
                }
                (b'"', _) => quoted = !quoted,
                _ if quoted => {}
                (b'\'', _) | (b'$', Some(b'\'')) => end = skip(text, at).ok_or_else(unclosed)?,
                (b'(', _) if opens_pattern || in_pattern > 0 => in_pattern += 1,
                (b')', _) if in_pattern > 0 => in_pattern -= 1,
                _ if in_pattern == 0 && b" \t\n&|;<>()".contains(&byte) => break,
                _ => {}
            }
            opens_pattern = b"@!?+*".contains(&byte);
            at = end;
        }
        if quoted || in_pattern > 0 {
            return Err(unclosed());
        }
        self.at = at;
        Ok(word + &text[copied..at])
    }

    /// The grammar wants the marker, the body and the marker again, ahead of the rest of the line.
    fn open_document(&mut self, operator: usize) -> Result<(), Unparsed> {
        let (marker, written) = Marker::read(self.text, operator)
            .ok_or_else(|| syntax("a here-document has no plain end marker"))?;
        let word = Token::Word(
            self.text[written.clone()].into(),
            span(written.start, written.end),
        );
        self.push(word)?;
        self.documents.push((marker, self.tokens.len()));
        let blank = Token::Word("end".into(), span(written.end, written.end));
        self.tokens.extend([blank.clone(), blank]);
        self.at = written.end;
        Ok(())
    }

    fn read_documents(&mut self) -> Result<(), Unparsed> {
        for (marker, index) in std::mem::take(&mut self.documents) {
            let (body, end) = (marker.body(self.text, self.at, false))
                .ok_or_else(|| syntax("it is unclear where a here-document ends"))?;
            self.tokens[index] = Token::Word(body, span(self.at, end));
            self.at = end;
        }
        Ok(())
    }
}

/// The parser reads the subscript of any word like `name[…]` with a grammar that takes exponential
/// time on nested forms, and panics on some uses of `~`.
fn check_subscript(word: &str) -> Result<(), Unparsed> {
    let bytes = word.as_bytes();
    let start = bytes
        .iter()
        .position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    let Some(start) = start.filter(|start| *start > 0 && bytes[*start] == b'[') else {
        return Ok(());
    };
    let (mut end, mut depth) = (start + 1, 1_usize);
    while depth > 0 && end < bytes.len() {
        depth = depth + usize::from(b"[(".contains(&bytes[end]))
            - usize::from(b"])".contains(&bytes[end]));
        end = skip(word, end).unwrap_or(bytes.len());
    }
    let subscript = &bytes[start + 1..end];
    let openers = subscript
        .iter()
        .filter(|byte| b"([{".contains(byte))
        .count();
    if openers > SUBSCRIPT_OPENERS || (subscript.contains(&b'~') && subscript.contains(&b'{')) {
        return Err(syntax("a subscript is too intricate"));
    }
    Ok(())
}

fn span(start: usize, end: usize) -> SourceSpan {
    let position = |index| {
        Arc::new(SourcePosition {
            index,
            ..SourcePosition::default()
        })
    };
    SourceSpan {
        start: position(start),
        end: position(end),
    }
}

fn syntax(why: &str) -> Unparsed {
    Unparsed::Syntax(why.to_owned())
}

fn unclosed() -> Unparsed {
    syntax("a quote, parenthesis or substitution is not closed")
}
