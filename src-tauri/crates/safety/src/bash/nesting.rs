//! Follows which constructs are open as tokens are made, and refuses those that would take the parser
//! too deep or too long.

use brush_parser::Token;

use super::tree::Unparsed;
use crate::limits;

/// Operators in one `[[ … ]]`, each of which deepens the tree.
const TEST_OPERATORS: usize = 256;
/// The parser may go over the average token this many times, besides [`SPARE_READS`] in all.
const READS_PER_TOKEN: usize = 8;
const SPARE_READS: usize = 100_000;

/// After these words another command can start.
const LEADS: &[&str] = &[
    "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!",
    "time", "-p", "coproc",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Construct {
    /// It ends with this word or operator.
    Plain(&'static str),
    /// A `<(…)` that a numbered descriptor is redirected to.
    Redirected,
    /// The elements of `name=(…)`.
    Array,
    Test,
    Case(CasePart),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CasePart {
    Subject,
    /// Up to and including `in`.
    Head,
    PatternStart,
    Pattern,
    Body,
}

#[derive(Default)]
pub(super) struct Nesting {
    open: Vec<Construct>,
    /// A keyword here would be an ordinary word.
    within_command: bool,
    /// The last token was the keyword `for` or `function`.
    before_name: bool,
    test_operators: usize,
    /// How many tokens the parser reads at worst.
    reads: usize,
}

impl Nesting {
    pub(super) fn in_test(&self) -> bool {
        self.open.contains(&Construct::Test)
    }

    pub(super) fn at_command(&self) -> bool {
        !self.within_command
    }

    /// Whether `for` or `function` has just gone by as a keyword.
    pub(super) fn before_name(&self) -> bool {
        self.before_name
    }

    pub(super) fn at_pattern(&self) -> bool {
        self.open.last() == Some(&Construct::Case(CasePart::PatternStart))
    }

    /// Says that a compound command has gone by without [`Self::take`].
    pub(super) fn end_compound(&mut self) {
        (self.within_command, self.before_name) = (false, false);
    }

    /// Takes the token that follows `before`.
    pub(super) fn take(&mut self, token: &Token, before: &[Token]) -> Result<(), Unparsed> {
        let text = token.to_str();
        let is_operator = matches!(token, Token::Operator(..));
        let back = |steps: usize| {
            before
                .len()
                .checked_sub(steps)
                .map_or("", |at| before[at].to_str())
        };
        let was_in_test = self.in_test();
        if !self.follow_case(text) {
            self.follow(text, is_operator, [back(1), back(2), back(3)])?;
        }
        let leads = (is_operator && !text.contains(['<', '>']))
            || (was_in_test && !self.in_test())
            || (self.at_command() && LEADS.contains(&text))
            || self.before_name
            || (text == "{" && back(2) == "coproc");
        self.before_name = self.at_command() && matches!(text, "for" | "function");
        self.within_command = !leads || self.open.last() == Some(&Construct::Array);

        if self.open.len() > limits::NESTING
            || self.test_operators > TEST_OPERATORS
            || (text == "coproc"
                && before
                    .iter()
                    .rfind(|token| token.to_str() != "\n")
                    .is_some_and(|last| last.to_str() == text))
        {
            return Err(Unparsed::Limit(format!(
                "it nests more than {} deep",
                limits::NESTING
            )));
        }
        // The parser tries each of these twice over.
        let retried =
            |open: &&Construct| matches!(open, Construct::Case(_) | Construct::Redirected);
        let levels = self.open.iter().filter(retried).count();
        self.reads += 1 << levels;
        if levels > limits::CASES || self.reads > SPARE_READS + READS_PER_TOKEN * before.len() {
            return Err(Unparsed::Limit("its `case`s nest too deep".to_owned()));
        }
        Ok(())
    }

    /// The parser backtracks on each parenthesis that is never closed.
    pub(super) fn finish(&self) -> Result<(), Unparsed> {
        let is_parenthesis = |open: &Construct| {
            matches!(
                open,
                Construct::Plain(")") | Construct::Redirected | Construct::Array
            )
        };
        if self.open.iter().any(is_parenthesis) {
            return Err(Unparsed::Syntax("a parenthesis is not closed".to_owned()));
        }
        Ok(())
    }

    /// Moves through the parts of a `case`. Returns whether `text` belongs to the `case` itself.
    fn follow_case(&mut self, text: &str) -> bool {
        let Some(Construct::Case(part)) = self.open.last_mut() else {
            return false;
        };
        *part = match (*part, text) {
            (CasePart::PatternStart, "esac") => {
                self.open.pop();
                self.within_command = false;
                return true;
            }
            (CasePart::Head, "in")
            | (CasePart::PatternStart, "\n")
            | (CasePart::Body, ";;" | ";&" | ";;&") => CasePart::PatternStart,
            (CasePart::Subject | CasePart::Head, _) => CasePart::Head,
            (CasePart::Pattern, ")") => CasePart::Body,
            (CasePart::PatternStart | CasePart::Pattern, _) => CasePart::Pattern,
            (CasePart::Body, _) => return false,
        };
        true
    }

    /// `back` holds the three tokens before, the nearest first.
    fn follow(&mut self, text: &str, is_operator: bool, back: [&str; 3]) -> Result<(), Unparsed> {
        let in_test = self.in_test();
        let is_keyword = self.at_command() && !in_test;
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let opened = match text {
            "(" if !in_test
                && matches!(back[0], "<" | ">")
                && back[1].contains(['<', '>'])
                && is_number(back[2]) =>
            {
                Construct::Redirected
            }
            "(" if !in_test && back[0].ends_with('=') => Construct::Array,
            "(" => Construct::Plain(")"),
            "{" if is_keyword || back[1] == "coproc" => Construct::Plain("}"),
            "if" if is_keyword => Construct::Plain("fi"),
            "for" | "while" | "until" if is_keyword => Construct::Plain("done"),
            "case" if is_keyword => Construct::Case(CasePart::Subject),
            "[[" if is_keyword => Construct::Test,
            _ => {
                self.test_operators += usize::from(in_test && matches!(text, "&&" | "||" | "!"));
                return self.close(text, is_operator || is_keyword);
            }
        };
        self.open.push(opened);
        Ok(())
    }

    fn close(&mut self, text: &str, can_close: bool) -> Result<(), Unparsed> {
        let closes = match self.open.last() {
            Some(Construct::Plain(closer)) => can_close && text == *closer,
            Some(Construct::Redirected | Construct::Array) => text == ")",
            Some(Construct::Test) => text == "]]",
            Some(Construct::Case(_)) => can_close && text == "esac",
            None => false,
        };
        if closes && self.open.pop() == Some(Construct::Test) {
            self.test_operators = 0;
        }
        if !closes && text == ")" {
            return Err(Unparsed::Syntax("a `)` closes nothing".to_owned()));
        }
        Ok(())
    }
}
