//! The notation of a recipe's `say` lines: a set of terms that may come in any order.

/// One term, such as `@delete`, `all|every?` or `@to:<dest:folder>!`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term<'a> {
    pub(crate) body: Body<'a>,
    pub(crate) optional: bool,
    /// Whether it must come after the term before it.
    pub(crate) follows: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Body<'a> {
    Words(&'a str),
    Slot(Slot<'a>),
    /// Any number of file filters.
    Files,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub(crate) name: &'a str,
    pub(crate) type_name: &'a str,
    /// Words of which one must come just before the value.
    pub(crate) marker: Option<&'a str>,
    /// Whether any free word will do.
    pub(crate) loose: bool,
    pub(crate) many: bool,
}

impl<'a> Slot<'a> {
    /// A slot that is named after its type.
    pub(crate) fn named(name: &'a str) -> Self {
        Self {
            name,
            type_name: name,
            marker: None,
            loose: false,
            many: false,
        }
    }
}

pub(crate) fn terms(phrase: &str) -> impl Iterator<Item = Term<'_>> {
    let mut follows = false;
    phrase.split_ascii_whitespace().filter_map(move |text| {
        if text == ".." {
            follows = true;
            return None;
        }
        Some(Term {
            body: body(text.trim_end_matches('?')),
            optional: text.ends_with('?'),
            follows: std::mem::take(&mut follows),
        })
    })
}

/// The word lists that a request must draw on. Nearly every phrase is ruled out by its first, so
/// this avoids parsing the rest.
pub(crate) fn required_words(phrase: &str) -> impl Iterator<Item = &str> {
    let bytes = phrase.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let (start, mut required) = (at, true);
            while at < bytes.len() && bytes[at] > b' ' {
                required &= !matches!(bytes[at], b'<' | b'?' | b'.');
                at += 1;
            }
            at += 1;
            if required && at - 1 > start {
                return Some(&phrase[start..at - 1]);
            }
        }
        None
    })
}

fn body(text: &str) -> Body<'_> {
    let parts = text
        .split_once('<')
        .and_then(|(marker, rest)| Some((marker, rest.split_once('>')?)));
    match parts {
        None => Body::Words(text),
        Some((_, ("files", _))) => Body::Files,
        Some((marker, (inside, flags))) => {
            let (name, type_name) = inside.split_once(':').unwrap_or((inside, inside));
            Body::Slot(Slot {
                name,
                type_name,
                marker: marker.strip_suffix(':'),
                loose: flags.contains('!'),
                many: flags.contains('*'),
            })
        }
    }
}
