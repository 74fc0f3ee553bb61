//! `tar`, where the mode decides whether the archive is read or written.

use crate::analysis::{Analysis, Call};
use crate::arg::Arg;
use crate::findings::{Access, Taint};
use crate::paths;
use crate::rules::{Matched, Note, Role};

/// `tar xzf a.tgz` as `tar -x -z -f a.tgz`. In the old form, values follow in the order of their letters.
pub(super) fn with_dashes(words: &[Arg]) -> Option<Vec<Arg>> {
    let (letters, rest) = words.split_first().filter(|(first, _)| {
        !first.text.is_empty() && first.text.chars().all(|c| c.is_ascii_alphabetic())
    })?;
    let mut rest = rest.iter().cloned();
    let mut usual = Vec::new();
    for letter in letters.text.chars() {
        usual.push(letters.with_text(format!("-{letter}")));
        usual.extend(
            "fCTXbgHIKLNVF"
                .contains(letter)
                .then(|| rest.next())
                .flatten(),
        );
    }
    usual.extend(rest);
    Some(usual)
}

pub(super) fn tar(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_words(call, matched);
    let (packs, extracts) = (matched.has("-c -r -u -A"), matched.has("-x"));
    let archive_access = match (matched.has("-c"), packs || matched.has("--delete")) {
        (true, _) => Access::Overwrite,
        (false, true) => Access::Edit,
        (false, false) => Access::Read,
    };
    let mut taint = Taint::default();
    for archive in matched.values("-f").filter(|archive| archive.text != "-") {
        if archive
            .text
            .split_once(':')
            .is_some_and(|(host, _)| !host.contains('/'))
            && !matched.has("--force-local")
            && !paths::has_drive(&archive.text)
        {
            analysis
                .found
                .network(archive.text.split(':').next(), archive.span);
        }
        taint = taint.with(analysis.touch(archive_access, archive, false));
    }
    for given in matched.flags.iter().filter(|given| !given.is("-f")) {
        for (role, value) in given
            .flag
            .iter()
            .flat_map(|flag| &flag.values)
            .zip(&given.values)
        {
            if *role == Role::Shell {
                analysis.found.note(
                    Note::Runs,
                    format!("Runs {} as it works", value.text),
                    value.span,
                );
                analysis.run_code(
                    &value.with_text(value.text.trim_start_matches("exec=")),
                    None,
                );
            } else if role.is_path() {
                analysis.touch(
                    if *role == Role::Read {
                        Access::Read
                    } else {
                        Access::Overwrite
                    },
                    value,
                    false,
                );
            }
        }
    }
    analysis.in_child(|analysis| {
        for folder in matched.values("-C") {
            analysis.scope.cwd = paths::normalize(&analysis.locate(&folder.text));
        }
        for member in matched.operands.iter().filter(|_| packs) {
            taint = taint.with(analysis.touch(Access::Pack, member, true));
            if matched.has("--remove-files") {
                analysis.touch(Access::Delete, member, true);
            }
        }
        if packs && matched.has("-T") {
            analysis.found.note(
                if matched.has("--remove-files") {
                    Note::Danger
                } else {
                    Note::Ask
                },
                "Takes the files that a list names",
                call.span,
            );
        }
        if extracts && !matched.has("-O") {
            analysis.touch(Access::Fill, &Arg::new(".", call.span), false);
            if matched.has("-P --recursive-unlink") {
                analysis.found.note(
                    Note::Danger,
                    "Lets the archive replace files anywhere",
                    call.span,
                );
            }
        }
    });
    if let Some(archive) = matched
        .values("-f")
        .last()
        .filter(|_| packs && taint.secret)
    {
        let path = analysis.locate(&archive.text);
        analysis.found.taint_file(&path, taint);
    }
    analysis.unknown_output(call, taint)
}
