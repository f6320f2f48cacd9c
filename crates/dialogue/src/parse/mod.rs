//! The grammar. Each rule gives every way to read the words from some place on, and what that costs:
//! a less usual reading is tried only if the usual ones make no sense.

mod command;
pub mod exception;
mod noun_phrase;
mod predicate;
mod question;
mod scope;
mod time;
mod verb_phrase;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use polya_base::Number;
use polya_model::{Model, WordKind};
use rustc_hash::FxHashMap;

use crate::clock::Moment;
use crate::english::{self, Form};
use crate::lexicon::{Entry, Lexicon, Part};
use crate::syntax::{Np, Phrase, Reference, Sentence};

pub const MOST_WORDS: usize = 80;
/// The noun phrases that one sentence may give rise to.
const MOST_PHRASES: usize = 20_000;

pub enum Failure {
    /// The position of the first word that fits no reading.
    Lost(usize),
    Tangled,
}

/// A place in one reading of the sentence.
#[derive(Clone, Copy, Default)]
struct At {
    position: usize,
    cost: u16,
    /// Whether a noun phrase is yet to be left out.
    gap: bool,
}

type Many<T> = Vec<(T, At)>;

struct Parser<'a> {
    model: &'a Model,
    lexicon: &'a Lexicon,
    tokens: &'a [String],
    /// For each position, the entries that start there, with their form and end. Of an action, only
    /// the verb is matched.
    chart: Vec<Vec<(&'a Entry, Form, usize)>>,
    noun_phrases: RefCell<FxHashMap<usize, Many<Np>>>,
    furthest: Cell<usize>,
    phrases_made: Cell<usize>,
}

/// Every reading, the cheapest first.
pub fn sentence(
    model: &Model,
    lexicon: &Lexicon,
    tokens: &[String],
) -> Result<Vec<(Sentence, u16)>, Failure> {
    let parser = Parser::new(model, lexicon, tokens);
    let mut all = Vec::new();
    let opened = parser.word(At::default(), "and then|and|now|then|ok|okay|so|but");
    for start in [At::default()].into_iter().chain(opened) {
        all.extend(parser.sentence(start));
    }
    all.retain(|(_, at)| at.position == tokens.len() && !at.gap);
    all.sort_by_key(|reading| reading.1.cost);
    if parser.phrases_made.get() > MOST_PHRASES {
        Err(Failure::Tangled)
    } else if all.is_empty() {
        Err(Failure::Lost(parser.furthest.get()))
    } else {
        Ok(all.into_iter().map(|(sentence, at)| (sentence, at.cost)).collect())
    }
}

/// The readings of a noun phrase alone, as in the answer to "which one?".
pub fn noun_phrase(model: &Model, lexicon: &Lexicon, tokens: &[String]) -> Vec<Np> {
    let parser = Parser::new(model, lexicon, tokens);
    let mut all = parser.noun_phrase(parser.skip(At::default(), "i mean"));
    all.retain(|(_, at)| at.position == tokens.len());
    all.sort_by_key(|reading| reading.1.cost);
    all.into_iter().map(|reading| reading.0).collect()
}

pub fn moment(model: &Model, lexicon: &Lexicon, tokens: &[String]) -> Option<Moment> {
    let all = Parser::new(model, lexicon, tokens).date(At::default());
    all.into_iter().find(|(_, at)| at.position == tokens.len()).map(|found| found.0)
}

impl At {
    fn costing(self, more: u16) -> At {
        At { cost: self.cost.saturating_add(more), ..self }
    }

    fn with_gap(self, gap: bool) -> At {
        At { gap, ..self }
    }
}

