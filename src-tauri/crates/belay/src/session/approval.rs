//! From a draft to an approval. The page's ops only say which plan to put to the confirmer: the
//! gate takes its answer from the confirmer alone, except that a `safe` command needs just the op.

use belay_exec::{Action, Approved, Plan, Refusal, Request};
use serde_json::json;

use super::inbox::Letter;
use super::turn::stale;
use super::{Mode, Turn};
use crate::{
    Answer, Body, Ending, Error, Op, Origin, Outcome, Phase, Proposal, ProposalState, Result, Risk,
    card,
};

/// Something to propose, not yet assessed.
#[derive(Clone)]
pub(crate) struct Draft {
    pub(super) action: Action,
    pub(super) explanation: String,
    pub(super) origin: Origin,
}

impl Draft {
    pub(crate) fn from_model(action: Action, explanation: &str) -> Self {
        Self {
            action,
            explanation: explanation.to_owned(),
            origin: Origin::Model,
        }
    }

    pub(super) fn command(command: &str, explanation: &str, origin: Origin) -> Self {
        Self {
            action: Action::Command(Request::new(command)),
            explanation: explanation.to_owned(),
            origin,
        }
    }
}

enum Decision {
    Approved(Approved),
    Edited(String),
    /// The folder or the files changed while it waited.
    Outdated,
    Refused(Refusal),
    Superseded,
    Cancelled,
}

impl Turn {
    /// For an action that the caller carries out itself.
    pub(crate) fn approve_only(&mut self, mut draft: Draft) -> Result<()> {
        let plan = self.core.plan(draft.action.clone());
        self.approve(&mut draft, plan)?.into_action();
        self.core.set_phase(Phase::Thinking);
        Ok(())
    }

    /// A note steers later conversations, so text from a page or a file must not plant one: unless
    /// the request is an order to remember, it is put to them.
    pub(crate) fn vouch_for_note(&mut self, note: &str) -> Result<()> {
        let request = self
            .current
            .request
            .as_deref()
            .unwrap_or_default()
            .to_lowercase();
        if request
            .trim_start_matches("please ")
            .starts_with("remember ")
        {
            return Ok(());
        }
        let (server, name) = ("belay".to_owned(), "remember".to_owned());
        let action = Action::Tool {
            server,
            name,
            arguments: json!({ "note": note }),
            allowed: false,
        };
        self.approve_only(Draft::from_model(
            action,
            "Keep this note for later conversations.",
        ))
    }

    /// Shows `plan` and has it decided. An edit replaces `draft`. Any refusal ends the turn.
    pub(super) fn approve(&mut self, draft: &mut Draft, mut plan: Plan) -> Result<Approved> {
        loop {
            self.go_on()?;
            let mut proposal = self.proposal(draft, &plan);
            let mode = self.core.options.mode;
            proposal.state = match mode {
                _ if plan.risk() == Risk::Blocked => ProposalState::Blocked,
                Mode::ProposeOnly => ProposalState::Offered,
                Mode::Unattended => ProposalState::Rejected,
                Mode::Prompt | Mode::Ops if plan.needs_approval() => ProposalState::Waiting,
                Mode::Prompt | Mode::Ops => ProposalState::Allowed,
            };
            let item = self
                .core
                .transcript
                .add(Body::Proposal(proposal.clone().into()));
            if mode == Mode::ProposeOnly {
                return Err(self.end(Ending::Done, "It was offered to the user, and not run."));
            }
            let waits = proposal.state == ProposalState::Waiting;
            let decision = if waits {
                self.core.set_phase(Phase::Deciding);
                let decision = match mode {
                    Mode::Ops => self.await_op(item, &proposal, &plan),
                    _ => self.put(
                        &plan,
                        self.core.confirmer.confirm(&card::question(&proposal)),
                    ),
                };
                self.settle(item, decision)
            } else {
                self.authorize(&plan, belay_exec::Answer::No)
            };
            match decision {
                Decision::Approved(approved) => return Ok(approved),
                Decision::Edited(command) => *draft = Draft::command(&command, "", Origin::Typed),
                Decision::Outdated => {}
                Decision::Refused(refusal) => return Err(self.refused(&refusal)),
                Decision::Superseded => {
                    return Err(self.end(
                        Ending::Rejected,
                        "Not run: the user went on to another request.",
                    ));
                }
                Decision::Cancelled => return Err(self.cancelled()),
            }
            plan = self.core.plan(draft.action.clone());
        }
    }

    fn proposal(&self, draft: &Draft, plan: &Plan) -> Proposal {
        let (action, command) = card::headline(plan.action());
        Proposal {
            action,
            command,
            explanation: draft.explanation.clone(),
            origin: draft.origin,
            provider: if draft.origin == Origin::Typed {
                String::new()
            } else {
                self.current.provider.clone()
            },
            state: ProposalState::Waiting,
            verdict: card::verdict(plan, &self.core.redactor()),
        }
    }

    fn settle(&mut self, item: u64, decision: Decision) -> Decision {
        // An answer that arrives after the turn was cancelled counts for nothing.
        let decision = if self.is_cancelled() {
            Decision::Cancelled
        } else {
            decision
        };
        let state = match decision {
            Decision::Approved(_) => ProposalState::Approved,
            Decision::Edited(_) | Decision::Outdated | Decision::Superseded => {
                ProposalState::Replaced
            }
            Decision::Refused(_) | Decision::Cancelled => ProposalState::Rejected,
        };
        self.core.transcript.amend(item, |body| {
            if let Body::Proposal(proposal) = body {
                proposal.state = state;
            }
        });
        decision
    }

