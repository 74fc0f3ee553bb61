//! The three ways a turn begins: words, a command, or a failure to explain.

use belay_model::{Client, Message, RUN_COMMAND, Reply, ToolCall};
use belay_safety::Redacted;
use belay_store::RunQuery;

use super::approval::Draft;
use super::{Mode, Turn, report, typed};
use crate::provider::Choice;
use crate::why::{Failure, Fix};
use crate::wording::ends;
use crate::{Body, Ending, Error, Origin, Result, RunStatus, Suggestion, context};

const WHY: &str = include_str!("../../prompts/why.md");
const NEAREST_RECIPES: usize = 3;
const MAX_REQUEST_BYTES: usize = 256 << 10;
const MAX_FAILURE_BYTES: usize = 16 << 10;

impl Turn {
    pub(super) fn ask(&mut self, text: &str) -> Result<()> {
        if text.len() > MAX_REQUEST_BYTES {
            return Err(
                Error::new("too_long", "The request is longer than 256 KiB.")
                    .with_hint("Put the text in a file, and name the file."),
            );
        }
        if let Some(command) =
            typed::command_in(text, |program| self.core.shell().has_program(program))
        {
            return self.exec(command);
        }
        self.open_with(text)?;
        self.connect()?;
        match self.choose_model(text)? {
            Some(client) => self.converse(&client, text),
            None => self.answer_from_recipes(text),
        }
    }

    pub(super) fn exec(&mut self, command: &str) -> Result<()> {
        self.open_with(&format!("!{command}"))?;
        self.connect()?;
        self.run_without_model(
            "Run this command, which I typed.",
            Draft::command(command, "", Origin::Typed),
        )
    }

    pub(super) fn why(&mut self, run: Option<i64>) -> Result<()> {
        let shown = self.core.transcript.latest(|item| match &item.body {
            Body::Run(shown) if run.is_none_or(|id| id == shown.id) => Some((
                shown.command.clone(),
                shown.status,
                shown.exit_code,
                shown.output.clone(),
            )),
            _ => None,
        });
        let (command, status, exit_code, output) = match shown {
            Some(shown) => shown,
            None => {
                let (belay, database) = (&self.core.belay, self.core.belay.database()?);
                let record = match run {
                    Some(id) => belay.stored_run(id)?,
                    None => match database
                        .runs(&RunQuery {
                            limit: 1,
                            ..RunQuery::default()
                        })?
                        .pop()
                    {
                        Some(record) => record,
                        None => {
                            return self.nothing(
                                "No command has run yet, so there is nothing to explain.",
                                Vec::new(),
                            );
                        }
                    },
                };
                (
                    record.command,
                    record.status.into(),
                    record.exit_code,
                    database.run_output(record.id)?,
                )
            }
        };
        let exit_code = if status == RunStatus::TimedOut {
            Some(124)
        } else {
            exit_code
        };
        self.diagnose(Failure {
            command: Some(command),
            exit_code,
            output: Some(output),
        })
    }

    pub(super) fn diagnose(&mut self, mut failure: Failure) -> Result<()> {
        if failure.exit_code == Some(0) {
            return self.nothing(
                "The last command did not fail: its exit status was 0.",
                Vec::new(),
            );
        }
        let question = "Why did that fail?";
        self.open_with(question)?;
        let redactor = self.core.redactor();
        failure.output = failure.output.map(|output| {
            let full = redactor.redact(&output);
            let shown = ends(&full, MAX_FAILURE_BYTES);
            let errors = report::omitted_errors(&shown, &full).unwrap_or_default();
            format!("{shown}\n{errors}").trim_end().to_owned()
        });
        if failure.output.is_none() {
            self.core.transcript.notice(
                "Its output was not captured, and Belay has not run it again. To include it, end the command with `2>&1 | belay why`.",
            );
        }
        self.connect()?;
        if let Some(client) = self.choose_model(question)? {
            return self.converse(&client, &format!("{WHY}\n{}", failure.describe()));
        }
        let diagnosis = failure.diagnose(context::platform(self.core.shell()));
        self.core.transcript.add(Body::Reply {
            text: diagnosis.cause,
            reasoning: String::new(),
            streaming: false,
            usage: None,
        });
        match diagnosis.fix {
            Some(Fix::Command(command)) => {
                self.run_without_model(question, Draft::command(&command, "", Origin::Belay))
            }
            Some(Fix::Request(request)) => self.answer_from_recipes(&request),
            None => Ok(()),
        }
    }

    /// Settles who answers `request`, shows that, and records the request. `None` is the recipes.
    fn choose_model(&mut self, request: &str) -> Result<Option<Client>> {
        let core = self.core.clone();
        self.current.request = Some(request.to_owned());
        let confirmer = (core.options.mode != Mode::Unattended).then_some(&*core.confirmer);
        let choice = core.belay.choose_provider(confirmer);
        let recorded = core.belay.database()?.add_request(
            core.transcript.conversation(),
            &core.redactor().redact(request),
            &core.shell().cwd(),
            choice.as_ref().ok().map(|choice| choice.name.as_str()),
        );
        self.stored(recorded);
        let Choice {
            name,
            label,
            client,
            notice,
        } = choice?;
        if let Some(notice) = notice {
            core.transcript.notice(notice);
        }
        self.current.provider = name;
        core.transcript
            .amend_status(|status| status.provider = Some(label));
        Ok(client)
    }

    fn answer_from_recipes(&mut self, request: &str) -> Result<()> {
        let core = self.core.clone();
        let answer = core.belay.with_recipes(
            core.shell(),
            self.dialogue.recipe.as_ref(),
            |recipes, target| {
                recipes
                    .answer(request, target)
                    .ok_or_else(|| recipes.nearest(request, target, NEAREST_RECIPES))
            },
        );
        let answer = answer.or_else(|nearest| {
            core.belay
                .answer_reworded(request, core.shell())
                .ok_or(nearest)
        });
        match answer {
            Ok(recipe) => {
                let draft = Draft::command(&recipe.command, &recipe.explanation, Origin::Recipe);
                self.dialogue.set_recipe(Some(recipe), &core.redactor());
                self.run_without_model(request, draft)
            }
            Err(nearest) => self.nothing(
                "No built-in recipe covers all of that. A model can: start Ollama, add a key, or get a local one, in the settings or with `belay models pull`.",
                nearest.into_iter().map(Suggestion::from).collect(),
            ),
        }
    }

    /// Proposes `draft`, and notes the exchange as a model would have had it, for later follow-ups.
    fn run_without_model(&mut self, request: &str, draft: Draft) -> Result<()> {
        let (command, explanation) = (
            crate::card::headline(&draft.action).1,
            draft.explanation.clone(),
        );
        if draft.origin != Origin::Recipe {
            self.dialogue.set_recipe(None, &self.core.redactor());
        }
        let result = self.run_command(draft);
        let redactor = self.core.redactor();
        let call =
            ToolCall::run_command(&redactor.redact(&command), &redactor.redact(&explanation));
        self.dialogue.push(Message::User(redactor.redact(request)));
        self.dialogue.push(Message::Assistant(Reply::synthetic(
            &Redacted::from_static(""),
            vec![call.clone()],
        )));
        self.record_result(&call.id, RUN_COMMAND, result.as_deref());
        result.map(drop)
    }

    pub(super) fn nothing(&mut self, text: &str, suggestions: Vec<Suggestion>) -> Result<()> {
        self.core.transcript.add(Body::Notice {
            text: text.to_owned(),
            suggestions,
        });
        Err(self.end(Ending::Nothing, text))
    }
}
