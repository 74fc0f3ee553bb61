//! Reads what bash prints for `declare -p` and `alias -p`, as data. None of it is ever evaluated.

/// One `declare` or `alias` line.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Declaration {
    /// The option letters, such as `x` for an exported variable.
    pub(super) flags: String,
    pub(super) name: Vec<u8>,
    pub(super) value: Declared,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Declared {
    Unset,
    Text(Vec<u8>),
    /// The subscripts and values of an array.
    Elements(Vec<(Vec<u8>, Vec<u8>)>),
}

/// `None` if any of `text` is not as bash prints it.
pub(super) fn read(text: &[u8]) -> Option<Vec<Declaration>> {
    let mut reader = Reader { rest: text };
    let mut declarations = Vec::new();
    while !reader.rest.is_empty() {
        declarations.push(reader.declaration()?);
    }
    Some(declarations)
}

struct Reader<'a> {
    rest: &'a [u8],
}

impl Reader<'_> {
    fn declaration(&mut self) -> Option<Declaration> {
        let flags = if self.skip(b"declare -") {
            let flags = String::from_utf8(self.word(b" ")?).ok()?;
            self.skip(b" ").then_some(flags)?
        } else {
            (self.skip(b"alias -- ") || self.skip(b"alias ")).then(String::new)?
        };
        let name = self.word(b"=\n")?;
        let value = if !self.skip(b"=") {
            Declared::Unset
        } else if self.rest.starts_with(b"(") {
            self.elements()?
        } else if flags.contains(['a', 'A']) {
            // Bash 3 puts the whole list in quotes.
            let rest = &self.word(b"\n")?;
            Reader { rest }.elements()?
        } else {
            Declared::Text(self.word(b"\n")?)
        };
        self.skip(b"\n")
            .then_some(Declaration { flags, name, value })
    }

    fn elements(&mut self) -> Option<Declared> {
        self.skip(b"(").then_some(())?;
        let mut elements = Vec::new();
        while self.skip(b"[") {
            let subscript = self.word(b"]")?;
            self.skip(b"]=").then_some(())?;
            elements.push((subscript, self.word(b" )")?));
            self.skip(b" ");
        }
        self.skip(b")").then_some(Declared::Elements(elements))
    }

    /// Unquotes up to the first of `ends` that stands outside quotes.
    fn word(&mut self, ends: &[u8]) -> Option<Vec<u8>> {
        let mut word = Vec::new();
        while self.rest.first().is_some_and(|byte| !ends.contains(byte)) {
            if self.skip(b"$'") {
                self.quoted(b'\'', &mut word, Self::c_escape)?;
            } else if self.skip(b"'") {
                self.quoted(b'\'', &mut word, |_| Some(b'\\'))?;
            } else if self.skip(b"\"") {
                self.quoted(b'"', &mut word, Self::next)?;
            } else {
                self.skip(b"\\");
                word.push(self.next()?);
            }
        }
        Some(word)
    }

    fn quoted(
        &mut self,
        end: u8,
        word: &mut Vec<u8>,
        after_backslash: fn(&mut Self) -> Option<u8>,
    ) -> Option<()> {
        loop {
            match self.next()? {
                byte if byte == end => return Some(()),
                b'\\' => word.push(after_backslash(self)?),
                byte => word.push(byte),
            }
        }
    }

    fn c_escape(&mut self) -> Option<u8> {
        Some(match self.next()? {
            b'a' => 0x07,
            b'b' => 0x08,
            b'e' | b'E' => 0x1b,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 0x0b,
            first @ b'0'..=b'3' => {
                let digits = [first, self.next()?, self.next()?];
                u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
            }
            other => other,
        })
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, prefix: &[u8]) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(line: &str) -> Declared {
        read(line.as_bytes()).unwrap().remove(0).value
    }

    #[test]
    fn reads_the_forms_of_bash_3() {
        let pairs = vec![(b"0".into(), b"it's".into()), (b"1".into(), b"$b".into())];
        assert_eq!(
            value("declare -a x='([0]=\"it'\\''s\" [1]=\"\\$b\")'\n"),
            Declared::Elements(pairs)
        );
        assert_eq!(
            value("declare -x x=\"a\nb\"\n"),
            Declared::Text(b"a\nb".into())
        );
    }

    #[test]
    fn refuses_what_bash_would_not_print() {
        for text in [
            "declare -x a=\"open\n",
            "echo hello\n",
            "declare -a a=(b)\n",
        ] {
            assert_eq!(read(text.as_bytes()), None, "{text}");
        }
    }
}
