//! Writes a value so that the shell hands exactly that text to the program.

use crate::Platform;

/// PowerShell takes the typographic quotes for quotes too.
const POWERSHELL_SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// Escapes text that stands between single quotes.
pub(crate) fn inside_quotes(text: &str, platform: Platform) -> String {
    if platform != Platform::PowerShell {
        return text.replace('\'', r"'\''");
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if POWERSHELL_SINGLE_QUOTES.contains(&character) {
            escaped.push(character);
        }
        escaped.push(character);
    }
    escaped
}

/// Always in single quotes.
pub(crate) fn string(text: &str, platform: Platform) -> String {
    format!("'{}'", inside_quotes(text, platform))
}

/// One argument, in quotes only if it needs them.
pub(crate) fn word(text: &str, platform: Platform) -> String {
    let only = |others: &str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || others.contains(c))
    };
    let bare = if platform == Platform::PowerShell {
        // A bare `1kb`, `007` or `.5` would be read as a number, and passed on as its value.
        let numeric = text
            .trim_start_matches('.')
            .starts_with(|c: char| c.is_ascii_digit());
        let integer = text
            .parse::<u32>()
            .is_ok_and(|number| number.to_string() == text);
        only("_-./\\:") && !text.starts_with('-') && (!numeric || integer)
    } else {
        only("_-./:@+,=%") && !text.starts_with('=')
    };
    if bare && !text.is_empty() {
        text.to_owned()
    } else {
        string(text, platform)
    }
}

/// A path: `~` keeps its meaning, and a leading dash cannot be taken for an option.
pub(crate) fn path(text: &str, platform: Platform) -> String {
    let in_home = ["~", "$HOME"].iter().find_map(|home| {
        text.strip_prefix(home)
            .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
    });
    match (in_home, platform) {
        (Some(""), Platform::PowerShell) => "$HOME".to_owned(),
        (Some(rest), Platform::PowerShell) => {
            format!("\"$HOME{}\"", escape(rest, "`$\"“”„", '`'))
        }
        (Some("" | "/"), Platform::Gnu | Platform::MacOs) => "~".to_owned(),
        (Some(rest), Platform::Gnu | Platform::MacOs) => {
            format!("~/{}", word(&rest[1..], platform))
        }
        // `find` reads `!` and `(` as operators, editors `+` as a command, awk `a=b` as a setting.
        (None, _) if text.starts_with(['-', '+', '!', '(', '@']) || is_assignment(text) => {
            word(&format!("./{text}"), platform)
        }
        (None, _) => word(text, platform),
    }
}

fn is_assignment(text: &str) -> bool {
    text.split_once('=')
        .is_some_and(|(name, _)| !name.contains(['/', '\\', '.']))
}

/// Puts `mark` before each of the `special` characters.
pub(crate) fn escape(text: &str, special: &str, mark: char) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if special.contains(character) {
            escaped.push(mark);
        }
        escaped.push(character);
    }
    escaped
}
