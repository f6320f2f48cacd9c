//! Keys, and their removal from text that others wrote.

use std::fmt;

const MASK: &str = "[key]";

/// A key. It has no `Display`, and its `Debug` shows a mask.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// Drops the white space that copying a key tends to bring along.
    pub fn new(key: &str) -> Self {
        Self(key.trim().to_owned())
    }

    /// The key, unless it has characters that no header can carry.
    pub(crate) fn for_header(&self) -> Option<&str> {
        self.0.bytes().all(|byte| (b' '..=b'~').contains(&byte)).then_some(&self.0)
    }

    /// Local servers are given dummies such as `x`, `EMPTY` or `ollama`.
    fn is_dummy(&self) -> bool {
        self.0.len() < 6 || self.0.len() < 12 && self.0.chars().all(char::is_alphabetic)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Every key that a server or program might echo.
#[derive(Clone, Debug)]
pub(crate) struct Redactor(Vec<Secret>);

impl Redactor {
    pub fn new(keys: impl IntoIterator<Item = Secret>) -> Self {
        Self(keys.into_iter().collect())
    }

    /// For prompts and replies, which masking a dummy key would corrupt.
    pub fn content(&self, text: &str) -> String {
        self.mask(text, |key| !key.is_dummy())
    }

    /// For error messages. Shorten the text only afterwards, or half a key could remain.
    pub fn message(&self, text: &str) -> String {
        polya_base::printable(&self.mask(text, |key| key.0.len() > 3).replace('\r', ""))
    }

    /// The start of `text` on one line, for an error message.
    pub fn excerpt(&self, text: &str) -> String {
        let mut line = self.message(text).split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(400) {
            line.replace_range(end.., "...");
        }
        line
    }

    fn mask(&self, text: &str, wanted: impl Fn(&Secret) -> bool) -> String {
        let keys = self.0.iter().filter(|key| wanted(key));
        keys.fold(text.to_owned(), |text, key| text.replace(&key.0, MASK))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dummy_key_does_not_corrupt_a_reply() {
        let redactor = Redactor::new(["empty", "x", "sk-1234"].map(Secret::new));
        assert_eq!(redactor.content("empty box sk-1234"), "empty box [key]");
        assert_eq!(redactor.message("empty box sk-1234"), "[key] box [key]");
    }

    #[test]
    fn shortening_never_leaves_half_a_key() {
        let redactor = Redactor::new([Secret::new("sk-0123456789abcdef")]);
        let excerpt = redactor.excerpt(&format!("{}sk-0123456789abcdef and on", "é".repeat(392)));
        assert!(excerpt.ends_with("[key] an..."), "{excerpt}");
    }
}
