//! Why a recipe file was refused.

/// A recipe file that cannot be used. Nothing of such a file is loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// The file is not TOML of the expected shape.
    #[error("{file} is not a valid recipe file: {message}")]
    Syntax {
        /// The name given for the file.
        file: String,
        /// The parser's account, with the line.
        message: String,
    },
    /// One recipe in the file makes no sense.
    #[error("{file}: recipe `{recipe}`: {message}")]
    Invalid {
        /// The name given for the file.
        file: String,
        /// The recipe's id.
        recipe: String,
        /// What is wrong with it.
        message: String,
    },
}

impl RecipeError {
    /// A stable name for the kind of fault.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Syntax { .. } => "recipe_syntax",
            Self::Invalid { .. } => "recipe_invalid",
        }
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        let (Self::Syntax { file, .. } | Self::Invalid { file, .. }) = self;
        Some(format!(
            "Correct {file} or move it out of the recipes folder; docs/recipes.md describes the format."
        ))
    }
}
