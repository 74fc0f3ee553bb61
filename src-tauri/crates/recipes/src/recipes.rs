//! The phrasebook: an answer is the single cheapest reading of a request, or there is none.

use std::cmp::Reverse;

use crate::{
    Example, Match, Platform, RecipeError, Target, aside, check,
    files::Selection,
    follow_up,
    lexicon::Lexicon,
    matcher::{Matcher, Reading},
    nearby, numbers,
    request::Request,
    source::{Recipe, RecipeFile},
    template::{self, Filling},
};

const BUILTIN: &str = include_str!(concat!(env!("OUT_DIR"), "/builtin.json"));
/// Lets a recipe made for the purpose win over a file search with no conditions.
const PLAIN_SELECTION_COST: u32 = 8;
const PLATFORMS: [Platform; 3] = [Platform::Gnu, Platform::MacOs, Platform::PowerShell];

/// The built-in recipes, and any that the user added.
#[derive(Debug, Clone)]
pub struct Recipes {
    lexicon: Lexicon,
    recipes: Vec<Recipe>,
    /// The recipes from this index on are the user's, and win a tie.
    first_added: usize,
}

/// A recipe, for listing.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Summary<'a> {
    /// The stable name.
    pub id: &'a str,
    /// The task in a few words.
    pub title: &'a str,
    /// Whether it does something, as opposed to answering a question.
    pub acts: bool,
    /// Requests that it answers.
    pub examples: &'a [String],
    platforms: [bool; 3],
}

impl Summary<'_> {
    /// Whether it has a command for the platform.
    pub fn supports(&self, platform: Platform) -> bool {
        PLATFORMS
            .into_iter()
            .zip(self.platforms)
            .any(|entry| entry == (platform, true))
    }
}

enum Outcome {
    Answered(Match),
    /// Understood, but in two ways, or with no command for the platform.
    Declined,
    NotUnderstood,
}

impl Recipes {
    /// The recipes that ship with Belay.
    pub fn builtin() -> Self {
        let files: Vec<RecipeFile> =
            serde_json::from_str(BUILTIN).expect("the built-in recipes are checked by the tests");
        let mut recipes = Self {
            lexicon: Lexicon::default(),
            recipes: Vec::new(),
            first_added: 0,
        };
        for file in files {
            recipes.absorb(file);
        }
        recipes.first_added = recipes.recipes.len();
        recipes
    }

    fn absorb(&mut self, mut file: RecipeFile) {
        self.lexicon.absorb(&mut file);
        for mut recipe in file.recipe {
            recipe.also = format!("{} {}", recipe.also, file.also);
            self.recipes.push(recipe);
        }
    }

    /// Adds the recipes of a user's file. One with the id of an earlier recipe replaces it.
    ///
    /// Each example must get its own recipe. On an error nothing is added.
    pub fn add_file(&mut self, name: &str, toml: &str) -> Result<(), RecipeError> {
        let syntax = |message: String| RecipeError::Syntax {
            file: name.to_owned(),
            message,
        };
        let file: RecipeFile = toml::from_str(toml).map_err(|error| syntax(error.to_string()))?;
        let mut extended = self.clone();
        let replaced = |old: &Recipe| file.recipe.iter().any(|new| new.id == old.id);
        extended.first_added -= self.recipes[..self.first_added]
            .iter()
            .filter(|old| replaced(old))
            .count();
        extended.recipes.retain(|old| !replaced(old));
        let first = extended.recipes.len();
        extended.absorb(file);
        check::classes(&extended.lexicon).map_err(syntax)?;
        let invalid = |recipe: &Recipe, message| RecipeError::Invalid {
            file: name.to_owned(),
            recipe: recipe.id.clone(),
            message,
        };
        let added = &extended.recipes[first..];
        for recipe in added {
            check::recipe(recipe, &extended.lexicon).map_err(|message| invalid(recipe, message))?;
        }
        for recipe in added {
            extended
                .check_examples(recipe)
                .map_err(|message| invalid(recipe, message))?;
        }
        *self = extended;
        Ok(())
    }

