//! `dd`, whose files are named by `if=` and `of=`.

use crate::analysis::{Analysis, Call};
use crate::findings::{Access, Taint};
use crate::rules::Matched;

pub(super) fn dd(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_words(call, matched);
    let mut taint = Taint::default();
    for word in &matched.operands {
        let setting = word.text.split_once('=').filter(|(name, _)| {
            name.is_ascii() && !(word.splits && analysis.found.holes.is_opaque(&word.text))
        });
        match setting {
            Some(("if", file)) => {
                taint = analysis.touch(Access::Read, &word.with_text(file), false)
            }
            Some(("of", file)) => {
                let is_device = file.starts_with("/dev/") || analysis.found.holes.is_opaque(file);
                analysis.touch(
                    if is_device {
                        Access::Format
                    } else {
                        Access::Overwrite
                    },
                    &word.with_text(file),
                    false,
                );
            }
            Some(_) => {}
            None if word.text.starts_with("of=") => {
                analysis.touch(Access::Format, &word.with_text(&word.text[3..]), false);
            }
            None => analysis.found.not_understood(
                format!("The word {} after dd is not understood", word.text),
                word.span,
            ),
        }
    }
    analysis.unknown_output(call, taint)
}
