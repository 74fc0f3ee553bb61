//! Finds the readings in which one phrase accounts for every word of a request.
//!
//! Each word must be a term, a value, a file filter, one of the recipe's `also` words or filler.
//! Words that are merely tolerated add to a reading's cost, so the most specific recipe wins.

use std::{cell::RefCell, rc::Rc};

use rustc_hash::FxHashMap as HashMap;

use crate::{
    Platform,
    files::{self, Span},
    lexicon::entries,
    phrase::{self, Body, Slot, Term},
    request::Request,
    slot::{self, Candidate},
    source::{Recipe, Shape, SlotType},
    template,
};

/// A search that takes more steps is abandoned, and the request declined.
const MOST_STEPS: usize = 20_000;

/// One way in which a recipe accounts for the request.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reading<'a> {
    pub(crate) cost: u32,
    /// How many of the words the phrase required. At equal cost, more is more specific.
    pub(crate) demanded: usize,
    pub(crate) values: Vec<Value<'a>>,
    pub(crate) filters: Vec<Span>,
    /// The command that the request chose by naming its program.
    pub(crate) form: Option<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Value<'a> {
    pub(crate) name: &'a str,
    pub(crate) slot: &'a SlotType,
    pub(crate) texts: Vec<String>,
}

type CandidateCache<'a> = HashMap<(&'a str, bool), Rc<[Candidate]>>;

pub(crate) struct Matcher<'r, 'a> {
    request: &'r Request<'a>,
    platform: Platform,
    candidates: RefCell<CandidateCache<'a>>,
    filters: std::cell::OnceCell<Vec<Span>>,
}

impl<'r, 'a> Matcher<'r, 'a> {
    pub(crate) fn new(request: &'r Request<'a>, platform: Platform) -> Self {
        Self {
            request,
            platform,
            candidates: RefCell::default(),
            filters: std::cell::OnceCell::new(),
        }
    }

