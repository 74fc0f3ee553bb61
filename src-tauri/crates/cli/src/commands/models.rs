//! `belay models`: what the provider offers now, and the models that run with no server.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use belay::{Belay, PullProgress, visible};

use super::{block_on, print};
use crate::args::ModelsAction;
use crate::exit::tell;
use crate::view::{self, Ink, Rows, Style};

pub(super) fn models(belay: &Belay, action: Option<ModelsAction>) -> Result<i32> {
    match action {
        None | Some(ModelsAction::List) => list(belay),
        Some(ModelsAction::Pull { name }) => pull(belay, &name.unwrap_or_default()),
        Some(ModelsAction::Remove { name }) if belay.remove_model(&name)? => {
            print(visible(&format!("{name} is removed.\n")))
        }
        Some(ModelsAction::Remove { name }) => {
            print(visible(&format!("{name} was not downloaded.\n")))
        }
    }
}

fn list(belay: &Belay) -> Result<i32> {
    let style = Style::stdout();
    let provider = match belay.config().ai.provider.as_str() {
        "auto" => belay.active_provider()?.name,
        named => named.to_owned(),
    };
    if !matches!(provider.as_str(), "builtin" | "local") {
        let mut rows = Rows::new(style);
        for model in block_on(belay.models(&provider))?? {
            let window = model
                .context_window
                .map(|tokens| view::count(tokens as usize, "token"));
            let facts = window
                .into_iter()
                .chain(model.retires.map(|day| format!("retires {day}")));
            rows.add(
                Ink::Plain,
                &model.id,
                Ink::Dim,
                &facts.collect::<Vec<_>>().join(", "),
            );
        }
        print(format!(
            "{}\n{rows}\n",
            style.paint(Ink::Bold, &format!("From {provider}"))
        ))?;
    }
    let mut rows = Rows::new(style);
    for model in belay.local_models() {
        let size = belay::size_in_words(model.bytes);
        let facts = [
            size.as_str(),
            &model.licence,
            if model.downloaded { "downloaded" } else { "" },
            if model.recommended {
                "suits this machine"
            } else {
                ""
            },
        ];
        let facts: Vec<&str> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        rows.add(Ink::Plain, &model.name, Ink::Dim, &facts.join(", "));
    }
    print(format!(
        "{}\n{rows}",
        style.paint(Ink::Bold, "On this machine, after `belay models pull NAME`")
    ))
}

/// Shows the progress of `download` on standard error.
pub(super) fn with_progress<T>(
    download: impl FnOnce(&mut (dyn FnMut(PullProgress) + Send)) -> T,
) -> T {
    let is_watched = io::stderr().is_terminal();
    let shown = AtomicU64::new(u64::MAX);
    let mut progress = |PullProgress { done, total, .. }| {
        let percent = done * 100 / total.max(1);
        let step = if is_watched { percent } else { percent / 10 };
        if shown.swap(step, Ordering::Relaxed) != step {
            let line = format!(
                "{percent:>3}%  {:>9} of {}",
                belay::size_in_words(done),
                belay::size_in_words(total)
            );
            tell(&if is_watched {
                format!("\r{line}")
            } else {
                format!("{line}\n")
            });
        }
    };
    let result = download(&mut progress);
    if is_watched && shown.into_inner() != u64::MAX {
        tell("\n");
    }
    result
}

fn pull(belay: &Belay, name: &str) -> Result<i32> {
    let file = with_progress(|progress| block_on(belay.pull_model(name, progress)))?;
    let status = print(visible(&format!(
        "{} is ready. `--provider local` uses it.\n",
        file?.display()
    )))?;
    if let Err(error) = belay.local_worker() {
        tell(&view::warning(
            Style::stderr(),
            &format!("{error}\n{}", error.hint.as_deref().unwrap_or_default()),
        ));
    }
    Ok(status)
}
