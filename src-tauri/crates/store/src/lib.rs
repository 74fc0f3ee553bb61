//! Belay's folders, settings, database and keychain.
