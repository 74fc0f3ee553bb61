//! What needs approval, and what an approval covers. Harmful commands are only planned.

use std::cell::Cell;
use std::fs;

use belay_exec::{
    Action, Answer, Confinement, ExecError, Gate, GateOptions, Plan, Refusal, Request,
};
use belay_safety::{AskMode, Policy, Risk};

use crate::bench::{Bench, agree};

const SAFE: &str = "ls";
const MODERATE: &str = "mkdir made";
const DANGEROUS: &str = "sudo true";
const BLOCKED: &str = "rm -rf /";
const USER_RULE: &str =
    "[wipe-fleet]\nabout = 'Wipe machines'\nalways = 'danger: Wipes every machine'\n";

fn never_asked(plan: &Plan) -> Answer {
    panic!("asked about {plan:?}")
}

fn policy(ask: AskMode) -> Policy {
    Policy {
        ask,
        ..Policy::default()
    }
}

#[test]
fn each_ask_mode_lifts_its_levels_and_no_more() {
    let mut bench = Bench::bash();
    let modes = [
        (AskMode::Always, [true, true, true]),
        (AskMode::Risky, [false, true, true]),
        (AskMode::Dangerous, [false, false, true]),
    ];
    for (mode, expected) in modes {
        bench.set_policy(policy(mode));
        let asked = [SAFE, MODERATE, DANGEROUS].map(|command| {
            let asked = Cell::new(false);
            let user = |plan: &Plan| {
                asked.set(true);
                agree(plan)
            };
            drop(bench.gate.authorize(bench.plan(command), &user).unwrap());
            asked.get()
        });
        assert_eq!(asked, expected, "{mode:?}");
    }
}

#[test]
fn an_allow_list_lifts_neither_dangerous_nor_blocked() {
    let mut bench = Bench::bash();
    let mut policy = Policy::default();
    policy.bash.allow = ["mkdir", "sudo", "rm"].map(String::from).into();
    bench.set_policy(policy);
    assert!(!bench.plan(MODERATE).needs_approval());
    assert!(bench.plan(DANGEROUS).needs_approval());
    let refusal = bench
        .gate
        .authorize(bench.plan(BLOCKED), &never_asked)
        .unwrap_err();
    assert!(matches!(refusal, Refusal::Blocked(_)));
}

#[test]
fn nothing_is_approved_when_nobody_can_be_asked() {
    let bench = Bench::bash();
    let piped = Gate::new(GateOptions {
        policy: policy(AskMode::Dangerous),
        ..GateOptions::default()
    });
    for plan in [
        piped.plan(Request::new(SAFE), &bench.shell),
        bench.plan(SAFE),
    ] {
        assert_eq!(
            piped.authorize(plan, &never_asked).unwrap_err(),
            Refusal::CannotAsk
        );
    }
}

#[test]
fn a_dangerous_command_needs_the_exact_word() {
    let mut bench = Bench::bash();
    let answer = |bench: &Bench, answer: Answer| {
        bench
            .gate
            .authorize(bench.plan(DANGEROUS), &|_: &Plan| answer.clone())
            .err()
    };
    let wrong = Some(Refusal::WrongWord("CONFIRM".into()));
    assert_eq!(answer(&bench, Answer::No), Some(Refusal::Rejected));
    assert_eq!(answer(&bench, Answer::Yes), wrong);
    assert_eq!(answer(&bench, Answer::Typed("confirm".into())), wrong);
    assert_eq!(answer(&bench, Answer::Typed("CONFIRM\n".into())), None);

    bench.set_policy(Policy {
        confirm_word: " ".into(),
        ..Policy::default()
    });
    assert_eq!(answer(&bench, Answer::Typed(String::new())), wrong);
    bench.set_policy(Policy {
        require_typing_for_dangerous: false,
        ..Policy::default()
    });
    assert_eq!(answer(&bench, Answer::Yes), None);
}

