//! The tools that hand their one argument straight to the session.

use serde::Deserialize;
use serde_json::Value;

use super::{ToolContext, ToolOutput, parse};
use crate::{Result, Risk};

#[derive(Deserialize)]
struct Command {
    command: String,
    #[serde(default)]
    explanation: Value,
    #[serde(default)]
    risk: Value,
}

#[derive(Deserialize)]
struct Note {
    note: String,
}

pub(super) fn run(arguments: &Value, context: &mut ToolContext<'_>) -> Result<ToolOutput> {
    let Command {
        command,
        explanation,
        risk,
    } = parse(arguments)?;
    let explanation = explanation.as_str().unwrap_or_default();
    let report = context.propose(&command, explanation, risk.as_str().and_then(stated_risk))?;
    Ok(ToolOutput::new(report, ""))
}

pub(super) fn remember(arguments: &Value, context: &mut ToolContext<'_>) -> Result<ToolOutput> {
    let Note { note } = parse(arguments)?;
    context.remember(&note)?;
    Ok(ToolOutput::new("Noted.", format!("Remembered: {note}")))
}

/// Models have their own words for risk. One that is not known here is a doubt, so not `safe`.
fn stated_risk(word: &str) -> Option<Risk> {
    match word.trim().to_lowercase().as_str() {
        "" => None,
        "safe" | "low" | "none" | "read-only" => Some(Risk::Safe),
        "dangerous" | "danger" | "high" | "critical" | "destructive" | "blocked" => {
            Some(Risk::Dangerous)
        }
        _ => Some(Risk::Moderate),
    }
}
