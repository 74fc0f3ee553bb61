//! Lowers a simple command: its assignments, words and redirections, each with its span.

use brush_parser::ast;

use super::{Lowered, Lowering, derived};
use crate::Span;
use crate::bash::tree::{Assignment, Body, Command, Origin, Part, Redirect, RedirectKind, Word};
use crate::bash::word::{self, Quoting};

impl Lowering<'_> {
    pub(super) fn simple(&mut self, simple: &ast::SimpleCommand) -> Lowered<Command> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let name = simple
            .word_or_name
            .clone()
            .map(ast::CommandPrefixOrSuffixItem::Word);
        let (prefix, suffix) = (
            simple.prefix.iter().flat_map(|prefix| &prefix.0),
            simple.suffix.iter().flat_map(|suffix| &suffix.0),
        );
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                ast::CommandPrefixOrSuffixItem::IoRedirect(redirect) => {
                    redirects.push(self.redirect(redirect)?)
                }
                ast::CommandPrefixOrSuffixItem::Word(word) => words.extend(self.words(word)?),
                ast::CommandPrefixOrSuffixItem::AssignmentWord(assignment, word)
                    if words.is_empty() =>
                {
                    assignments.push(self.assignment(assignment, word)?);
                }
                ast::CommandPrefixOrSuffixItem::AssignmentWord(_, word) => {
                    words.extend(self.words(word)?.into_iter().map(|word| Word {
                        assigns: true,
                        ..with_tilde_after_equals(word)
                    }));
                }
                ast::CommandPrefixOrSuffixItem::ProcessSubstitution(kind, group) => {
                    words.push(self.process(kind, group)?)
                }
            }
        }
        let spans = assignments
            .iter()
            .map(|assignment| assignment.span)
            .chain(words.iter().map(|word| word.span));
        let span = spans
            .reduce(Span::to)
            .or(redirects.first().map(|redirect| redirect.word.span))
            .unwrap_or_default();
        Ok(Command {
            body: Body::Simple { assignments, words },
            redirects,
            span,
        })
    }

    fn assignment(
        &mut self,
        assignment: &ast::Assignment,
        whole: &ast::Word,
    ) -> Lowered<Assignment> {
        let span = self.word_span(whole);
        let (name, index) = match &assignment.name {
            ast::AssignmentName::VariableName(name) => (name, None),
            ast::AssignmentName::ArrayElementName(name, index) => (name, Some(index)),
        };
        let mut subscripts = index
            .map(|index| derived(index, span, Quoting::Document))
            .into_iter()
            .collect::<Lowered<Vec<_>>>()?;
        let mut values = Vec::new();
        match &assignment.value {
            ast::AssignmentValue::Scalar(value) => {
                let offset = whole.value.strip_suffix(&value.value).map(str::len);
                let origin = offset.map_or(Origin::Within(span), |offset| {
                    self.word_origin(whole).after(offset)
                });
                values.push(word::parse(&value.value, origin, Quoting::Bare, 0)?);
            }
            ast::AssignmentValue::Array(elements) => {
                for (key, value) in elements {
                    subscripts.extend(
                        key.as_ref()
                            .map(|key| derived(&key.value, span, Quoting::Document))
                            .transpose()?,
                    );
                    values.extend(self.expand_braces(&value.value, Origin::Within(span))?);
                }
            }
        }
        let array = index.is_some() || matches!(assignment.value, ast::AssignmentValue::Array(_));
        Ok(Assignment {
            name: name.clone(),
            subscripts,
            values,
            array,
            append: assignment.append,
            span,
        })
    }

    pub(super) fn redirects(&mut self, list: Option<&ast::RedirectList>) -> Lowered<Vec<Redirect>> {
        list.into_iter()
            .flat_map(|list| &list.0)
            .map(|redirect| self.redirect(redirect))
            .collect()
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Lowered<Redirect> {
        let (fd, kind, word) = match redirect {
            ast::IoRedirect::File(fd, kind, target) => {
                let kind = match kind {
                    ast::IoFileRedirectKind::Read => RedirectKind::Read,
                    ast::IoFileRedirectKind::Write | ast::IoFileRedirectKind::Clobber => {
                        RedirectKind::Write
                    }
                    ast::IoFileRedirectKind::Append => RedirectKind::Append,
                    ast::IoFileRedirectKind::ReadAndWrite => RedirectKind::ReadWrite,
                    ast::IoFileRedirectKind::DuplicateInput => RedirectKind::DuplicateInput,
                    ast::IoFileRedirectKind::DuplicateOutput => RedirectKind::DuplicateOutput,
                };
                let word = match target {
                    ast::IoFileRedirectTarget::Filename(word)
                    | ast::IoFileRedirectTarget::Duplicate(word) => self.target(word)?,
                    ast::IoFileRedirectTarget::Fd(fd) => {
                        derived(&fd.to_string(), self.origin.span(0, 0), Quoting::Bare)?
                    }
                    ast::IoFileRedirectTarget::ProcessSubstitution(kind, group) => {
                        self.process(kind, group)?
                    }
                };
                (*fd, kind, word)
            }
            ast::IoRedirect::HereDocument(fd, document) => {
                let origin = self.word_origin(&document.doc);
                let text = &document.doc.value;
                let word = if document.requires_expansion {
                    word::parse(text, origin, Quoting::Document, 0)?
                } else {
                    Word {
                        parts: vec![Part::Text {
                            text: text.clone(),
                            quoted: true,
                        }],
                        span: origin.span(0, text.len()),
                        assigns: false,
                    }
                };
                (*fd, RedirectKind::Here, word)
            }
            ast::IoRedirect::HereString(fd, word) => (*fd, RedirectKind::Here, self.word(word)?),
            ast::IoRedirect::OutputAndError(word, append) => (
                None,
                if *append {
                    RedirectKind::Append
                } else {
                    RedirectKind::Write
                },
                self.target(word)?,
            ),
        };
        Ok(Redirect { fd, kind, word })
    }

    /// Braces expand in a redirection too. Bash refuses several results, but zsh writes to them all.
    fn target(&mut self, word: &ast::Word) -> Lowered<Word> {
        let mut words = self.words(word)?;
        if words.len() == 1 {
            return Ok(words.remove(0));
        }
        let parts = vec![Part::Unknown {
            what: "a redirection to several files",
            inner: self.word(word)?,
        }];
        Ok(Word {
            parts,
            span: self.word_span(word),
            assigns: false,
        })
    }

    fn process(
        &mut self,
        kind: &ast::ProcessSubstitutionKind,
        group: &ast::SubshellCommand,
    ) -> Lowered<Word> {
        let receives = matches!(kind, ast::ProcessSubstitutionKind::Write);
        Ok(Word {
            parts: vec![Part::Process {
                script: self.list(&group.list)?,
                receives,
            }],
            span: self.span(&group.loc),
            assigns: false,
        })
    }
}

/// Bash expands the tilde in `of=~/x`, because the word looks like an assignment.
fn with_tilde_after_equals(mut word: Word) -> Word {
    if let Some(Part::Text {
        text,
        quoted: false,
    }) = word.parts.first()
        && let Some((name, path)) = text.split_once("=~").filter(|(name, path)| {
            !name.contains('=') && (path.is_empty() || path.starts_with('/'))
        })
    {
        let plain = |text: String| Part::Text {
            text,
            quoted: false,
        };
        let parts = [
            plain(format!("{name}=")),
            Part::Tilde(String::new()),
            plain(path.to_owned()),
        ];
        word.parts.splice(..1, parts);
    }
    word
}
