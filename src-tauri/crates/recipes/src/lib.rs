//! Turns everyday requests into commands without a model.
//!
//! A recipe answers only when it accounts for every meaningful word of the request.

mod answer;
mod error;
mod recipes;
mod target;

pub use answer::{Example, Match};
pub use error::RecipeError;
pub use recipes::Recipes;
pub use target::{Platform, Target};
