//! The loop of model and tools. It has a step limit and notices repeats. A tool's output is only
//! ever a message to the model, so it can approve nothing.

use belay_model::{Client, Delta, Example, Message, Reply, Request, ToolCall, ToolSpec, Wire};

use belay_safety::Redacted;

use super::transcript::Transcript;
use super::{Mode, Turn};
use crate::lock::lock;
use crate::tools::{ToolContext, Tools};
use crate::wording::ends;
use crate::{Body, Error, Phase, Result, Usage, context};

const MAX_RESULT_BYTES: usize = 48 << 10;
const EXAMPLES: usize = 4;

/// A call that has just been made, with nothing between, is refused once and then ends the turn.
/// With other calls between, as in test, patch, test, it may be made this often.
const MAX_SAME_CALLS: usize = 4;

impl Turn {
    pub(super) fn converse(&mut self, client: &Client, request: &str) -> Result<()> {
        let (core, redactor) = (self.core.clone(), self.core.redactor());
        let (system, tools) = self.standing()?;
        let specs: Vec<ToolSpec> = tools
            .iter()
            .map(|tool| ToolSpec {
                name: tool.name().to_owned(),
                description: tool.description().to_owned(),
                parameters: tool.parameters(),
            })
            .collect();
        let examples = self.examples(client);
        self.dialogue.set_recipe(None, &redactor);
        let message = context::with_situation(&core.belay, core.shell(), request);
        self.dialogue.push(Message::User(redactor.redact(&message)));

        let max_steps = core.belay.config().ai.max_steps as usize;
        let mut made: Vec<ToolCall> = Vec::new();
        loop {
            let messages = self.dialogue.messages.clone();
            let reply = self.stream(
                client,
                &Request::new(&system, &messages, &specs).with_examples(&examples),
            )?;
            let (calls, silent) = (reply.calls.clone(), reply.text.trim().is_empty());
            self.dialogue.push_reply(reply, &core.redactor());
            if calls.is_empty() {
                if silent && made.is_empty() {
                    return self.nothing(
                        "The model gave no command and no answer. Try other words.",
                        Vec::new(),
                    );
                }
                return Ok(());
            }
            for call in calls {
                if made.len() >= max_steps {
                    return self.give_up(&format!("Stopped after {max_steps} steps. Ask it to go on, or raise max_steps under [ai]."));
                }
                let same = |earlier: &&ToolCall| is_same(earlier, &call);
                let in_a_row = made.iter().rev().take_while(same).count();
                if in_a_row > 1 || made.iter().filter(same).count() >= MAX_SAME_CALLS {
                    return self.give_up("Stopped, because the model keeps repeating itself.");
                }
                // A faulty proposal that comes again is meant, and the user decides on it.
                let insists = std::mem::take(&mut self.current.insisting);
                if in_a_row == 1 && !insists {
                    let repeat = Error::new(
                        "repeat",
                        "You have just made this same call. Use its result, try something else, or sum up.",
                    );
                    self.record_result(&call.id, &call.name, Err(&repeat));
                } else {
                    self.call(&tools, &call);
                }
                if insists && in_a_row == 1 {
                    made.pop();
                }
                made.push(call);
                self.go_on()?;
            }
        }
    }

    fn standing(&mut self) -> Result<(Redacted, Tools)> {
        if let Some(standing) = &self.standing {
            return Ok(standing.clone());
        }
        let core = self.core.clone();
        let prompt =
            context::system_prompt(&core.belay, core.shell(), core.options.syntax.as_deref())?;
        let mut tools = core.belay.tools(core.shell().host().is_some());
        // A session that runs nothing starts no server either.
        if matches!(core.options.mode, Mode::Prompt | Mode::Ops) {
            for fault in self.wait_for(core.belay.add_plugin_tools(core.shell(), &mut tools))? {
                core.transcript.notice(fault);
            }
        }
        Ok(self
            .standing
            .insert((core.redactor().redact(&prompt), tools))
            .clone())
    }

    /// After a run, its status stands. With none, there was nothing to offer.
    fn give_up(&mut self, why: &str) -> Result<()> {
        if self.current.exit_status.is_none() {
            return self.nothing(why, Vec::new());
        }
        self.core.transcript.notice(why);
        Ok(())
    }

    fn examples(&self, client: &Client) -> Vec<Example> {
        let Some(request) = self
            .current
            .request
            .as_ref()
            .filter(|_| client.endpoint().wire == Wire::Local)
        else {
            return Vec::new();
        };
        let redactor = self.core.redactor();
        let nearest = self
            .core
            .belay
            .with_recipes(self.core.shell(), None, |recipes, target| {
                recipes.nearest(request, target, EXAMPLES)
            });
        let example = |recipe: belay_recipes::Example| Example {
            request: redactor.redact(&recipe.request),
            command: redactor.redact(&recipe.command),
            explanation: redactor.redact(&recipe.title),
        };
        nearest.into_iter().map(example).collect()
    }

