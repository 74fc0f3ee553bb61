//! `belay doctor`. It reports on a broken config too, and fails only when a check does.

use anyhow::Result;
use belay::{Check, CheckStatus};
use serde_json::json;

use super::{block_on, print, print_json};
use crate::args::Flags;
use crate::exit;
use crate::view::{Ink, Rows, Style};

pub(super) fn doctor(flags: &Flags, json: bool) -> Result<i32> {
    let checks = match flags.open() {
        Ok(belay) => block_on(belay.doctor())?,
        Err(error) => Check::unopened(&error),
    };
    let ok = checks
        .iter()
        .all(|check| check.status != CheckStatus::Failed);
    if json {
        print_json(&json!({"ok": ok, "checks": checks}))?;
    } else {
        print(report(&checks))?;
    }
    Ok(if ok { exit::SUCCESS } else { exit::FAILED })
}

fn report(checks: &[Check]) -> String {
    let mut rows = Rows::new(Style::stdout());
    for check in checks {
        let (ink, sign) = match check.status {
            CheckStatus::Ok => (Ink::Green, '✓'),
            CheckStatus::Warning => (Ink::Yellow, '!'),
            CheckStatus::Failed => (Ink::Red, '✗'),
        };
        rows.add(
            ink,
            &format!("{sign} {}", check.name),
            Ink::Plain,
            &check.detail,
        );
        if let Some(remedy) = &check.remedy {
            rows.add(Ink::Plain, "", Ink::Cyan, &format!("→ {remedy}"));
        }
    }
    rows.to_string()
}
