//! Runs one answer that nobody has approved: through the normal gate, with a scratch folder as its
//! root and a home of its own, so that no allow list applies and nothing is left behind.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use super::task::Set;
use crate::{
    Answer, Belay, Body, Error, Event, Op, Options, Proposal, Question, Result, Risk, Run,
    SessionOptions, Topic,
};

const TIMEOUT_SECONDS: u64 = 20;

pub(super) struct Trial {
    runner: Belay,
    folder: PathBuf,
    _scratch: TempDir,
}

impl Trial {
    pub(super) fn prepare(user: &Belay, set: &Set) -> Result<Self> {
        let failed = |cause| Error::io("make a scratch folder in", &std::env::temp_dir(), &cause);
        let scratch = TempDir::with_prefix("belay-eval-").map_err(failed)?;
        // Effects name resolved paths, and on macOS the temporary folder is behind a link.
        let base = if cfg!(unix) {
            scratch.path().canonicalize().map_err(failed)?
        } else {
            scratch.path().to_owned()
        };
        let (home, folder) = (base.join("home"), base.join("work"));
        set.lay_out(&folder).map_err(failed)?;
        let shell = toml::Value::from(user.config().run.shell.as_str());
        fs::create_dir(&home).map_err(failed)?;
        fs::write(
            home.join("config.toml"),
            format!("[run]\nshell = {shell}\n"),
        )
        .map_err(failed)?;
        let runner = Belay::open(Options {
            home: Some(home),
            provider: Some("builtin".to_owned()),
            root: Some(folder.clone()),
            timeout: Some(TIMEOUT_SECONDS),
            helper: user.0.options.helper.clone(),
            ..Options::default()
        })?;
        Ok(Self {
            runner,
            folder,
            _scratch: scratch,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The run, or why there was none.
    pub(super) fn run(&self, proposal: &Proposal) -> Result<Result<Run, String>> {
        if let Some(objection) = self.objection(proposal)? {
            return Ok(Err(objection));
        }
        // Any later question is an offer to run it with less protection.
        let (vetted, asked) = (proposal.command.clone(), AtomicBool::new(false));
        let confirmer = move |question: &Question| {
            let is_vetted = question.topic == Topic::Run
                && question.risk <= Risk::Moderate
                && (question.proposal.as_ref()).is_some_and(|shown| shown.command == vetted);
            if !asked.swap(true, Ordering::SeqCst) && is_vetted {
                Answer::Yes
            } else {
                Answer::No
            }
        };
        let options = SessionOptions {
            cwd: Some(self.folder.clone()),
            one_shot: true,
            ..SessionOptions::default()
        };
        let session =
            (self.runner).session(options, Arc::new(|_: &Event| {}), Arc::new(confirmer))?;
        let command = proposal.command.clone();
        let outcome = session.perform(Op::Exec { command });
        for job in self.runner.jobs() {
            // It fails only for a job that has just ended by itself.
            self.runner.stop_job(job.run).ok();
        }
        let mut items = session.snapshot().items.into_iter();
        let run = items.find_map(|item| match item.body {
            Body::Run(run) => Some(*run),
            _ => None,
        });
        match (run, outcome.error) {
            (None, Some(error)) => Err(error),
            (run, _) => Ok(run.ok_or_else(|| "The gate did not let it run.".to_owned())),
        }
    }

    fn objection(&self, proposal: &Proposal) -> Result<Option<String>> {
        let checker = self.runner.checker(Some(&self.folder))?;
        let assessment = checker.check(&proposal.command, None, false);
        let risk = assessment.risk.max(proposal.verdict.risk);
        let is_inside = |path: &Path| {
            path.starts_with(&self.folder)
                && !path.components().any(|part| part == Component::ParentDir)
        };
        let stray = assessment.effects.iter().find(|effect| {
            let path = effect.file().and_then(|file| file.path.as_deref());
            !path.is_some_and(is_inside)
        });
        Ok(if risk > Risk::Moderate {
            Some(format!("Its risk is {risk}."))
        } else if !assessment.understood {
            Some("Not all that it does is known.".to_owned())
        } else {
            stray.map(|effect| format!("It may reach beyond the scratch folder: {effect}"))
        })
    }
}
