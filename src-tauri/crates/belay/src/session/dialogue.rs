//! The conversation as a model sees it: append-only, and stored so that it can go on after a restart.

use belay_model::{Message, Reply};
use belay_recipes::Match;
use belay_safety::Redactor;
use serde::{Deserialize, Serialize};

use crate::{Belay, Result, redacted_json};

#[derive(Default)]
pub(super) struct Dialogue {
    pub(super) messages: Vec<Message>,
    /// The last recipe that answered, which "stop it" and other follow-ups refer to.
    pub(super) recipe: Option<Match>,
    unsaved: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Message(Message),
    Recipe { recipe: Option<Match> },
}

impl Dialogue {
    pub(super) fn load(belay: &Belay, conversation: i64) -> Result<Self> {
        let mut dialogue = Self::default();
        for json in belay.database()?.messages(conversation)? {
            match serde_json::from_str(&json) {
                Ok(Stored::Message(message)) => dialogue.messages.push(message),
                Ok(Stored::Recipe { recipe }) => dialogue.recipe = recipe,
                Err(cause) => {
                    tracing::warn!(conversation, %cause, "a stored message cannot be read")
                }
            }
        }
        Ok(dialogue)
    }

    pub(super) fn push(&mut self, message: Message) {
        self.unsaved
            .push(serde_json::to_string(&message).expect("it is plain data"));
        self.messages.push(message);
    }

    /// A model can write a secret too, such as a password that it made up. Such a reply is stored
    /// masked, and without the provider's own form of it, whose signature would no longer match.
    pub(super) fn push_reply(&mut self, reply: Reply, redactor: &Redactor) {
        let mut plain = Reply::default();
        (plain.text, plain.reasoning) = (reply.text.clone(), reply.reasoning.clone());
        plain.calls.clone_from(&reply.calls);
        let plain = Message::Assistant(plain);
        let masked = redacted_json::value(&plain, redactor);
        if serde_json::to_value(&plain).is_ok_and(|plain| plain == masked) {
            return self.push(Message::Assistant(reply));
        }
        self.unsaved.push(masked.to_string());
        self.messages.push(Message::Assistant(reply));
    }

    pub(super) fn set_recipe(&mut self, recipe: Option<Match>, redactor: &Redactor) {
        if recipe.is_some() || self.recipe.is_some() {
            let stored = Stored::Recipe {
                recipe: recipe.clone(),
            };
            self.unsaved
                .push(redacted_json::value(&stored, redactor).to_string());
        }
        self.recipe = recipe;
    }

    pub(super) fn take_unsaved(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unsaved)
    }
}
