//! Plain words to a shell command that you can see through, approve and undo.