    /// All complete readings, or `None` if the search had to be abandoned.
    pub(crate) fn readings(&self, recipe: &'a Recipe) -> Option<Vec<Reading<'a>>> {
        let mut readings = Vec::new();
        for phrase in recipe.say.as_slice() {
            if !phrase::required_words(phrase).all(|list| self.request.has(list)) {
                continue;
            }
            let mut search = Search {
                matcher: self,
                recipe,
                terms: template::with_default_slots(phrase, recipe),
                seen: HashMap::default(),
                steps: 0,
                found: &mut readings,
            };
            search.step(State::default());
            if search.steps > MOST_STEPS {
                return None;
            }
        }
        Some(readings)
    }

    fn candidates(&self, slot: &Slot<'a>, slot_type: &'a SlotType) -> Rc<[Candidate]> {
        let mut cache = self.candidates.borrow_mut();
        let entry = cache.entry((slot.type_name, slot.many)).or_insert_with(|| {
            let singles = slot::candidates(self.request, slot_type);
            if slot.many {
                slot::with_lists(self.request, &singles).into()
            } else {
                singles.into()
            }
        });
        entry.clone()
    }

    fn filters(&self) -> &[Span] {
        self.filters.get_or_init(|| files::read(self.request))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
struct Progress {
    at: usize,
    /// One bit for each term that has been matched.
    used: u32,
    demanded: usize,
    /// Each filled slot's term and candidate.
    values: Vec<(usize, usize)>,
    filters: Vec<usize>,
    form: Option<usize>,
    /// Whether a word such as "in" or "to" was just passed over. A value that follows has a role
    /// which the phrase does not know: "delete all in docs" is not "delete docs".
    stray_role: bool,
}

#[derive(Debug, Clone, Default)]
struct State {
    progress: Progress,
    cost: u32,
}

impl State {
    fn advance(&self, to: usize, cost: u32) -> Self {
        let mut next = self.clone();
        next.progress.at = to;
        next.progress.stray_role = false;
        next.cost += cost;
        next
    }

    fn has(&self, term: usize) -> bool {
        self.progress.used & (1 << term) != 0
    }

    fn using(mut self, term: usize) -> Self {
        self.progress.used |= 1 << term;
        self
    }
}

struct Search<'s, 'r, 'a> {
    matcher: &'s Matcher<'r, 'a>,
    recipe: &'a Recipe,
    terms: Vec<Term<'a>>,
    seen: HashMap<Progress, u32>,
    steps: usize,
    found: &'s mut Vec<Reading<'a>>,
}

impl<'a> Search<'_, '_, 'a> {
    fn step(&mut self, state: State) {
        self.steps += 1;
        if self.steps > MOST_STEPS
            || self
                .seen
                .get(&state.progress)
                .is_some_and(|cost| *cost <= state.cost)
        {
            return;
        }
        self.seen.insert(state.progress.clone(), state.cost);
        if state.progress.at == self.matcher.request.len() {
            self.finish(&state);
            return;
        }
        let mut next = Vec::new();
        for (index, term) in self.terms.iter().enumerate() {
            if term.follows && index > 0 && !state.has(index - 1) {
                continue;
            }
            match term.body {
                Body::Words(list) => self.read_words(&state, index, list, &mut next),
                Body::Slot(slot) => self.read_value(&state, index, &slot, &mut next),
                Body::Files => self.read_filter(&state, index, &mut next),
            }
        }
        self.pass_over(&state, &mut next);
        next.sort_by_key(|state| state.cost);
        for state in next {
            self.step(state);
        }
    }

    fn read_words(&self, state: &State, index: usize, list: &'a str, next: &mut Vec<State>) {
        // An action needs its verb as an order: "stopped containers" stops nothing.
        let is_verb = self.recipe.acts && index == 0;
        // A question may say a thing twice ("RAM memory"); a second verb is a second task.
        let again = state.has(index);
        if again && is_verb {
            return;
        }
        for hit in self.matcher.request.hits(list).iter() {
            if hit.start == state.progress.at && (hit.exact || !is_verb) {
                let mut state = state
                    .advance(hit.end, if again { 2 } else { 0 })
                    .using(index);
                if !again && !self.terms[index].optional {
                    state.progress.demanded += hit.end - hit.start;
                }
                next.push(state);
            }
        }
    }

    fn read_value(&self, state: &State, index: usize, slot: &Slot<'a>, next: &mut Vec<State>) {
        let request = self.matcher.request;
        let Some(slot_type) = request
            .lexicon
            .types
            .get(slot.type_name)
            .filter(|_| !state.has(index))
        else {
            return;
        };
        let at = state.progress.at;
        let markers = request.hits(slot.marker.unwrap_or(&slot_type.after));
        let mut starts: Vec<_> = markers
            .iter()
            .filter(|hit| hit.start == at)
            .map(|hit| (hit.end..=request.skip_articles(hit.end), true))
            .collect();
        if slot.marker.is_none() && !state.progress.stray_role {
            starts.push((at..=at, false));
        }
        // Of two values that nothing else tells apart, the first fills the first slot.
        let out_of_order = state.progress.values.iter().any(|(term, _)| *term > index);
        let candidates = self.matcher.candidates(slot, slot_type);
        for (reach, marked) in starts {
            for (number, candidate) in candidates.iter().enumerate() {
                if reach.contains(&candidate.start)
                    && (!candidate.loose || slot.loose || marked)
                    && !self.is_own_word(candidate)
                    && !(slot_type.shape == Shape::Text && self.is_kind_of_file(candidate))
                    && (marked || !self.has_other_role(candidate, slot_type))
                {
                    let cost = candidate.cost + u32::from(out_of_order && !marked);
                    let mut state = state.advance(candidate.end, cost).using(index);
                    state.progress.values.push((index, number));
                    next.push(state);
                }
            }
        }
    }

    /// What follows "containing" is no place to look in, and what follows "in" no text to look for.
    fn has_other_role(&self, candidate: &Candidate, slot_type: &SlotType) -> bool {
        let follows = |list| {
            self.matcher
                .request
                .start_of(candidate.start, list)
                .is_some()
        };
        slot_type.shape == Shape::Folder
            && candidate.values != ["."]
            && follows("@containing|have|has")
            || slot_type.shape == Shape::Text && follows("in|inside|within|under")
    }

    /// "find pdfs in docs" looks for files, where "find pdfs in a.txt" looks for a word.
    fn is_kind_of_file(&self, candidate: &Candidate) -> bool {
        let request = self.matcher.request;
        let in_folder =
            |term: &Term| matches!(term.body, Body::Slot(slot) if slot.type_name == "place");
        candidate.loose
            && request.word(candidate.start).ends_with('s')
            && request
                .start_of(candidate.start, "@locate|for|@all|@article")
                .is_some()
            && !request.has("grep")
            && self.terms.iter().any(in_folder)
            && (self.matcher.filters().iter())
                .any(|span| (span.start, span.end) == (candidate.start, candidate.end))
    }

    /// In "stop the docker container", "docker" belongs to the task and names nothing.
    fn is_own_word(&self, candidate: &Candidate) -> bool {
        let request = self.matcher.request;
        let named = (candidate.start..candidate.end)
            .any(|at| request.tokens[at].quoted || request.start_of(at, "@called").is_some());
        !named
            && candidate
                .values
                .iter()
                .any(|value| entries(&self.recipe.also).any(|word| word == value))
    }

    fn read_filter(&self, state: &State, index: usize, next: &mut Vec<State>) {
        for (number, span) in self.matcher.filters().iter().enumerate() {
            if span.start == state.progress.at && !state.progress.stray_role {
                let cost = span.cost + u32::from(!state.has(index));
                let mut state = state.advance(span.end, cost).using(index);
                state.progress.filters.push(number);
                next.push(state);
            }
        }
    }

    /// Passes over words that do not change the task.
    fn pass_over(&self, state: &State, next: &mut Vec<State>) {
        let request = self.matcher.request;
        let at = state.progress.at;
        let acts = self.recipe.acts;
        // In "link it as current", the word after "as" is a name.
        let is_name = at > 0 && request.word(at - 1) == "as";
        let lists = [
            ("@filler", 0, true),
            (self.recipe.also.as_str(), 2, true),
            ("@linking", 1, !acts || state.has(0)),
            ("@asking|@all|@here|@machine", 3, !acts && !is_name),
            ("here", 5, acts),
        ];
        for (list, cost, _) in lists.into_iter().filter(|(_, _, allowed)| *allowed) {
            let hits = request.hits(list);
            next.extend(
                hits.iter()
                    .filter(|hit| hit.start == at)
                    .map(|hit| state.advance(hit.end, cost)),
            );
        }
        if request.is(at, "@article") {
            // "my" can matter, as in "my processes".
            let mut after = state.advance(at + 1, u32::from(request.word(at) == "my"));
            after.progress.stray_role = state.progress.stray_role;
            next.push(after);
        }
        if let Some(end) = request.end_of(at, "@preposition") {
            let mut after = state.advance(end, 1);
            after.progress.stray_role = acts && request.is(at, "@role");
            next.push(after);
            if let Some(end) = request
                .take(end, "@here|@machine")
                .filter(|_| request.is(at, "@in"))
            {
                next.push(state.advance(end, 4));
            }
        }
        for (index, form) in self.recipe.forms(self.matcher.platform).iter().enumerate() {
            let program = template::program(form);
            if state.progress.form.is_none() && request.word(at) == program {
                let mut after = state.advance(at + 1, 2);
                after.progress.form = Some(index);
                next.push(after);
            }
        }
    }

    fn finish(&mut self, state: &State) {
        if self
            .terms
            .iter()
            .enumerate()
            .any(|(index, term)| !term.optional && !state.has(index))
        {
            return;
        }
        let types = &self.matcher.request.lexicon.types;
        let value = |&(term, number): &(usize, usize)| {
            let Body::Slot(slot) = self.terms[term].body else {
                return None;
            };
            let slot_type = types.get(slot.type_name)?;
            Some(Value {
                name: slot.name,
                slot: slot_type,
                texts: self.matcher.candidates(&slot, slot_type)[number]
                    .values
                    .clone(),
            })
        };
        let progress = &state.progress;
        let reading = Reading {
            cost: state.cost,
            demanded: progress.demanded,
            values: progress.values.iter().filter_map(value).collect(),
            filters: progress
                .filters
                .iter()
                .map(|number| self.matcher.filters()[*number].clone())
                .collect(),
            form: progress.form,
        };
        self.found.push(reading);
    }
}
