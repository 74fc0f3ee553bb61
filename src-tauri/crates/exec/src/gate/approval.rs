//! Asking the user, and the proof that they agreed. An [`Approved`] is made here and nowhere else.

use belay_safety::Risk;

use super::{Action, Plan, growth};
use crate::ExecError;

/// What the user said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Run it. Not enough for a plan with a [`Plan::word`].
    Yes,
    /// They typed this, and want it to run.
    Typed(String),
    /// Do not run it.
    No,
}

/// Puts a plan to the user. It may block for as long as they take.
pub trait Confirmer {
    /// Shows `plan` and returns the answer. When in doubt, the answer is [`Answer::No`].
    fn confirm(&self, plan: &Plan) -> Answer;
}

impl<F: Fn(&Plan) -> Answer> Confirmer for F {
    fn confirm(&self, plan: &Plan) -> Answer {
        self(plan)
    }
}

/// Why a plan was not approved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It is `blocked`, for this reason. Nobody was asked.
    #[error("blocked: {0}")]
    Blocked(String),
    /// There is nobody to ask.
    #[error("nothing runs unless standard input is a terminal")]
    CannotAsk,
    /// The user said no.
    #[error("the command was rejected")]
    Rejected,
    /// The user did not type this word.
    #[error("a dangerous command runs only after `{0}` is typed")]
    WrongWord(String),
}

impl Refusal {
    /// A stable name for this error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Blocked(_) => "blocked",
            Self::CannotAsk => "not_interactive",
            Self::Rejected => "rejected",
            Self::WrongWord(_) => "wrong_word",
        }
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        match self {
            Self::Blocked(_) => Some("Belay never runs this. Ask for something narrower.".into()),
            Self::CannotAsk => Some("Use `belay ask` or `belay check` in a script.".into()),
            Self::Rejected => None,
            Self::WrongWord(word) => Some(format!("Type {word} exactly, to run it.")),
        }
    }
}

/// Leave to carry out one plan, once.
///
/// ```
/// fn run(approved: belay_exec::Approved) {
///     let _ = belay_exec::start(approved, Default::default(), |_| {});
/// }
/// ```
///
/// A plan is not enough:
///
/// ```compile_fail,E0308
/// fn run(plan: belay_exec::Plan) {
///     let _ = belay_exec::start(plan, Default::default(), |_| {});
/// }
/// ```
///
/// It cannot be made outside the gate:
///
/// ```compile_fail,E0451
/// fn forge(plan: belay_exec::Plan) -> belay_exec::Approved {
///     belay_exec::Approved { plan }
/// }
/// ```
///
/// It cannot be copied:
///
/// ```compile_fail,E0599
/// fn copy(approved: belay_exec::Approved) {
///     let _ = approved.clone();
/// }
/// ```
///
/// It cannot be used twice:
///
/// ```compile_fail,E0382
/// fn twice(approved: belay_exec::Approved) {
///     let _ = belay_exec::start(approved, Default::default(), |_| {});
///     let _ = belay_exec::start(approved, Default::default(), |_| {});
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Approved {
    plan: Box<Plan>,
}

impl Approved {
    /// What was approved.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Spends the approval on an action that the caller carries out: a visit or a tool call.
    pub fn into_action(self) -> Action {
        self.plan.action
    }

    /// One approval for each host of a plan from [`crate::Gate::plan_on_hosts`], in order.
    pub fn split(mut self) -> Vec<Self> {
        let others = std::mem::take(&mut self.plan.others);
        let others = others.into_iter().map(|plan| Self { plan: plan.into() });
        std::iter::once(self).chain(others).collect()
    }

    /// Assesses once more, and gives the plan to carry out unless it has outgrown the approval.
    pub(crate) fn redeem(self) -> Result<Plan, ExecError> {
        if !self.plan.others.is_empty() {
            return Err(ExecError::WrongAction("one host alone: split it first"));
        }
        let mut fresh = self.plan.gate.replan(&self.plan);
        if growth::exceeds(&fresh, &self.plan) {
            fresh.asked_again = true;
            return Err(ExecError::Changed(fresh.into()));
        }
        Ok(fresh)
    }
}

pub(super) fn obtain(
    plan: Plan,
    can_ask: bool,
    confirmer: &dyn Confirmer,
) -> Result<Approved, Refusal> {
    if plan.risk() == Risk::Blocked {
        let worst = plan.assessment.reasons.first();
        let reason = worst.map(|reason| reason.text.clone());
        return Err(Refusal::Blocked(reason.unwrap_or_default()));
    }
    if !can_ask {
        return Err(Refusal::CannotAsk);
    }
    if plan.needs_approval {
        match (confirmer.confirm(&plan), plan.word()) {
            (Answer::No, _) => return Err(Refusal::Rejected),
            (Answer::Yes | Answer::Typed(_), None) => {}
            (Answer::Typed(typed), Some(word)) if typed.trim() == word => {}
            (Answer::Yes | Answer::Typed(_), Some(word)) => {
                return Err(Refusal::WrongWord(word.to_owned()));
            }
        }
    }
    Ok(Approved { plan: plan.into() })
}