    fn stream(&mut self, client: &Client, request: &Request<'_>) -> Result<Reply> {
        let core = self.core.clone();
        core.set_phase(Phase::Thinking);
        *lock(&core.sent) = super::report::sent(request);
        let mut shown = ShownReply {
            transcript: &core.transcript,
            item: None,
            with_reasoning: core.belay.config().ui.show_thinking,
        };
        let result = self.wait_for(client.reply(request, |delta| shown.extend(delta)));
        let result = result.and_then(|reply| Ok(reply?));
        shown.finish(result.as_ref().ok());
        result
    }

    fn call(&mut self, tools: &Tools, call: &ToolCall) {
        let result = match tools.iter().find(|tool| tool.name() == call.name) {
            Some(tool) => tool.call(&call.arguments, &mut ToolContext::new(self, &call.name)),
            None => Err(Error::new(
                "no_such_tool",
                format!("There is no tool named {}.", call.name),
            )),
        };
        let line = match &result {
            Ok(output) => output.summary.as_str(),
            Err(_) if self.current.ending.is_some() || self.current.insisting => "",
            Err(error) => error.message.as_str(),
        };
        if !line.is_empty() {
            self.core.transcript.add(Body::Tool {
                name: call.name.clone(),
                summary: line.to_owned(),
                failed: result.is_err(),
            });
        }
        self.record_result(
            &call.id,
            &call.name,
            result.as_ref().map(|output| output.text.as_str()),
        );
    }

    pub(super) fn record_result(
        &mut self,
        call_id: &str,
        name: &str,
        result: Result<&str, &Error>,
    ) {
        let text = match result {
            Ok(text) => text.to_owned(),
            Err(error) => format!(
                "{} {}",
                error.message,
                error.hint.as_deref().unwrap_or_default()
            ),
        };
        // Redacted before it is cut, since a cut can hide what a secret is.
        let redactor = self.core.redactor();
        let mut content = redactor.redact(text.trim_end());
        if content.len() > MAX_RESULT_BYTES {
            content = redactor.redact(&ends(&content, MAX_RESULT_BYTES));
        }
        self.dialogue.push(Message::ToolResult {
            call_id: call_id.to_owned(),
            name: name.to_owned(),
            content,
            is_error: result.is_err(),
        });
    }
}

/// A command is the same whatever is said of it.
fn is_same(one: &ToolCall, other: &ToolCall) -> bool {
    let commands = one
        .arguments
        .get("command")
        .zip(other.arguments.get("command"));
    one.name == other.name
        && match commands.filter(|_| one.name == belay_model::RUN_COMMAND) {
            Some((one, other)) => one == other,
            None => one.arguments == other.arguments,
        }
}

/// A reply's item, which is added only once there is something to show.
struct ShownReply<'a> {
    transcript: &'a Transcript,
    item: Option<u64>,
    with_reasoning: bool,
}

impl ShownReply<'_> {
    fn item(&mut self) -> u64 {
        let empty = || Body::Reply {
            text: String::new(),
            reasoning: String::new(),
            streaming: true,
            usage: None,
        };
        *self
            .item
            .get_or_insert_with(|| self.transcript.add(empty()))
    }

    fn extend(&mut self, delta: Delta) {
        match delta {
            Delta::Text(text) => self
                .transcript
                .extend_reply(self.item(), text, String::new()),
            Delta::Reasoning(text) if self.with_reasoning => {
                self.transcript
                    .extend_reply(self.item(), String::new(), text)
            }
            Delta::Reasoning(_) => {}
            Delta::Notice(text) => self.transcript.notice(text),
            Delta::Cut(cut) => self.transcript.notice(cut.to_string()),
        }
    }

    fn finish(mut self, reply: Option<&Reply>) {
        if self.item.is_none() && reply.is_none_or(|reply| reply.text.trim().is_empty()) {
            return;
        }
        self.transcript.amend(self.item(), |body| {
            if let Body::Reply {
                text,
                streaming,
                usage,
                ..
            } = body
            {
                *streaming = false;
                if let Some(reply) = reply {
                    let belay_model::Usage {
                        input,
                        output,
                        cached,
                    } = reply.usage;
                    text.clone_from(&reply.text);
                    *usage = (input + output > 0).then_some(Usage {
                        input,
                        cached,
                        output,
                    });
                }
            }
        });
    }
}
