//! Decides which of git, Docker and Kubernetes a request is about, so that a model hears of those alone.

use std::time::{Duration, Instant};

use belay_exec::{Shell, Surroundings};

/// What is not known by then is left out.
const BUDGET: Duration = Duration::from_secs(3);

/// A word of the request counts when it begins with one of these.
const STEMS: [(Surroundings, &str); 3] = [
    (
        Surroundings::Git,
        "git commit uncommit branch merg rebas stash push pull fetch checkout cherry amend conflict stage \
         unstage untrack upstream origin repo revert tag change diff",
    ),
    (
        Surroundings::Docker,
        "docker container compose image volume stack",
    ),
    (
        Surroundings::Kubernetes,
        "kube k8s pod namespace cluster deployment helm ingress rollout replica",
    ),
];

pub(super) fn relevant_to(request: &str, shell: &Shell) -> Vec<String> {
    let request = request.to_lowercase();
    let words: Vec<&str> = request.split(|c: char| !c.is_alphanumeric()).collect();
    let is_mentioned = |stems: &str| {
        stems
            .split_whitespace()
            .any(|stem| words.iter().any(|word| word.starts_with(stem)))
    };
    let deadline = Instant::now() + BUDGET;
    let subjects = STEMS.iter().filter(|(_, stems)| is_mentioned(stems));
    subjects
        .flat_map(|(subject, _)| subject.describe(shell, deadline))
        .collect()
}
