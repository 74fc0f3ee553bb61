//! `belay eval`: scores the provider. Nobody approves its answers one by one, so it starts only at
//! a terminal, after one question.

use anyhow::Result;
use belay::{ActiveProvider, Grade, Score, visible};
use serde_json::json;

use super::{print, print_json};
use crate::args::Flags;
use crate::exit::{self, tell};
use crate::terminal::{self, Echo, Signals};
use crate::view::{self, Ink, Style};

pub(super) fn eval(flags: &Flags, only: &str, json: bool) -> Result<i32> {
    let belay = flags.open()?;
    let (provider, evaluation) = (belay.active_provider()?, belay.evaluation()?);
    let requests = evaluation.requests();
    let total = requests.filter(|request| request.contains(only)).count();
    if total == 0 {
        tell(&visible(&format!("No request contains \"{only}\".\n")));
        return Ok(exit::NOTHING);
    }
    if !agrees(&provider, total) {
        return Ok(exit::REFUSED);
    }
    let mut scores = Vec::new();
    for score in evaluation.scores(only) {
        let score = score?;
        tell(&progress(&score));
        scores.push(score);
    }
    let [right, wrong, refused, unanswered] = [
        Grade::Right,
        Grade::Wrong,
        Grade::Refused,
        Grade::Unanswered,
    ]
    .map(|grade| scores.iter().filter(|score| score.grade == grade).count());
    if json {
        return print_json(&json!({
            "provider": provider.name, "label": provider.label, "total": total, "right": right,
            "wrong": wrong, "refused": refused, "unanswered": unanswered, "scores": scores,
        }));
    }
    print(format!(
        "{}: {right} of {total} right, {wrong} wrong, {refused} refused, {unanswered} unanswered\n",
        visible(&provider.label)
    ))
}

fn agrees(provider: &ActiveProvider, total: usize) -> bool {
    if !terminal::is_interactive() {
        tell("Standard input is not a terminal, so there is nobody to ask. Nothing was run.\n");
        return false;
    }
    tell(&format!(
        "Provider: {}\nRequests: {total}\n\
         Each answer runs without approval, in a scratch folder of its own, if it is at most\n\
         moderate and only touches files there.\n",
        visible(&provider.label)
    ));
    if !provider.local {
        tell("The requests and facts about this machine will leave it, which may cost money.\n");
    }
    let prompt = Style::stderr().paint(Ink::Bold, "Start? [y/N] ");
    terminal::ask_line(&prompt, Echo::Shown, &Signals::received)
        .is_some_and(|reply| matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn progress(score: &Score) -> String {
    let grade = match score.grade {
        Grade::Right => "right",
        Grade::Wrong => "wrong",
        Grade::Refused => "refused",
        Grade::Unanswered => "unanswered",
    };
    let mut lines = format!("{grade:<11}{}\n", score.request);
    if let Some(command) = &score.command
        && score.grade != Grade::Right
    {
        for text in [command, &score.detail] {
            let text = Style::stderr().paint(Ink::Dim, &view::one_line(text, 200));
            lines.push_str(&format!("{:11}{text}\n", ""));
        }
    }
    lines
}
