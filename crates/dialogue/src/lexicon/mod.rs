//! The words of one world, and what each means there.
//!
//! A [`Word`] is a meaning, and an [`Entry`] is one way to say it. Meanings become definitions of the
//! Model, so that its interpreter answers questions and its grounder takes goals.

mod declared;
mod derived;

use polya_base::{Budget, index_type};
use polya_model::{
    Def, DefId, Domain, Expr, Interpreter, Measure, Model, ObjectId, OperatorId, Parameter, Stop,
    Value, WordKind,
};
use rustc_hash::FxHashSet;

use crate::english::{self, Form};
use crate::syntax::Np;

pub use declared::frame;

index_type!(WordId);

pub struct Word {
    pub kind: WordKind,
    /// As replies say it. An action has `{0}`, `{1}` and so on for its arguments.
    pub phrase: String,
    /// The first that its arguments fit is meant.
    pub cases: Vec<Case>,
    /// Whether it comes from the file's names, and not from its `words` or the user.
    pub is_derived: bool,
    /// Whether it reads the state.
    pub varies: bool,
    pub measure: Measure,
}

#[derive(Clone)]
pub struct Case {
    pub sorts: Vec<Domain>,
    /// Whether a first argument, which must be the agent, comes before those of `sorts`.
    pub of_agent: bool,
    pub sense: Sense,
}

#[derive(Clone)]
pub enum Sense {
    Def(DefId),
    Step(OperatorId, Vec<Expr>),
    Name(Value),
    Chain(WordId),
    Told,
    /// A noun that the user has defined.
    Defined(Np),
}

#[derive(Clone, PartialEq)]
pub enum Part {
    Word(String),
    Slot(usize),
}

pub struct Entry {
    pub word: WordId,
    /// The word's own, but for a preposition in "put X on Y".
    pub kind: WordKind,
    pub parts: Vec<Part>,
    /// The part that takes endings, and its forms.
    pub head: usize,
    pub forms: Vec<(String, Form)>,
    pub is_opposite: bool,
    /// What a reading pays for using it.
    pub cost: u16,
}

pub struct Lexicon {
    pub words: Vec<Word>,
    pub entries: Vec<Entry>,
    pub agent: Value,
    pub user: Value,
    known: FxHashSet<String>,
}

/// What goes into a word.
pub struct Draft {
    pub kind: WordKind,
    pub phrases: Vec<String>,
    pub opposites: Vec<String>,
    pub case: Case,
    pub varies: bool,
    pub measure: Measure,
    pub is_derived: bool,
}

/// Verbs that make any preposition true, as in "put X on Y".
const PLACING: [&str; 8] = ["put", "place", "move", "set", "take", "bring", "carry", "get"];

impl std::ops::Index<WordId> for Lexicon {
    type Output = Word;

    fn index(&self, id: WordId) -> &Word {
        &self.words[id.index()]
    }
}

impl Word {
    pub fn sense(&self) -> &Sense {
        &self.cases[0].sense
    }

    /// Names it in a saved conversation.
    pub fn key(&self) -> String {
        format!(
            "{} {}{}",
            self.kind.keyword(),
            self.phrase,
            if self.is_derived { " (by name)" } else { "" }
        )
    }
}

impl Draft {
    pub fn new(kind: WordKind, phrase: &str, sorts: Vec<Domain>, sense: Sense) -> Draft {
        let arity = match kind {
            WordKind::Preposition | WordKind::Verb => 2,
            WordKind::Noun | WordKind::Adjective | WordKind::Scale | WordKind::Attribute => 1,
            _ => 0,
        };
        Draft {
            kind,
            phrases: vec![phrase.into()],
            opposites: Vec::new(),
            case: Case { of_agent: sorts.len() + 1 == arity, sorts, sense },
            varies: false,
            measure: Measure::Pure,
            is_derived: false,
        }
    }

