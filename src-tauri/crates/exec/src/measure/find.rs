//! Works out which files a `find` expression selects, as GNU find would, without running it.
//!
//! An expression with a test that is not modelled is refused whole: no figure beats a wrong one.

use std::cmp::Ordering;
use std::fs::{self, Metadata};
use std::iter::Peekable;
use std::path::Path;
use std::slice::Iter;
use std::time::SystemTime;

use belay_safety::name_matches;

/// Bounds the recursion of parsing and testing.
const LONGEST_EXPRESSION: usize = 256;

pub(super) struct Filter {
    test: Test,
    min_depth: usize,
    max_depth: usize,
    /// Folders are handled after their content, so `-prune` has no effect.
    depth_first: bool,
    pub(super) one_file_system: bool,
    now: SystemTime,
}

pub(super) struct Candidate<'c> {
    pub(super) path: &'c Path,
    /// The path as `find` would print it.
    pub(super) spelled: &'c str,
    pub(super) metadata: &'c Metadata,
    pub(super) depth: usize,
}

pub(super) struct Outcome {
    pub(super) selected: bool,
    pub(super) descends: bool,
}

enum Test {
    Always(bool),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Select,
    Prune,
    Name {
        pattern: String,
        whole_path: bool,
        any_case: bool,
    },
    Type(String),
    Empty,
    Size {
        wanted: Amount,
        unit: u64,
    },
    Age {
        wanted: Amount,
        in_days: bool,
        accessed: bool,
    },
}

/// `+n`, `-n` or `n`.
struct Amount(Ordering, u64);

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        Some(match text.split_at_checked(1)? {
            ("+", number) => Self(Ordering::Greater, number.parse().ok()?),
            ("-", number) => Self(Ordering::Less, number.parse().ok()?),
            _ => Self(Ordering::Equal, text.parse().ok()?),
        })
    }

    fn admits(&self, number: u64) -> bool {
        number.cmp(&self.1) == self.0
    }
}

type Words<'w> = Peekable<Iter<'w, String>>;

impl Filter {
    pub(super) fn parse(words: &[String]) -> Option<Self> {
        let mut filter = Self {
            test: Test::Always(true),
            min_depth: 0,
            max_depth: usize::MAX,
            depth_first: false,
            one_file_system: false,
            now: SystemTime::now(),
        };
        let mut words = Some(words)
            .filter(|words| words.len() <= LONGEST_EXPRESSION)?
            .iter()
            .peekable();
        filter.test = filter.alternatives(&mut words)?;
        words.next().is_none().then_some(filter)
    }

    pub(super) fn test(&self, candidate: &Candidate<'_>) -> Outcome {
        let mut outcome = Outcome {
            selected: false,
            descends: candidate.depth < self.max_depth,
        };
        if candidate.depth >= self.min_depth {
            self.holds(&self.test, candidate, &mut outcome);
        }
        outcome
    }

    fn alternatives(&mut self, words: &mut Words<'_>) -> Option<Test> {
        let mut any = Vec::new();
        loop {
            let mut all = Vec::new();
            while words
                .peek()
                .is_some_and(|word| !["-o", "-or", ")"].contains(&word.as_str()))
            {
                all.push(self.primary(words)?);
            }
            any.push(Test::All(all));
            if words.next_if(|word| *word != ")").is_none() {
                return Some(Test::Any(any));
            }
        }
    }

    fn primary(&mut self, words: &mut Words<'_>) -> Option<Test> {
        let name = words.next()?.as_str();
        match name {
            "-mindepth" => self.min_depth = words.next()?.parse().ok()?,
            "-maxdepth" => self.max_depth = words.next()?.parse().ok()?,
            "-depth" => self.depth_first = true,
            "-xdev" | "-mount" => self.one_file_system = true,
            "-a" | "-and" | "-true" | "-noleaf" | "-nowarn" => {}
            "!" | "-not" => return Some(Test::Not(Box::new(self.primary(words)?))),
            "(" => return self.alternatives(words).filter(|_| words.next().is_some()),
            _ => return Test::parse(name, words),
        }
        Some(Test::Always(true))
    }

    fn holds(&self, test: &Test, candidate: &Candidate<'_>, outcome: &mut Outcome) -> bool {
        let Candidate {
            path,
            spelled,
            metadata,
            ..
        } = candidate;
        match test {
            Test::Always(answer) => *answer,
            Test::Not(test) => !self.holds(test, candidate, outcome),
            Test::All(tests) => tests
                .iter()
                .all(|test| self.holds(test, candidate, outcome)),
            Test::Any(tests) => tests
                .iter()
                .any(|test| self.holds(test, candidate, outcome)),
            Test::Select => {
                outcome.selected = true;
                true
            }
            Test::Prune => {
                outcome.descends &= self.depth_first;
                true
            }
            Test::Name {
                pattern,
                whole_path,
                any_case,
            } => {
                let text = if *whole_path {
                    spelled
                } else {
                    spelled
                        .trim_end_matches('/')
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                };
                if *any_case {
                    name_matches(&pattern.to_lowercase(), &text.to_lowercase())
                } else {
                    name_matches(pattern, text)
                }
            }
            Test::Type(letters) => [
                ('f', metadata.is_file()),
                ('d', metadata.is_dir()),
                ('l', metadata.is_symlink()),
            ]
            .iter()
            .any(|(letter, is)| *is && letters.contains(*letter)),
            Test::Empty if metadata.is_dir() => {
                fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
            }
            Test::Empty => metadata.is_file() && metadata.len() == 0,
            Test::Size { wanted, unit } => wanted.admits(metadata.len().div_ceil(*unit)),
            Test::Age {
                wanted,
                in_days,
                accessed,
            } => {
                let time = if *accessed {
                    metadata.accessed()
                } else {
                    metadata.modified()
                };
                let seconds = time
                    .ok()
                    .and_then(|time| self.now.duration_since(time).ok())
                    .unwrap_or_default()
                    .as_secs();
                // Days are rounded down. Minutes are compared exactly, but rounded up for equality.
                wanted.admits(if *in_days {
                    seconds / 86_400
                } else {
                    seconds / 60 + u64::from(wanted.0 != Ordering::Less)
                })
            }
        }
    }
}

impl Test {
    fn parse(name: &str, words: &mut Words<'_>) -> Option<Self> {
        Some(match name {
            "-false" => Self::Always(false),
            "-print" => Self::Select,
            "-prune" => Self::Prune,
            "-empty" => Self::Empty,
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => Self::Name {
                pattern: words.next()?.clone(),
                whole_path: !matches!(name, "-name" | "-iname"),
                any_case: name.starts_with("-i"),
            },
            "-type" => Self::Type(
                words
                    .next()
                    .filter(|letters| letters.chars().all(|letter| "fdl,".contains(letter)))?
                    .clone(),
            ),
            "-size" => {
                let text = words.next()?;
                let units = [
                    ('c', 1),
                    ('w', 2),
                    ('b', 512),
                    ('k', 1 << 10),
                    ('M', 1 << 20),
                    ('G', 1 << 30),
                ];
                let (number, unit) = units
                    .iter()
                    .find_map(|(letter, unit)| Some((text.strip_suffix(*letter)?, *unit)))
                    .unwrap_or((text, 512));
                Self::Size {
                    wanted: Amount::parse(number)?,
                    unit,
                }
            }
            "-mtime" | "-mmin" | "-atime" | "-amin" => Self::Age {
                wanted: Amount::parse(words.next()?)?,
                in_days: name.ends_with("time"),
                accessed: name.starts_with("-a"),
            },
            _ => return None,
        })
    }
}
