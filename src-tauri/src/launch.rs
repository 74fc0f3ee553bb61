//! The app's command line. A second launch hands its wish to the first, and ends.

use std::ffi::OsString;
use std::process::ExitCode;

use tauri::AppHandle;

use crate::windows;

const USAGE: &str = "\
Usage: belay-desktop [--popup | --background | --version]

  --popup       Show or hide the popup
  --background  Start in the tray, with no window";

/// What to show on starting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Launch {
    Window,
    Popup,
    Background,
}

/// A command line that is answered without starting.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Early {
    Help,
    Version,
    Unknown(String),
}

impl Launch {
    pub(crate) fn from_arguments(
        arguments: impl Iterator<Item = impl Into<OsString>>,
    ) -> Result<Self, Early> {
        let mut launch = Self::Window;
        for argument in arguments {
            launch = match &*argument.into().to_string_lossy() {
                "--popup" => Self::Popup,
                "--background" => Self::Background,
                "--help" | "-h" => return Err(Early::Help),
                "--version" | "-V" => return Err(Early::Version),
                other => return Err(Early::Unknown(belay::visible(other))),
            };
        }
        Ok(launch)
    }

    /// Does the same for an app that is already running.
    pub(crate) fn repeat(self, app: &AppHandle) {
        match self {
            Self::Window => windows::show_main(app),
            Self::Popup => windows::popup::toggle(app),
            Self::Background => {}
        }
    }
}

impl Early {
    pub(crate) fn report(self) -> ExitCode {
        match self {
            Self::Help => println!("{USAGE}"),
            Self::Version => println!("belay-desktop {}", env!("CARGO_PKG_VERSION")),
            Self::Unknown(argument) => {
                eprintln!("belay-desktop: unknown argument `{argument}`\n\n{USAGE}");
                return ExitCode::from(2);
            }
        }
        ExitCode::SUCCESS
    }
}