    /// A word that means `body`, which becomes a definition of the Model.
    fn defined(
        model: &mut Model,
        kind: WordKind,
        phrase: &str,
        parameters: &[Parameter],
        body: Expr,
    ) -> Draft {
        let (varies, sorts) = (model.state_read(&body).is_some(), sorts(model, parameters));
        Draft {
            varies,
            ..Draft::new(kind, phrase, sorts, Sense::Def(define(model, parameters, body)))
        }
    }
}

pub fn define(model: &mut Model, parameters: &[Parameter], body: Expr) -> DefId {
    let name = format!("word {}", model.defs.len());
    model.defs.push(Def { name, parameters: parameters.to_vec(), body, stratum: Vec::new() });
    DefId::new(model.defs.len() - 1)
}

fn sorts(model: &Model, parameters: &[Parameter]) -> Vec<Domain> {
    let budget = Budget::default();
    // Bounds that rest on an earlier parameter are left to the interpreter.
    let sort = |each: &Parameter| Interpreter::new(model, &budget).resolve(&each.domain, &[]);
    parameters.iter().map(|each| sort(each).unwrap_or(Domain::Int)).collect()
}

/// An object that belongs to no type of the file's.
fn invent(model: &mut Model, name: &str) -> Value {
    Value::Object(ObjectId::new(model.objects.insert_full(format!("({name})")).0))
}

fn parts(phrase: &str, kind: WordKind) -> Vec<Part> {
    let mut parts = Vec::new();
    for (at, piece) in phrase.split(['{', '}']).enumerate() {
        match piece.parse() {
            Ok(slot) if at % 2 == 1 && kind == WordKind::Action => parts.push(Part::Slot(slot)),
            _ => parts.extend(english::words(piece).into_iter().map(Part::Word)),
        }
    }
    // The parser passes over "the" inside a phrase.
    if parts.len() > 1 {
        parts.retain(|part| !matches!(part, Part::Word(word) if word == "the"));
    }
    parts
}

impl Lexicon {
    pub fn new(model: &mut Model, budget: &Budget) -> Result<Lexicon, Stop> {
        let [agent, user] = ["you", "me"].map(|name| invent(model, name));
        let (words, entries, known) = Default::default();
        let mut lexicon = Lexicon { words, entries, agent, user, known };
        let derived = derived::words(model, budget);
        declared::add(&mut lexicon, model, budget)?;
        derived.into_iter().for_each(|draft| _ = lexicon.add(draft));
        Ok(lexicon)
    }

    pub fn knows(&self, word: &str) -> bool {
        self.known.contains(word) || english::is_function_word(word)
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.known.iter().map(String::as_str).chain(
            english::function_words().filter(|word| word.len() > 5).map(|word| -> &str { word }),
        )
    }

    pub fn of_kind(&self, kind: WordKind) -> impl Iterator<Item = WordId> {
        (0..self.words.len()).map(WordId::new).filter(move |&id| self[id].kind == kind)
    }

    pub fn find(&self, kind: WordKind, phrase: &str) -> Option<WordId> {
        self.of_kind(kind).find(|&id| self[id].phrase == phrase)
    }

