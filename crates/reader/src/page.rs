//! A text as one family sees it, and what has been read from it so far.

use std::collections::BTreeMap;
use std::ops::Range;

use polya_base::Number;

use crate::family::{Family, Role, Scope, Statement};
use crate::matcher::{Event, Matcher};
use crate::pattern::WordId;
use crate::text::{Text, Token};
use crate::units::Unit;

/// The most steps of matching for one family; a long ordinary problem takes a tenth of this.
const FUEL: usize = 5_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Whole(i64),
    Quantity(Number, Option<&'static Unit>),
    Unit(&'static Unit),
    Text(String),
    List(Vec<Value>),
}

/// Something that the text says.
#[derive(Clone, Debug)]
pub struct Fact {
    pub name: String,
    pub fields: BTreeMap<String, Value>,
    /// The tokens that say it.
    pub span: Range<usize>,
    pub sentence: usize,
}

/// A mention of an object that the text has introduced.
#[derive(Clone)]
pub struct Mention {
    pub kind: String,
    pub name: String,
    pub length: usize,
}

/// One token's standing.
pub struct Mark {
    /// The vocabulary's words that it may be a form of.
    pub lemmas: Vec<WordId>,
    pub exact: Option<WordId>,
    pub role: Role,
    pub explained: bool,
    /// Whether it is part of one of the family's statements.
    pub anchor: bool,
    /// The mention that starts here.
    pub mention: Option<Mention>,
}

pub struct Page<'a> {
    pub family: &'a Family,
    pub text: &'a Text,
    pub marks: Vec<Mark>,
    /// In order of finding.
    pub facts: Vec<Fact>,
    /// Each object's kind and name, in order of finding.
    pub names: Vec<(String, String)>,
}