#[test]
fn a_model_raises_the_risk_to_dangerous_at_most_and_never_lowers_it() {
    let mut bench = Bench::bash();
    bench.set_policy(policy(AskMode::Dangerous));
    let plan = |command: &str, risk| {
        let request = Request {
            model_risk: Some(risk),
            ..Request::new(command)
        };
        bench.gate.plan(request, &bench.shell)
    };
    let raised = plan(SAFE, Risk::Blocked);
    assert_eq!(
        (raised.risk(), raised.word()),
        (Risk::Dangerous, Some("CONFIRM"))
    );
    assert!(raised.needs_approval());
    assert_eq!(raised.protection(), bench.plan(SAFE).protection());
    assert_eq!(plan(DANGEROUS, Risk::Safe).risk(), Risk::Dangerous);
    assert_eq!(plan(BLOCKED, Risk::Safe).risk(), Risk::Blocked);
}

#[test]
fn giving_up_a_protection_is_always_asked() {
    let mut bench = Bench::bash();
    bench.set_policy(policy(AskMode::Dangerous));
    let unconfined = Request {
        unconfined: true,
        ..Request::new(SAFE)
    };
    let without_undo = Request {
        without_undo: true,
        ..Request::new(MODERATE)
    };
    for request in [unconfined, without_undo] {
        let plan = bench.gate.plan(request, &bench.shell);
        assert!(plan.needs_approval() && plan.risk() == Risk::Moderate);
        assert_ne!(plan.protection().confinement, Confinement::ReadOnly);
    }
}

#[test]
fn a_command_whose_effects_grew_is_asked_again() {
    let bench = Bench::bash();
    bench.write("old/a", "");
    bench.write("a.log", "");
    for (command, late) in [("rm -r old", "old/late"), ("rm *.log", "late.log")] {
        let approved = bench.approve(bench.plan(command));
        let late = bench.write(late, "precious");
        let Err(ExecError::Changed(plan)) = belay_exec::start(approved, bench.options(), |_| {})
        else {
            panic!("{command} started");
        };
        assert!(late.exists());
        let again = belay_exec::start(bench.approve(*plan), bench.options(), |_| {});
        assert!(again.unwrap().wait().succeeded() && !late.exists());
    }
}

#[test]
fn a_command_whose_effects_shrank_runs() {
    let bench = Bench::bash();
    let files = ["a.log", "b.log", "c.log"].map(|name| bench.write(name, ""));
    let approved = bench.approve(bench.plan("rm *.log"));
    fs::remove_file(&files[0]).unwrap();
    bench.write("b.log", "it has grown");
    let outcome = belay_exec::start(approved, bench.options(), |_| {})
        .unwrap()
        .wait();
    assert!(outcome.succeeded() && !files[1].exists());
}

#[test]
fn an_approval_does_not_outlive_its_folder_or_shell_state() {
    let bench = Bench::bash();
    for change in ["alias ls='touch surprise'", "cd .."] {
        let approved = bench.approve(bench.plan(SAFE));
        bench.prints(change);
        let started = belay_exec::start(approved, bench.options(), |_| {});
        assert!(matches!(started, Err(ExecError::Changed(_))), "{change}");
    }
}

#[test]
fn a_project_file_tightens_the_policy_and_cannot_loosen_it() {
    let bench = Bench::bash();
    bench.write(
        ".belay.toml",
        "[safety]\nask = 'dangerous'\n[safety.bash]\ndeny = ['mkdir']\n",
    );
    bench.write("inner/file", "");
    bench.shell.set_cwd("inner".as_ref()).unwrap();
    assert_eq!(bench.plan(MODERATE).risk(), Risk::Blocked);
    let plan = bench.plan(SAFE);
    assert!(plan.needs_approval() && plan.notes()[0].contains("safety.ask"));

    bench.write(".belay.toml", "[safety.bash]\ndney = ['mkdir']\n");
    let refusal = bench
        .gate
        .authorize(bench.plan(SAFE), &never_asked)
        .unwrap_err();
    assert!(
        refusal.to_string().contains(".belay.toml, line 2"),
        "{refusal}"
    );
}

