//! Plans, approves, confines, runs and undoes commands.
