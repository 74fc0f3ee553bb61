//! Reads a window of a text file.

use serde::Deserialize;
use serde_json::Value;

use super::{ToolContext, ToolOutput, parse};
use crate::Result;
use crate::text_file::TextFile;
use crate::wording::{clip, count};

const DEFAULT_LINES: usize = 400;
const MAX_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 2000;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    from_line: Option<usize>,
    lines: Option<usize>,
}

pub(super) fn read(arguments: &Value, context: &mut ToolContext<'_>) -> Result<ToolOutput> {
    let Arguments {
        path,
        from_line,
        lines,
    } = parse(arguments)?;
    let file = TextFile::read(&context.readable(&path)?)?;
    // Redacted whole, because a window could start inside a private key and hide what it is.
    let redacted = context.redactor().redact(&file.text);
    let total = redacted.as_str().lines().count();
    let skipped = from_line.unwrap_or(1).saturating_sub(1);
    let mut window: Vec<String> = (1..)
        .zip(redacted.as_str().lines())
        .skip(skipped)
        .take(lines.unwrap_or(DEFAULT_LINES).min(MAX_LINES))
        .map(|(number, line)| format!("{number}\t{}", clip(line, MAX_LINE_CHARS)))
        .collect();
    if window.len() < total || total == 0 {
        window.push(format!("[The file has {}.]", count(total as u64, "line")));
    }
    Ok(ToolOutput::new(window.join("\n"), format!("Read {path}")))
}
