//! Turns everyday requests into commands without a model.
