//! Single questions to the model, outside any conversation.

use belay_model::{Message, Request};
use belay_safety::Redacted;

use crate::{Belay, Result, runtime};

const SUMMARIZE: &str = include_str!("../../prompts/summarize.md");
const COMPLETE: &str = include_str!("../../prompts/complete.md");

impl Belay {
    /// The model's summary of a command. `None` when there is no model.
    pub fn summarize(&self, command: &str) -> Result<Option<String>> {
        self.ask_once(SUMMARIZE, command)
    }

    /// A whole command that starts with `partial`: from the history, else the recipes, else the model.
    pub fn complete(&self, partial: &str) -> Result<Option<String>> {
        if partial.trim().is_empty() {
            return Ok(None);
        }
        let extends =
            |command: &String| command.len() > partial.len() && command.starts_with(partial);
        let past = self
            .past_commands(partial)
            .into_iter()
            .map(|run| run.command);
        let recipes = self
            .suggest(partial)
            .into_iter()
            .map(|suggestion| suggestion.command);
        if let Some(command) = past.chain(recipes).find(extends) {
            return Ok(Some(command));
        }
        let reply = self.ask_once(COMPLETE, partial)?.unwrap_or_default();
        Ok(reply
            .lines()
            .map(|line| line.trim_matches('`').to_owned())
            .find(extends))
    }

    /// A provider that the user has not agreed to counts as no model, since nobody is asked here.
    fn ask_once(&self, instructions: &'static str, text: &str) -> Result<Option<String>> {
        let Some(client) = self.choose_provider(None)?.client else {
            return Ok(None);
        };
        let (system, messages) = (
            Redacted::from_static(instructions),
            [Message::User(self.redactor().redact(text))],
        );
        let reply =
            runtime::block_on(client.reply(&Request::new(&system, &messages, &[]), |_| {}))?;
        Ok(Some(reply.text.trim().to_owned()).filter(|text| !text.is_empty()))
    }
}
