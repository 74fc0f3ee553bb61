//! The phrasebook's public face.

use crate::{Example, Match, RecipeError, Target};

/// The built-in recipes, and any that the user added. `Send + Sync`.
#[derive(Debug, Clone)]
pub struct Recipes {}

impl Recipes {
    /// The recipes that ship with Belay.
    pub fn builtin() -> Self {
        Self {}
    }

    /// Adds the recipes of a user's file. On an error nothing is added.
    pub fn add_file(&mut self, name: &str, _toml: &str) -> Result<(), RecipeError> {
        Err(RecipeError::Syntax {
            file: name.to_owned(),
            message: "recipe files cannot be read yet".to_owned(),
        })
    }

    /// The command for `request`, if one recipe accounts for all of it.
    pub fn answer(&self, _request: &str, _target: &Target) -> Option<Match> {
        None
    }

    /// Up to `limit` examples that resemble `request`, closest first.
    pub fn nearest(&self, _request: &str, _target: &Target, _limit: usize) -> Vec<Example> {
        Vec::new()
    }

    /// Up to `limit` requests that the user may be in the middle of typing.
    pub fn suggest(&self, _partial: &str, _target: &Target, _limit: usize) -> Vec<Example> {
        Vec::new()
    }
}
