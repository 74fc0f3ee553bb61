//! A scripted provider and real servers for Belay's tests.
