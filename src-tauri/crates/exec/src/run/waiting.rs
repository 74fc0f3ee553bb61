//! Whether a quiet command is waiting on the user, which stops its clock, or is merely slow.

use super::Notice;

/// What the system says about the terminal and its readers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    /// Whole lines are read, and not shown.
    pub(super) hides_input: bool,
    /// A process is blocked reading the terminal.
    pub(super) is_read: bool,
    /// A reader could be missed: it takes single keys, or the system does not show it to us.
    pub(super) is_unclear: bool,
    pub(super) has_pager: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Waiting {
    Secret,
    Answer,
    Pager,
}

impl Waiting {
    /// `prompt` is the text before the cursor.
    pub(super) fn judge(signs: Signs, prompt: &str) -> Option<Self> {
        let looks_asked = signs.is_unclear
            && prompt
                .trim_end()
                .ends_with(['?', ':', ']', ')', '>', '$', '#']);
        let prompt = prompt.to_lowercase();
        let names_secret = prompt.contains("password") || prompt.contains("passphrase");
        if signs.hides_input || (looks_asked && names_secret) {
            Some(Self::Secret)
        } else if signs.has_pager {
            Some(Self::Pager)
        } else {
            (signs.is_read || looks_asked).then_some(Self::Answer)
        }
    }

    pub(super) fn notice(self, begins: bool) -> Notice {
        match self {
            Self::Secret => Notice::HiddenInput(begins),
            Self::Answer => Notice::WaitingForInput(begins),
            Self::Pager => Notice::Pager(begins),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_decides_only_where_the_system_does_not() {
        let unclear = Signs {
            is_unclear: true,
            ..Signs::default()
        };
        let cases = [
            (unclear, "[sudo] Password for dev: ", Some(Waiting::Secret)),
            (unclear, "Continue? [Y/n] ", Some(Waiting::Answer)),
            (unclear, "Downloading...", None),
            (unclear, "", None),
            (Signs::default(), "Checking password: ", None),
        ];
        for (signs, prompt, expected) in cases {
            assert_eq!(Waiting::judge(signs, prompt), expected, "{prompt}");
        }
    }
}