fn matches<'a>(entry: &'a Entry, tokens: &[String], start: usize) -> Vec<(&'a Entry, Form, usize)> {
    let length = if entry.kind == WordKind::Action { 1 } else { entry.parts.len() };
    let (mut at, mut head) = (start, None);
    for (index, part) in entry.parts[..length].iter().enumerate() {
        at += usize::from(index > 0 && tokens.get(at).is_some_and(|token| token == "the"));
        match (tokens.get(at), part) {
            (Some(token), _) if index == entry.head => head = Some(token),
            (Some(token), Part::Word(word)) if token == word => {}
            _ => return Vec::new(),
        }
        at += 1;
    }
    let forms = entry.forms.iter().filter(|form| Some(&form.0) == head);
    forms.map(|form| (entry, form.1, at)).collect()
}

impl<'a> Parser<'a> {
    fn new(model: &'a Model, lexicon: &'a Lexicon, tokens: &'a [String]) -> Self {
        let column =
            |at| lexicon.entries.iter().flat_map(|entry| matches(entry, tokens, at)).collect();
        let (noun_phrases, furthest, phrases_made) = Default::default();
        let chart = (0..=tokens.len()).map(column).collect();
        Parser { model, lexicon, tokens, chart, noun_phrases, furthest, phrases_made }
    }

    fn reach(&self, at: At, position: usize) -> At {
        self.furthest.set(self.furthest.get().max(position));
        At { position, ..at }
    }

    fn token(&self, at: At) -> &'a str {
        self.tokens.get(at.position).map_or("", String::as_str)
    }

    fn next(&self, at: At) -> At {
        self.reach(at, at.position + 1)
    }

    /// The first of some function words or runs of them, written as `at least|no fewer than`.
    fn word(&self, at: At, choices: &str) -> Option<At> {
        let rest = self.tokens.get(at.position..)?;
        let is_next = |choice: &&str| {
            choice.split(' ').enumerate().all(|(by, word)| rest.get(by).is_some_and(|t| t == word))
        };
        let choice = choices.split('|').find(is_next)?;
        debug_assert!(choice.split(' ').all(english::is_function_word), "{choice} is not listed");
        Some(self.reach(at, at.position + choice.split(' ').count()))
    }

    fn skip(&self, at: At, choices: &str) -> At {
        self.word(at, choices).unwrap_or(at)
    }

    /// The meanings of all the rows that come next.
    fn table<T: Clone>(&self, at: At, rows: &[(&str, T)]) -> Many<T> {
        rows.iter()
            .filter_map(|(words, meaning)| Some((meaning.clone(), self.word(at, words)?)))
            .collect()
    }

    fn entries(&self, at: At, kind: WordKind) -> Vec<(&'a Entry, Form, At)> {
        let own = self.chart[at.position].iter().filter(|each| each.0.kind == kind);
        own.map(|&(entry, form, end)| (entry, form, self.reach(at, end).costing(entry.cost)))
            .collect()
    }

    fn number(&self, at: At) -> Option<(Number, At)> {
        let token = self.token(at);
        if let Some(first) = english::numeral(token) {
            let next = self.next(at);
            return Some(match english::numeral(self.token(next)) {
                Some(100) => (Number::from(first * 100), self.next(next)),
                Some(units @ 1..=9) if first >= 20 => {
                    (Number::from(first + units), self.next(next))
                }
                _ => (Number::from(first), next),
            });
        }
        let (above, below) = token.split_once('/').unwrap_or((token, "1"));
        let is_digits = above.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let number =
            Number::parse(above).filter(|_| is_digits)?.checked_div(Number::parse(below)?)?;
        Some((number, self.next(at)))
    }

    fn whole_number(&self, at: At) -> Option<(usize, At)> {
        let (number, at) = self.number(at)?;
        Some((number.to_integer()?.try_into().ok()?, at))
    }

    fn text(&self, from: At, to: At) -> String {
        self.tokens[from.position..to.position].join(" ").replace(" 's", "'s").replace(" ,", "")
    }

    fn phrase(&self, kind: Reference, from: At, to: At) -> (Np, At) {
        self.phrases_made.set(self.phrases_made.get() + 1);
        let (text, words) = (self.text(from, to), from.position..to.position);
        (Rc::new(Phrase { kind, text, words }), to)
    }

    fn is_spent(&self) -> bool {
        self.phrases_made.get() > MOST_PHRASES
    }
}