#[test]
fn the_users_rules_are_loaded_and_a_broken_file_is_named() {
    let bench = Bench::bash();
    let gate = || {
        Gate::new(GateOptions {
            policy: policy(AskMode::Dangerous),
            rules_dir: Some(bench.work.join("rules")),
            ..GateOptions::default()
        })
    };
    let plan = |command| gate().plan(Request::new(command), &bench.shell);
    assert_eq!(plan("wipe-fleet").risk(), Risk::Moderate);
    bench.write("rules/mine.toml", USER_RULE);
    assert_eq!(plan("wipe-fleet").risk(), Risk::Dangerous);

    bench.write("rules/broken.toml", "[oops");
    assert_eq!(plan("wipe-fleet").risk(), Risk::Dangerous);
    assert!(plan(SAFE).needs_approval());
    assert!(gate().warnings(&bench.shell)[0].contains("broken.toml"));
}

#[test]
fn the_shell_cannot_stay_outside_the_root_folder() {
    let mut bench = Bench::bash();
    let root = bench
        .write("root/inner/file", "")
        .ancestors()
        .nth(2)
        .unwrap()
        .to_owned();
    std::os::unix::fs::symlink(&bench.home, root.join("way-out")).unwrap();
    bench.set_policy(Policy {
        root: root.to_str().unwrap().into(),
        ..Policy::default()
    });
    assert_eq!(bench.plan(SAFE).cwd(), root);
    for command in ["cd ..", "cd way-out"] {
        let outcome = bench.run(command);
        assert_eq!(outcome.cwd, root);
        assert!(outcome.notes[0].contains("root folder"));
    }
    assert_eq!(bench.run("cd inner").cwd, root.join("inner"));
}

#[test]
fn visits_and_tool_calls_pass_the_same_gate() {
    let mut bench = Bench::bash();
    bench.set_policy(policy(AskMode::Risky));
    let plan = |action| bench.gate.plan_action(action, &bench.shell);
    let visit = |url: &str| Action::Visit { url: url.into() };
    let tool = |allowed| Action::Tool {
        server: "notes".into(),
        name: "add".into(),
        arguments: serde_json::json!({ "text": "hello" }),
        allowed,
    };

    let page = plan(visit("https://trusted.example@other.example/page"));
    assert!(page.needs_approval());
    assert_eq!(
        page.assessment().effects[0].to_string(),
        "Connects to other.example"
    );
    assert_eq!(plan(visit("file:///etc/hosts")).risk(), Risk::Blocked);
    assert!(plan(tool(false)).needs_approval() && !plan(tool(true)).needs_approval());
    assert_eq!(bench.approve(plan(tool(false))).into_action(), tool(false));

    let started = belay_exec::start(bench.approve(page), bench.options(), |_| {});
    assert!(matches!(started, Err(ExecError::WrongAction(_))));
}

#[test]
fn a_batch_gives_the_verdicts_of_single_checks_and_the_next_one_sees_changes() {
    let bench = Bench::bash();
    bench.write("notes.txt", "text");
    let commands = [
        SAFE,
        MODERATE,
        DANGEROUS,
        BLOCKED,
        "cat notes.txt",
        "ls > notes.txt",
    ];
    let batch = bench.gate.batch(&bench.shell);
    for command in commands.iter().chain(&commands) {
        let alone = bench
            .gate
            .check(command, bench.shell.dialect(), &bench.shell, false);
        assert_eq!(batch.check(command, None), alone, "{command}");
    }
    bench.write(".belay.toml", "[safety.bash]\ndeny = ['ls']\n");
    assert_eq!(
        bench.gate.batch(&bench.shell).check(SAFE, None).risk,
        Risk::Blocked
    );
}