impl<'a> Page<'a> {
    pub fn new(family: &'a Family, text: &'a Text) -> Page<'a> {
        let marks = text.tokens.iter().map(|token| mark(family, token)).collect();
        Page { family, text, marks, facts: Vec::new(), names: Vec::new() }
    }

    /// Finds the family's statements, in the order of its data. `None` if that took too long.
    pub fn read(&mut self) -> Option<()> {
        let mut fuel = FUEL;
        for statement in &self.family.statements {
            let sentences = self.sentences_in(&statement.scope);
            let mut at = 0;
            while at < self.marks.len() {
                if !sentences[self.text.tokens[at].sentence] {
                    at += 1;
                    continue;
                }
                let found = Matcher::find(self, &statement.pattern, at, &mut fuel);
                if fuel == 0 {
                    return None;
                }
                // Context may serve twice, so try the same place until nothing new is explained.
                if !found.is_some_and(|events| self.record(statement, events, at)) {
                    at += 1;
                }
            }
        }
        Some(())
    }

    fn sentences_in(&self, scope: &Scope) -> Vec<bool> {
        let mut sentences = vec![false; self.text.sentences.len()];
        match scope {
            Scope::Anywhere | Scope::Learn => sentences.fill(true),
            Scope::Given(names) => {
                sentences.fill(self.facts.iter().any(|fact| names.contains(&fact.name)));
            }
            Scope::Lacking(names) => {
                sentences.fill(!self.facts.iter().any(|fact| names.contains(&fact.name)));
            }
            Scope::With(names) => {
                for fact in self.facts.iter().filter(|fact| names.contains(&fact.name)) {
                    sentences[fact.sentence] = true;
                }
            }
        }
        sentences
    }

    /// Takes in a match, and says whether it explained a token that needed it.
    fn record(&mut self, statement: &Statement, events: Vec<Event<'_>>, start: usize) -> bool {
        let mut news = false;
        let mut explained = Vec::new();
        let facts = self.facts.len();
        let mut outer = BTreeMap::new();
        let mut open: Vec<Fact> = Vec::new();
        let learning = matches!(statement.scope, Scope::Learn);
        let mut sentence = self.text.tokens[start].sentence;
        for event in events {
            match event {
                Event::Explain(at) if !learning => {
                    let mark = &mut self.marks[at];
                    news |= !mark.explained && !mark.role.is_free();
                    mark.explained = true;
                    sentence = self.text.tokens[at].sentence;
                    explained.push(at);
                }
                Event::Explain(_) | Event::Value(_) | Event::Constant(_) => {}
                Event::Open(name, at) => {
                    let fields = open.last().map_or(&outer, |fact| &fact.fields).clone();
                    open.push(Fact { name: name.to_owned(), fields, span: at..at, sentence });
                }
                Event::Close(end) => {
                    let Some(mut fact) = open.pop() else { continue };
                    fact.span.end = end;
                    fact.sentence = sentence;
                    // A match that starts on glue is found again from the word after it.
                    let same = |old: &Fact| {
                        (old.span.end, &old.name, &old.fields) == (end, &fact.name, &fact.fields)
                    };
                    if !self.facts.iter().any(same) {
                        self.facts.push(fact);
                    }
                }
                Event::Field { name, list, value, span } => {
                    // A number or an item of a list is used up even if it is a free word.
                    for at in span.filter(|&at| list || self.text.tokens[at].number.is_some()) {
                        let mark = &mut self.marks[at];
                        if mark.explained && mark.role != Role::Glue {
                            mark.role = Role::Strict;
                        }
                    }
                    if let (Value::Text(text), true) =
                        (&value, self.family.kinds.iter().any(|kind| kind == name))
                    {
                        self.learn(name, text);
                    }
                    let fields = open.last_mut().map_or(&mut outer, |fact| &mut fact.fields);
                    match fields.get_mut(name) {
                        Some(Value::List(values)) if list => values.push(value),
                        _ => {
                            let value = if list { Value::List(vec![value]) } else { value };
                            fields.insert(name.to_owned(), value);
                        }
                    }
                }
            }
        }
        // One free word shows that a clause mentions the problem, not that it was understood.
        let states = statement.own || self.facts.len() > facts;
        let licence = matches!(statement.scope, Scope::With(_)) && self.facts.len() == facts;
        if states && ((news && !licence) || explained.len() > 1) {
            explained.into_iter().for_each(|at| self.marks[at].anchor = true);
        }
        news
    }

    /// Makes every mention of a new object need explaining: a rule about it is a special rule.
    fn learn(&mut self, kind: &str, name: &str) {
        if self.names.iter().any(|(_, known)| known.eq_ignore_ascii_case(name)) {
            return;
        }
        self.names.push((kind.to_owned(), name.to_owned()));
        let words: Vec<String> = name.split(' ').map(str::to_lowercase).collect();
        // `chicken feed` is later called `the feed`, but `New York` is not `York`.
        let parts = words.chunks(1).filter(|_| name.starts_with(char::is_lowercase));
        for words in std::iter::once(&words[..]).chain(parts) {
            let length = words.len();
            for (at, tokens) in self.text.tokens.windows(length).enumerate() {
                let same = |(token, word): (&Token, &String)| match word.len() {
                    1 => token.raw == name && !token.is("a i") || length > 1 && token.word == *word,
                    _ => token.number.is_none() && singular(&token.word) == singular(word),
                };
                let longer = self.marks[at].mention.as_ref().is_none_or(|old| old.length < length);
                if longer && tokens.iter().zip(words).all(same) {
                    let (kind, name) = (kind.to_owned(), name.to_owned());
                    self.marks[at].mention = Some(Mention { kind, name, length });
                    self.marks[at..at + length].iter_mut().for_each(|m| m.role = Role::Strict);
                }
            }
        }
    }

    pub fn matters(&self, unit: &Unit) -> bool {
        self.family.matters.iter().any(|dimension| dimension == unit.dimension)
    }
}

/// The part of a noun that its singular and plural share.
fn singular(noun: &str) -> &str {
    let stem = ["ies", "es", "s", "y", "e"].iter().find_map(|end| noun.strip_suffix(end));
    stem.filter(|stem| stem.len() > 3 || noun.ends_with("xes"))
        .or_else(|| noun.strip_suffix('s').filter(|stem| stem.len() > 2))
        .unwrap_or(noun)
}

fn mark(family: &Family, token: &Token) -> Mark {
    let id = |word: &String| family.symbols.words.get(word).copied();
    let lemmas: Vec<WordId> = token.lemmas().iter().filter_map(id).collect();
    let matters = |unit: &Unit| family.matters.iter().any(|one| one == unit.dimension);
    let role = match token.unit {
        Some(unit) if matters(unit) => Role::Strict,
        Some(_) => Role::Loaded,
        None if token.word == "\n" => Role::Plain,
        None if (token.number.is_some() || token.is_digits()) && token.word != "one" => {
            Role::Loaded
        }
        None => match family.role(&lemmas) {
            Some(role) => role,
            None if Unit::named(&token.word).is_some_and(matters) && token.word.len() > 1 => {
                Role::Strict
            }
            None if token.word.is_ascii() && !token.is_word() => Role::Loaded,
            None => Role::Unknown,
        },
    };
    Mark { lemmas, exact: id(&token.word), role, explained: false, anchor: false, mention: None }
}