    fn refused(&mut self, refusal: &Refusal) -> Error {
        match refusal {
            Refusal::Blocked(why) => {
                self.end(Ending::Blocked, format!("Blocked, and not run: {why}"))
            }
            Refusal::CannotAsk => self.end(
                Ending::NotInteractive,
                "Not run: nobody was there to approve it.",
            ),
            Refusal::Rejected | Refusal::WrongWord(_) => {
                self.end(Ending::Rejected, "The user rejected it, so it was not run.")
            }
        }
    }

    /// Acts on the user's answer.
    fn put(&self, plan: &Plan, answer: Answer) -> Decision {
        use belay_exec::Answer as Said;
        match answer {
            Answer::Yes => self.authorize(plan, Said::Yes),
            Answer::Typed(word) => self.authorize(plan, Said::Typed(word)),
            Answer::Always => {
                let decision = self.authorize(plan, Said::Yes);
                let prefixes = &plan.assessment().allow_prefixes;
                if matches!(decision, Decision::Approved(_))
                    && card::verdict(plan, &self.core.redactor())
                        .always_allow
                        .is_some()
                    && let Err(error) = self.core.belay.always_allow(plan.dialect(), prefixes)
                {
                    self.show_failure(error);
                }
                decision
            }
            Answer::Edit(command) if plan.request().is_some() && !command.trim().is_empty() => {
                Decision::Edited(command)
            }
            Answer::Edit(_) | Answer::No => Decision::Refused(Refusal::Rejected),
        }
    }

    fn authorize(&self, plan: &Plan, answer: belay_exec::Answer) -> Decision {
        match self
            .core
            .gate()
            .authorize(plan.clone(), &|_: &Plan| answer.clone())
        {
            Ok(approved) => Decision::Approved(approved),
            Err(refusal) => Decision::Refused(refusal),
        }
    }

    fn await_op(&mut self, item: u64, proposal: &Proposal, plan: &Plan) -> Decision {
        self.save();
        let policy = self.core.belay.config().safety.clone();
        loop {
            let Some(Letter { op, reply }) = self.inbox.take() else {
                return Decision::Cancelled;
            };
            let answer_now = |outcome: Outcome| reply.as_ref().map(|reply| reply.send(outcome));
            let decision = match op {
                Op::Run { proposal: id, .. }
                    if id == item && self.core.belay.config().safety != policy =>
                {
                    Decision::Outdated
                }
                Op::Run {
                    proposal: id,
                    typed,
                    always,
                } if id == item => match self.confirm(proposal, plan, typed, always) {
                    Ok(decision) => decision,
                    Err(declined) => {
                        answer_now(Outcome::failed(declined));
                        continue;
                    }
                },
                Op::Edit {
                    proposal: id,
                    command,
                } if id == item => self.put(plan, Answer::Edit(command)),
                Op::Reject { proposal: id } if id == item => Decision::Refused(Refusal::Rejected),
                Op::Run { .. } | Op::Reject { .. } => {
                    answer_now(Outcome::failed(stale()));
                    continue;
                }
                Op::Undo { run, paths } => {
                    answer_now(self.undo(run, &paths));
                    return Decision::Outdated;
                }
                Op::SetFolder { path } => {
                    answer_now(self.set_folder(&path));
                    return Decision::Outdated;
                }
                Op::Ask { text } if text.trim().is_empty() => {
                    answer_now(Outcome::new(Ending::Nothing, None));
                    continue;
                }
                Op::Ask { .. }
                | Op::Exec { .. }
                | Op::Edit { .. }
                | Op::Why { .. }
                | Op::Diagnose { .. } => {
                    self.inbox.put_back(Letter { op, reply });
                    return Decision::Superseded;
                }
                Op::Stop | Op::Cancel => Decision::Cancelled,
            };
            self.current.waiting.extend(reply);
            return decision;
        }
    }

    /// Checks the typed word, then asks. An error leaves the proposal waiting.
    fn confirm(
        &self,
        proposal: &Proposal,
        plan: &Plan,
        typed: Option<String>,
        always: bool,
    ) -> Result<Decision> {
        let typed = typed.unwrap_or_default().trim().to_owned();
        if let Some(word) = plan.word().filter(|word| *word != typed) {
            return Err(Refusal::WrongWord(word.to_owned()).into());
        }
        let prefixes = proposal.verdict.always_allow.as_ref().filter(|_| always);
        let mut question = card::question(proposal);
        question.word = None;
        if let Some(prefixes) = prefixes {
            question =
                question.detail(format!("From now on, these run without asking: {prefixes}"));
        }
        let is_plain_read = plan.risk() == Risk::Safe
            && prefixes.is_none()
            && plan.request().is_some_and(|request| !request.unconfined);
        if !is_plain_read && !question.agreed(&*self.core.confirmer) {
            return Err(Refusal::Rejected.into());
        }
        Ok(self.put(
            plan,
            match (plan.word(), prefixes) {
                (Some(_), _) => Answer::Typed(typed),
                (None, Some(_)) => Answer::Always,
                (None, None) => Answer::Yes,
            },
        ))
    }
}

pub(super) fn blocked(plan: &Plan) -> Refusal {
    let reason = plan.assessment().reasons.first();
    Refusal::Blocked(reason.map(|reason| reason.text.clone()).unwrap_or_default())
}
