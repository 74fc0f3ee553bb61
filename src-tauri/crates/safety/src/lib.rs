//! Turns a shell command into its effects and a risk level, and redacts secrets.