    fn check_examples(&self, recipe: &Recipe) -> Result<(), String> {
        let platform = PLATFORMS
            .into_iter()
            .find(|platform| !recipe.forms(*platform).is_empty());
        let target = Target::new(platform.unwrap_or(Platform::Gnu), &|_| true);
        for example in recipe.examples.as_slice() {
            match self.answer(example, &target) {
                Some(found) if found.id == recipe.id => {}
                Some(found) => {
                    return Err(format!(
                        "the example “{example}” gets `{}` instead",
                        found.id
                    ));
                }
                None => return Err(format!("the example “{example}” gets no answer")),
            }
        }
        Ok(())
    }

    /// Every recipe, the built-in ones first.
    pub fn list(&self) -> impl Iterator<Item = Summary<'_>> {
        self.recipes.iter().map(|recipe| Summary {
            id: &recipe.id,
            title: &recipe.title,
            acts: recipe.acts,
            examples: recipe.examples.as_slice(),
            platforms: PLATFORMS.map(|platform| !recipe.forms(platform).is_empty()),
        })
    }

    /// The command for `request`, if one recipe accounts for all of it.
    pub fn answer(&self, request: &str, target: &Target) -> Option<Match> {
        let request = Request::parse(request, &self.lexicon)?;
        let subject = target
            .previous
            .and_then(|previous| previous.subject.as_deref());
        let attempt = |request: &_| {
            let resolved = subject.and_then(|subject| follow_up::resolve(request, subject));
            match resolved.map(|resolved| self.choose(&resolved, &self.recipes, target)) {
                Some(Outcome::NotUnderstood) | None => self.choose(request, &self.recipes, target),
                Some(outcome) => outcome,
            }
        };
        let with_or_without_remarks = |request: &_| match attempt(request) {
            Outcome::NotUnderstood => aside::without_remarks(request)
                .map_or(Outcome::NotUnderstood, |task| attempt(&task)),
            outcome => outcome,
        };
        let outcome = match with_or_without_remarks(&request) {
            Outcome::NotUnderstood => with_or_without_remarks(&request.corrected()?),
            outcome => outcome,
        };
        match outcome {
            Outcome::Answered(found) => Some(found),
            Outcome::Declined | Outcome::NotUnderstood => None,
        }
    }

    fn choose<'a>(
        &'a self,
        request: &Request<'a>,
        recipes: &'a [Recipe],
        target: &Target,
    ) -> Outcome {
        let matcher = Matcher::new(request, target.platform);
        let mut found = Vec::new();
        for (index, recipe) in recipes.iter().enumerate() {
            let Some(readings) = matcher.readings(recipe) else {
                return Outcome::Declined;
            };
            for reading in readings {
                if let Some(selection) = selection(recipe, &reading) {
                    let plain = !recipe.acts && selection.as_ref().is_some_and(Selection::is_plain);
                    found.push((
                        (
                            reading.cost + if plain { PLAIN_SELECTION_COST } else { 0 },
                            index < self.first_added,
                            Reverse(reading.demanded),
                        ),
                        recipe,
                        reading,
                        selection,
                    ));
                }
            }
        }
        let Some(best) = found.iter().map(|(rank, ..)| *rank).min() else {
            return Outcome::NotUnderstood;
        };
        found.retain(|(rank, ..)| *rank == best);
        let mut answers = found.iter().map(|(_, recipe, reading, selection)| {
            write(request, recipe, reading, selection.as_ref(), target)
        });
        let Some(first) = answers.next().flatten() else {
            return Outcome::Declined;
        };
        if answers.all(|other| other.is_some_and(|other| other.command == first.command)) {
            Outcome::Answered(first)
        } else {
            Outcome::Declined
        }
    }

    /// Up to `limit` examples that resemble `request`, closest first.
    pub fn nearest(&self, request: &str, target: &Target, limit: usize) -> Vec<Example> {
        self.resembling(request, None, target, limit)
    }

    /// Up to `limit` requests that the user may be in the middle of typing. If the words so far
    /// have an answer, it comes first.
    pub fn suggest(&self, partial: &str, target: &Target, limit: usize) -> Vec<Example> {
        if partial.trim().is_empty() {
            return Vec::new();
        }
        let exact = self.answer(partial, target).map(|found| Example {
            title: found.title,
            request: partial.trim().to_owned(),
            command: found.command,
        });
        let (finished, last) = partial.rsplit_once(' ').unwrap_or(("", partial));
        let last = last.to_lowercase();
        let mut others = if last.is_empty() || exact.is_some() {
            self.resembling(partial, None, target, limit + 1)
        } else {
            self.resembling(finished, Some(&last), target, limit)
        };
        others.retain(|other| {
            exact
                .as_ref()
                .is_none_or(|exact| exact.title != other.title)
        });
        exact.into_iter().chain(others).take(limit).collect()
    }

    fn resembling(
        &self,
        text: &str,
        prefix: Option<&str>,
        target: &Target,
        limit: usize,
    ) -> Vec<Example> {
        // Only the words matter here, so what stops an answer (an open quote, length) is dropped.
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<&str> = words
            .map(|word| word.trim_matches(['"', '\'', '`', '“', '”', '‘', '«']))
            .filter(|word| word.len() < 40)
            .take(22)
            .collect();
        let Some(request) = Request::parse(&words.join(" "), &self.lexicon) else {
            return Vec::new();
        };
        let request = request.corrected().unwrap_or(request);
        let example = |recipe: &Recipe| {
            let examples = recipe.examples.as_slice();
            let text = examples
                .iter()
                .find(|example| nearby::starts_like(example, &request, prefix))
                .or(examples.first())?;
            let parsed = Request::parse(text, &self.lexicon)?;
            match self.choose(&parsed, std::slice::from_ref(recipe), target) {
                Outcome::Answered(found) => Some(Example {
                    title: found.title,
                    request: text.clone(),
                    command: found.command,
                }),
                Outcome::Declined | Outcome::NotUnderstood => None,
            }
        };
        nearby::rank(&request, &self.recipes, prefix)
            .into_iter()
            .filter_map(example)
            .take(limit)
            .collect()
    }
}

