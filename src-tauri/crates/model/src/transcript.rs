//! The conversation in the shape that every provider demands: it opens with the user, and each
//! call has exactly one result.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::message::Received;
use crate::{Message, Reply, ToolCall};

const NOT_RUN: &str = "This was not run.";

#[derive(Clone, Debug)]
pub(crate) enum Turn<'a> {
    User(Cow<'a, str>),
    Assistant(Step<'a>),
}

/// A turn of the model, with what came of its calls.
#[derive(Clone, Debug)]
pub(crate) struct Step<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) reasoning: &'a str,
    /// The turn as received, when it came from the model that is being asked now.
    pub(crate) own: Option<&'a Received>,
    pub(crate) calls: Vec<Call<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) id: String,
    pub(crate) name: &'a str,
    /// Always an object, since servers refuse anything else in a history.
    pub(crate) arguments: Value,
    pub(crate) result: Cow<'a, str>,
    pub(crate) is_error: bool,
}

impl Turn<'_> {
    pub(crate) fn said(text: String) -> Self {
        Self::Assistant(Step {
            text: text.into(),
            reasoning: "",
            own: None,
            calls: Vec::new(),
        })
    }
}

/// Pairs calls with results. `is_own` tells which received turns can be replayed as they are.
pub(crate) fn turns<'a>(
    messages: &'a [Message],
    is_own: impl Fn(&Received) -> bool,
) -> Vec<Turn<'a>> {
    let mut turns = Vec::new();
    let mut paired = vec![false; messages.len()];
    for (position, message) in messages.iter().enumerate() {
        match message {
            Message::User(text) if text.trim().is_empty() => {}
            Message::User(text) => turns.push(Turn::User(text.as_str().into())),
            Message::Assistant(reply) if reply.text.is_empty() && reply.calls.is_empty() => {}
            Message::Assistant(reply) => {
                let own = reply.received.as_ref().filter(|turn| is_own(turn));
                let step = step(reply, own, position, messages, &mut paired);
                turns.push(Turn::Assistant(step));
            }
            Message::ToolResult { .. } if paired[position] => {}
            Message::ToolResult { name, content, .. } => {
                turns.push(Turn::User(result_text(name, content).into()));
            }
        }
    }
    if !matches!(turns.first(), Some(Turn::User(_))) {
        turns.insert(0, Turn::User("Begin.".into()));
    }
    turns
}

fn step<'a>(
    reply: &'a Reply,
    own: Option<&'a Received>,
    position: usize,
    messages: &'a [Message],
    paired: &mut [bool],
) -> Step<'a> {
    let mut calls = Vec::new();
    for (index, call) in reply.calls.iter().enumerate() {
        let (result, is_error) =
            take_result(call, position, messages, paired).unwrap_or((NOT_RUN, true));
        calls.push(Call {
            id: match own {
                Some(_) => call.id.clone(),
                // Nine letters and digits, unique in the conversation, suit every provider.
                None => format!("c{position:05}{index:03}"),
            },
            name: &call.name,
            arguments: match &call.arguments {
                object @ Value::Object(_) => object.clone(),
                _ => json!({}),
            },
            result: result.into(),
            is_error,
        });
    }
    Step {
        text: reply.text.as_str().into(),
        reasoning: &reply.reasoning,
        own,
        calls,
    }
}

fn take_result<'a>(
    call: &ToolCall,
    position: usize,
    messages: &'a [Message],
    paired: &mut [bool],
) -> Option<(&'a str, bool)> {
    for (index, message) in messages.iter().enumerate().skip(position + 1) {
        match message {
            Message::Assistant(_) => break,
            Message::ToolResult {
                call_id,
                content,
                is_error,
                ..
            } if *call_id == call.id && !paired[index] => {
                paired[index] = true;
                let content = if content.is_empty() {
                    "(no output)"
                } else {
                    content
                };
                return Some((content, *is_error));
            }
            Message::User(_) | Message::ToolResult { .. } => {}
        }
    }
    None
}

/// A result for a model that has no role for tools.
pub(crate) fn result_text(tool: &str, content: &str) -> String {
    format!("Result of {tool}:\n{content}")
}
