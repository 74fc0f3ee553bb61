//! Speaks to model providers and the local worker.
