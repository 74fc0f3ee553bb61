//! The macOS sandbox. Paths reach a profile as parameters, so no name can change its rules.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use super::spec::Spec;

/// By its full path, so that `PATH` has no say in it.
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const READ_ONLY: &str = include_str!("read-only.sb");
const ROOT: &str = include_str!("root.sb");

/// Inside another sandbox it is present but refuses to work, and then the shell does not start.
#[cfg(target_os = "macos")]
pub(super) fn availability() -> Result<(), String> {
    let found = std::path::Path::new(SANDBOX_EXEC).is_file();
    found
        .then_some(())
        .ok_or_else(|| format!("{SANDBOX_EXEC} is missing"))
}

/// `None` if the spec asks for no sandbox.
pub(super) fn command(spec: &Spec, program: &OsStr) -> Option<Command> {
    let profile = if spec.read_only {
        READ_ONLY
    } else {
        spec.root.as_ref().map(|_| ROOT)?
    };
    let mut command = Command::new(SANDBOX_EXEC);
    command.args(["-p", profile]);
    for (name, path) in [("ROOT=", &spec.root), ("SCRATCH=", &spec.scratch)] {
        if let Some(path) = path {
            command
                .arg("-D")
                .arg(OsString::from_iter([OsStr::new(name), path.as_os_str()]));
        }
    }
    command.arg("--").arg(program);
    Some(command)
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;

    #[test]
    fn paths_are_parameters_and_never_part_of_the_profile() {
        let spec = Spec {
            root: Some(PathBuf::from("/a\") (allow default").into()),
            scratch: Some(PathBuf::from("/s").into()),
            ..Spec::default()
        };
        let command = command(&spec, OsStr::new("zsh")).unwrap();
        let arguments: Vec<&OsStr> = command.get_args().collect();
        assert_eq!(
            arguments,
            [
                "-p",
                ROOT,
                "-D",
                "ROOT=/a\") (allow default",
                "-D",
                "SCRATCH=/s",
                "--",
                "zsh"
            ]
        );
    }

    #[test]
    fn read_only_wins_over_the_root_and_no_wish_means_no_sandbox() {
        let spec = Spec {
            read_only: true,
            root: Some(PathBuf::from("/a").into()),
            ..Spec::default()
        };
        assert_eq!(
            command(&spec, OsStr::new("zsh"))
                .unwrap()
                .get_args()
                .nth(1)
                .unwrap(),
            READ_ONLY
        );
        assert!(command(&Spec::default(), OsStr::new("zsh")).is_none());
    }
}
