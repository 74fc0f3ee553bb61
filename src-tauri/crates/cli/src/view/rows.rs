//! Labelled lines in two columns. A line break in either stays inside the second column, so no text
//! can pose as a row of its own.

use std::fmt;

use super::{Ink, Style, one_line};

/// A longer label pushes its own text along, and not every row's.
const WIDEST_LABEL: usize = 36;

pub(crate) struct Rows {
    style: Style,
    rows: Vec<Row>,
}

struct Row {
    label_ink: Ink,
    label: String,
    ink: Ink,
    text: String,
}

impl Rows {
    pub(crate) fn new(style: Style) -> Self {
        Self {
            style,
            rows: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, label_ink: Ink, label: &str, ink: Ink, text: &str) {
        let label = label
            .lines()
            .map(|line| belay::visible(line.trim_end()))
            .collect::<Vec<_>>()
            .join(" ");
        self.rows.push(Row {
            label_ink,
            label,
            ink,
            text: text.to_owned(),
        });
    }

    /// Several texts under one label; nothing if there are none.
    pub(crate) fn list(
        &mut self,
        label_ink: Ink,
        label: &str,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        for (index, text) in texts.into_iter().enumerate() {
            self.add(
                label_ink,
                if index == 0 { label } else { "" },
                Ink::Plain,
                text.as_ref(),
            );
        }
    }

    /// A detail of the row above.
    pub(crate) fn aside(&mut self, text: &str) {
        self.add(
            Ink::Plain,
            "",
            Ink::Dim,
            &format!("  {}", one_line(text, usize::MAX)),
        );
    }
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.rows.iter().map(|row| row.label.chars().count());
        let width = widths
            .filter(|&width| width <= WIDEST_LABEL)
            .max()
            .unwrap_or(0);
        for Row {
            label_ink,
            label,
            ink,
            text,
        } in &self.rows
        {
            write!(f, "  {}", self.style.paint(*label_ink, label))?;
            let mut gap = width.saturating_sub(label.chars().count()) + 2;
            for line in text.lines() {
                writeln!(f, "{:gap$}{}", "", self.style.paint(*ink, line))?;
                gap = width + 4;
            }
            if text.is_empty() {
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
