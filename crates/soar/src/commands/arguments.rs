//! The words of one command, read from the left.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use crate::syntax::{Fault, Word};

pub struct Arguments<'a> {
    words: VecDeque<Word<'a>>,
    /// Of the word read last.
    last: Range<usize>,
}

impl<'a> Arguments<'a> {
    pub fn new(words: Vec<Word<'a>>) -> Self {
        Self { last: words.first().map_or(0..0, |word| word.range.clone()), words: words.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn peek(&self) -> Option<&str> {
        self.words.front().map(|word| &*word.text)
    }

    /// Those that are left.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &*word.text)
    }

    /// Of the word read last.
    pub fn place(&self) -> Range<usize> {
        self.last.clone()
    }

    /// The words between `(` and `)`.
    pub fn parenthesised(&mut self) -> Result<Vec<String>, Fault> {
        let first = self.word("a pattern in parentheses")?.text;
        let inside = first.strip_prefix('(').ok_or_else(|| self.fault("expected `(`"))?;
        let mut words: Vec<String> = match inside.contains('|') {
            true => vec![inside.into()],
            // The whole pattern may be in one pair of quotes or braces.
            false => inside.split(' ').map(String::from).collect(),
        };
        while words.last_mut().is_none_or(|last| !last.ends_with(')')) {
            words.push(self.word("`)`")?.text.into_owned());
        }
        words.last_mut().and_then(String::pop);
        words.retain(|word| !word.is_empty());
        Ok(words)
    }

    pub fn replace_next<'b>(&mut self, words: impl DoubleEndedIterator<Item = &'b str>) {
        let Some(Word { range, .. }) = self.words.pop_front() else { return };
        words.rev().for_each(|text| {
            self.words.push_front(Word { text: text.to_owned().into(), range: range.clone() })
        });
    }

    /// A fault at the word read last.
    pub fn fault(&self, message: impl Display) -> Fault {
        Fault::new(self.last.clone(), message.to_string())
    }

    pub fn word(&mut self, wanted: &str) -> Result<Word<'a>, Fault> {
        let word = self
            .words
            .pop_front()
            .ok_or_else(|| self.fault(format!("expected {wanted} after this")))?;
        self.last = word.range.clone();
        Ok(word)
    }

    pub fn rest(&mut self) -> Vec<String> {
        self.words.drain(..).map(|word| word.text.into_owned()).collect()
    }

    pub fn accept(&mut self, spellings: &[&str]) -> bool {
        self.peek().is_some_and(|next| spellings.contains(&next)) && self.word("").is_ok()
    }

    /// The next word without its dashes, if it is an option.
    pub fn option(&mut self) -> Option<String> {
        let name = self.peek()?.strip_prefix('-')?.trim_start_matches('-').to_owned();
        name.starts_with(char::is_alphabetic).then(|| self.word("").ok()).map(|_| name)
    }

    /// The letter of the next word, if that is an option. `options` is like `"a all, d depth"`. A long
    /// name may be cut short, and letters may run together, as in `-fc` and `-d2`.
    pub fn flag(&mut self, options: &str) -> Result<Option<char>, Fault> {
        let is_option = |word: &&str| {
            word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphanumeric)
        };
        let Some(word) = self.peek().filter(is_option).map(str::to_owned) else { return Ok(None) };
        let mut named: Vec<(&str, char)> =
            options.split(", ").map(|option| (&option[2..], option.as_bytes()[0].into())).collect();
        named.sort_unstable();
        let mut letters = word[1..].chars();
        let letter = letters.next().filter(|&letter| named.iter().any(|(_, own)| *own == letter));
        if letter.is_none() || named.iter().any(|(name, _)| *name == &word[1..]) {
            return self.choice("an option", &named).map(Some);
        }
        let range = self.word("")?.range;
        let rest = letters.as_str();
        if !rest.is_empty() {
            let dash = if rest.starts_with(char::is_alphabetic) { "-" } else { "" };
            self.words.push_front(Word { text: format!("{dash}{rest}").into(), range });
        }
        Ok(letter)
    }

    /// One of `choices`, by its name or any start of it that no other has. Dashes before it are optional.
    pub fn choice<T: Copy>(&mut self, wanted: &str, choices: &[(&str, T)]) -> Result<T, Fault> {
        self.position(wanted, choices).map(|index| choices[index].1)
    }

    /// The index of the [`choice`](Self::choice).
    pub fn position<T>(&mut self, wanted: &str, choices: &[(&str, T)]) -> Result<usize, Fault> {
        let word = self.word(wanted)?;
        let given = word.text.trim_start_matches('-');
        let starts = || (0..choices.len()).filter(|&index| choices[index].0.starts_with(given));
        let only = starts()
            .next()
            .filter(|&first| starts().all(|other| choices[other].0 == choices[first].0));
        if let Some(index) = starts().find(|&index| choices[index].0 == given).or(only) {
            return Ok(index);
        }
        let names = || choices.iter().map(|(name, _)| *name).filter(|name| name.len() > 1);
        let hint = match polya_base::closest(given, names()) {
            _ if !given.is_empty() && starts().next().is_some() => {
                format!(
                    "it is the start of {}",
                    polya_base::join_and(starts().map(|index| choices[index].0))
                )
            }
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("polya knows {}", polya_base::join_and(names())),
        };
        let found: String = word.text.chars().take(40).collect();
        Err(self
            .fault(format!("expected {wanted}, found `{}`: {hint}", polya_base::printable(&found))))
    }

    pub fn number<T: FromStr>(&mut self, wanted: &str) -> Result<T, Fault> {
        let word = self.word(wanted)?;
        word.text.parse().map_err(|_| self.fault(format!("expected a number for {wanted}")))
    }

    pub fn positive<T: FromStr + Default + PartialOrd>(&mut self) -> Result<T, Fault> {
        Some(self.number("this setting")?)
            .filter(|number| *number > T::default())
            .ok_or_else(|| self.fault("this must be above 0"))
    }

    pub fn fraction(&mut self) -> Result<f64, Fault> {
        Some(self.number("this setting")?)
            .filter(|number| (0.0..=1.0).contains(number))
            .ok_or_else(|| self.fault("this must be from 0 to 1"))
    }

    pub fn switch(&mut self) -> Result<bool, Fault> {
        let spellings = [
            ("on", true),
            ("enable", true),
            ("e", true),
            ("off", false),
            ("disable", false),
            ("d", false),
        ];
        self.choice("on or off", &spellings)
    }
}