    /// Drafts of one kind and first phrase are cases of one word, unless only one is derived.
    pub fn add(&mut self, draft: Draft) -> WordId {
        let Draft { kind, phrases, opposites, case, varies, measure, is_derived } = draft;
        let merges = |word: &Word| {
            word.kind == kind
                && word.phrase == phrases[0]
                && (word.is_derived == is_derived)
                && !matches!(kind, WordKind::Name | WordKind::Attribute | WordKind::Scale)
                && std::mem::discriminant(word.sense()) == std::mem::discriminant(&case.sense)
        };
        let id = WordId::new(self.words.iter().position(merges).unwrap_or(self.words.len()));
        if id.index() == self.words.len() {
            let (phrase, cases) = (phrases[0].clone(), Vec::new());
            self.words.push(Word { kind, phrase, cases, is_derived, varies, measure });
        }
        let is_step = matches!(case.sense, Sense::Step(..));
        let word = &mut self.words[id.index()];
        word.varies |= varies;
        word.cases.push(case);
        // A goal is preferred to one operator that happens to be described in the same words.
        let cost = u16::from(is_derived) * (1 + u16::from(is_step));
        for (is_opposite, phrase) in
            phrases.iter().map(|p| (false, p)).chain(opposites.iter().map(|p| (true, p)))
        {
            if !self.enter(id, kind, phrase, is_opposite, cost) {
                continue;
            }
            let mut act = |frame: String, more: u16| {
                _ = self.enter(id, WordKind::Action, &frame, false, more)
            };
            let [a, b] = if is_opposite { [1, 0] } else { [0, 1] };
            match kind {
                WordKind::Preposition => {
                    PLACING
                        .iter()
                        .for_each(|verb| act(format!("{verb} {{{a}}} {phrase} {{{b}}}"), 1));
                    if ["in", "on", "at"].contains(&phrase.as_str()) && varies {
                        let verbs =
                            PLACING.iter().filter(|verb| !["put", "place", "set"].contains(verb));
                        verbs.for_each(|verb| act(format!("{verb} {{0}} to {{1}}"), 3));
                    }
                }
                WordKind::Group => {
                    act(format!("{phrase} {{0}}"), cost);
                    act(format!("{phrase} up {{0}}"), cost);
                    // "Stack A on B".
                    if let Sense::Chain(link) = *self[id].sense() {
                        let is_link = |entry: &&Entry| {
                            entry.word == link
                                && entry.kind == WordKind::Preposition
                                && !entry.is_opposite
                        };
                        let links: Vec<_> = self
                            .entries
                            .iter()
                            .filter(is_link)
                            .map(|entry| entry.parts.clone())
                            .collect();
                        for words in links {
                            let frame = [
                                &parts(phrase, kind)[..],
                                &[Part::Slot(0)],
                                &words,
                                &[Part::Slot(1)],
                            ]
                            .concat();
                            self.enter_parts(link, WordKind::Action, frame, false, cost);
                        }
                    }
                }
                _ => {}
            }
        }
        id
    }

    /// False if the phrase is taken.
    fn enter(
        &mut self,
        word: WordId,
        kind: WordKind,
        phrase: &str,
        is_opposite: bool,
        cost: u16,
    ) -> bool {
        let parts = parts(phrase, kind);
        if let [verb, particle @ Part::Word(text), slot @ Part::Slot(_)] = &parts[..]
            && english::PARTICLES.contains(&text.as_str())
        {
            let parted = vec![verb.clone(), slot.clone(), particle.clone()];
            self.enter_parts(word, kind, parted, is_opposite, cost);
        }
        self.enter_parts(word, kind, parts, is_opposite, cost)
    }

    fn enter_parts(
        &mut self,
        word: WordId,
        kind: WordKind,
        parts: Vec<Part>,
        is_opposite: bool,
        cost: u16,
    ) -> bool {
        let is_noun = matches!(kind, WordKind::Noun | WordKind::Attribute | WordKind::Group);
        let head = if is_noun { parts.len().saturating_sub(1) } else { 0 };
        let Some(Part::Word(base)) = parts.get(head) else { return false };
        let is_taken = |entry: &Entry| {
            let overrides =
                self[word].is_derived && !self[entry.word].is_derived && entry.cost == 0;
            entry.kind == kind && entry.parts == parts && (entry.word == word || overrides)
        };
        if self.entries.iter().any(is_taken) {
            return false;
        }
        let forms = match kind {
            _ if is_noun => english::noun_forms(base),
            WordKind::Verb | WordKind::Action => english::verb_forms(base),
            WordKind::Scale => english::degrees(base),
            _ => vec![(base.clone(), Form::Base)],
        };
        self.known.extend(forms.iter().map(|form| form.0.clone()));
        for part in &parts {
            if let Part::Word(word) = part {
                self.known.insert(word.clone());
            }
        }
        self.entries.push(Entry { word, kind, parts, head, forms, is_opposite, cost });
        true
    }
}