/// The files of a reading: `Some(None)` if its recipe takes none, `None` if they are unclear.
fn selection(recipe: &Recipe, reading: &Reading) -> Option<Option<Selection>> {
    let form = PLATFORMS
        .iter()
        .find_map(|platform| recipe.forms(*platform).first())?;
    let Some(files) = template::placeholders(form).find(|placeholder| placeholder.name == "files")
    else {
        return Some(None);
    };
    let mut selection = Selection::new(&reading.filters, recipe.acts, files.modifier)?;
    if let Some(destination) = reading.values.iter().find(|value| value.name == "dest") {
        selection.avoid(&destination.texts[0]);
    }
    Some(Some(selection))
}

fn write<'a>(
    request: &Request<'a>,
    recipe: &Recipe,
    reading: &Reading<'a>,
    selection: Option<&Selection>,
    target: &Target,
) -> Option<Match> {
    let forms = recipe.forms(target.platform);
    let installed = || {
        forms
            .iter()
            .find(|form| forms.len() > 1 && (target.has_program)(template::program(form)))
    };
    let form = reading
        .form
        .and_then(|index| forms.get(index))
        .or_else(installed)
        .or(forms.first())?;
    let values = numbers::settle(request, &reading.values)?;
    let filling = Filling {
        recipe,
        values: &values,
        selection,
        platform: target.platform,
    };
    Some(Match {
        id: recipe.id.clone(),
        title: recipe.title.clone(),
        command: filling.command(form)?,
        explanation: filling.explanation(),
        subject: follow_up::subject(request, recipe, reading, selection),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builtin_recipes_pass_the_checks_for_added_ones() {
        let recipes = Recipes::builtin();
        check::classes(&recipes.lexicon).unwrap();
        let faults: Vec<String> = (recipes.recipes.iter())
            .filter_map(|recipe| {
                Some(format!(
                    "{}: {}",
                    recipe.id,
                    check::recipe(recipe, &recipes.lexicon).err()?
                ))
            })
            .collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
