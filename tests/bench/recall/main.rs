//! How often a reworded query finds its command among 2,000, by meaning and by word, and how long a
//! search takes among 100,000. The other commands are the examples of the recipes and the rules,
//! repeated as a real history's are. The search was developed on `queries.tsv`; `unseen.tsv` was
//! written afterwards.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use belay::{Belay, HistoryQuery, Options, Redacted, Risk};
use belay_recipes::{Platform, Recipes, Target};
use belay_store::{Database, NewRun, RunEnd, RunStatus};

const SMALL: usize = 2_000;
const LARGE: usize = 100_000;

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    std::fs::write(
        home.path().join("config.toml"),
        "[history]\nmax_entries = 0\n",
    )?;
    let mut options = Options::default();
    options.home = Some(home.path().to_owned());
    let belay = Belay::open(options)?;
    install_model(&belay.folders().models_dir().join("all-MiniLM-L6-v2"))?;
    let database = Database::open(belay.folders(), &belay.config().history)?;

    let cases = cases_in(include_str!("queries.tsv"));
    let unseen = cases_in(include_str!("unseen.tsv"));
    for case in cases.iter().chain(&unseen) {
        add(&database, case.get(2).copied(), case[1])?;
    }
    let others = other_runs()?;
    let room = SMALL - cases.len() - unseen.len();
    for (request, command) in others.iter().cycle().take(room) {
        add(&database, request.as_deref(), command)?;
    }

    let search = |text: &str| {
        let mut query = HistoryQuery::default();
        (query.text, query.limit) = (text.to_owned(), Some(3));
        belay.history(&query)
    };
    for (name, cases) in [("development", &cases), ("unseen", &unseen)] {
        let (mut by_meaning, mut by_word) = (0, 0);
        for case in cases {
            let found = search(case[0])?.iter().any(|run| run.command == case[1]);
            if !found {
                eprintln!("missed: {}", case[0]);
            }
            by_meaning += usize::from(found);
            let related = database.related_runs(case[0], 3)?;
            by_word += usize::from(related.iter().any(|run| run.command == case[1]));
        }
        let ratio = by_meaning as f64 / by_word as f64;
        println!(
            "{name} queries in the top three, of {} (peer: by any word)\t{by_meaning}\t{by_word}\t{ratio:.2}\t85%",
            cases.len()
        );
    }

    // Encoding so many would take half an hour, so the vectors repeat, each with one byte changed.
    let vectors = database.meanings_after(0)?;
    let mut more = Vec::new();
    for number in SMALL..LARGE {
        let ((request, command), (_, vector)) =
            (&others[number % others.len()], &vectors[number % SMALL]);
        let mut vector = vector.clone();
        vector[number / SMALL] ^= 7;
        more.push((add(&database, request.as_deref(), command)?, vector));
    }
    database.add_meanings(&more)?;
    let loading = Instant::now();
    search("whatever first loads the vectors")?;
    let loading = loading.elapsed();
    let peer = median(&cases, |case| {
        Ok(database.related_runs(case[0], 3).map(drop)?)
    })?;
    let report = |name: &str, time: Duration, goal: &str| {
        let ratio = time.div_duration_f64(peer);
        println!(
            "{name} among 100,000 (peer: by any word)\t{time:.1?}\t{peer:.1?}\t{ratio:.2}\t{goal}"
        );
    };
    // The first words of a command, as they would be typed.
    let by_word = median(&unseen, |case| {
        let typed = &case[1][..case[1].floor_char_boundary(10)];
        Ok(search(typed).map(drop)?)
    })?;
    report("search by word", by_word, "50 ms");
    let by_meaning = median(&cases, |case| Ok(search(case[0]).map(drop)?))?;
    report("search by meaning", by_meaning, "50 ms");
    report("loading the vectors, once,", loading, "none");
    Ok(())
}

/// The fields of each line.
fn cases_in(table: &str) -> Vec<Vec<&str>> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('\t').collect()).collect()
}

fn install_model(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for name in ["model.safetensors", "vocab.txt"] {
        std::fs::copy(
            belay_testkit::cache_dir().join("minilm").join(name),
            folder.join(name),
        )?;
    }
    Ok(())
}

fn other_runs() -> Result<Vec<(Option<String>, String)>> {
    let (recipes, target) = (Recipes::builtin(), Target::new(Platform::Gnu, &|_| true));
    let typed = belay_safety::Engine::builtin()
        .rule_examples()?
        .into_iter()
        .map(|example| (None, example.command));
    let requests = recipes.list().flat_map(|recipe| recipe.examples);
    let asked = requests.filter_map(|request| {
        Some((
            Some(request.clone()),
            recipes.answer(request, &target)?.command,
        ))
    });
    Ok(typed.chain(asked).collect())
}

fn add(database: &Database, request: Option<&str>, command: &str) -> Result<i64> {
    let id = database.start_run(&NewRun {
        conversation: None,
        request,
        command,
        cwd: "/".as_ref(),
        host: None,
        risk: Risk::Moderate,
        provider: None,
    })?;
    let output = &Redacted::from_static("");
    database.finish_run(
        id,
        &RunEnd {
            status: RunStatus::Exited,
            exit_code: Some(0),
            duration: Duration::ZERO,
            output,
        },
    )?;
    Ok(id)
}

fn median(cases: &[Vec<&str>], search: impl Fn(&[&str]) -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for case in cases {
        let started = Instant::now();
        search(case)?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}
