//! What one reading of a sentence comes to in the world as the agent believes it to be.
//!
//! [`Reading::survey`] first settles what each definite phrase and pronoun stands for, from left to
//! right. [`Reading::formula`] then spells out the quantifiers.

mod group;
mod reference;
mod time;
mod truth;

use std::ops::Range;
use std::rc::Rc;

use polya_model::{State, Stop, Value, WordKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agent::Actor;
use crate::formula::Atom;
use crate::lexicon::WordId;
use crate::memory::Timeline;
use crate::scene::Scene;
use crate::syntax::{Np, Tense};
use crate::voice::Voice;

/// Why a reading gives no answer.
pub enum Trouble {
    Stop(Stop),
    /// A phrase for one thing fits several.
    Which(Np, Vec<Value>),
    /// It takes something false for granted, or makes no sense; this is the reply.
    Refusal(String),
}

pub type Meant<T> = Result<T, Trouble>;

impl From<Stop> for Trouble {
    fn from(stop: Stop) -> Trouble {
        Trouble::Stop(stop)
    }
}

pub fn refuse<T>(reply: impl Into<String>) -> Meant<T> {
    Err(Trouble::Refusal(reply.into()))
}

/// Some episodes of the past or the future.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub tense: Tense,
    pub episodes: Range<usize>,
    /// The one moment that is meant, when it is how things are that is asked.
    pub moment: Option<usize>,
    /// Whether a state of things is meant to last through it.
    pub is_lasting: bool,
}

/// What has been spoken of.
#[derive(Clone, Default)]
pub struct Discourse {
    /// For each of the last exchanges, the newest first, its things, the most prominent first.
    pub things: Vec<Vec<Value>>,
    /// What "they" are.
    pub group: Vec<Value>,
    pub noun: Option<WordId>,
    /// A node of the past or the future.
    pub event: Option<(Tense, usize)>,
    pub then: Option<Stretch>,
}

/// One time that an atom was, or will be, done.
#[derive(Clone)]
pub struct Occurrence {
    pub tense: Tense,
    pub node: usize,
}

/// Where atoms are looked up.
#[derive(Clone, Copy)]
pub enum View<'v> {
    Now,
    /// Deeds are looked for among these episodes.
    During(&'v Stretch),
    /// What can change stays open.
    Goal,
    /// What the user can tell the agent stays open too.
    Told,
}

pub struct Reading<'a, 'w> {
    pub actor: &'a Actor<'w>,
    pub scene: &'a Scene,
    pub future: &'a Timeline,
    pub discourse: &'a Discourse,
    /// Phrases whose meaning the user has chosen, or that are being tried with one thing.
    pub pins: FxHashMap<usize, Value>,
    /// How many of the likeliest meanings of "that" to pass over.
    pub skip: usize,
    pub could_skip: bool,
    /// The pronouns and other phrases whose meaning was assumed.
    pub assumed: Vec<(String, Vec<Value>)>,
    /// Which of how many times that a thing happened was taken for "before" it, or the like.
    pub assumed_time: Option<(usize, usize)>,
    /// The things of the sentence so far, and those of them that are in an earlier clause.
    pub mentioned: Vec<Value>,
    pub earlier: Vec<Value>,
    pub group: Option<Vec<Value>>,
    pub nouns: Vec<WordId>,
    pub then: Option<Stretch>,
    pub found: Vec<Occurrence>,
    /// Whether the answer rests on a belief that may be out of date.
    pub is_unsure: bool,
    /// Whether there were too many choices to consider them all.
    pub is_partial: bool,
    /// Whether a phrase such as "two blocks" has been read.
    pub has_counted: bool,
    /// A phrase with "each" that is in no other.
    pub distributive: Option<Np>,
    /// The first indefinite phrase that nothing fits.
    pub vacant: Option<Np>,
    /// The first thing that a word was used of and does not apply to.
    pub misfit: Option<Value>,
    /// The words and the noun phrases of the reading, by which to tell it from another.
    pub words: Vec<WordId>,
    pub phrases: Vec<Range<usize>>,
    pub junctions: Vec<String>,
    /// For each word, whether its arguments ever fitted it.
    fitted: FxHashMap<Option<WordId>, bool>,
    sets: FxHashMap<usize, Rc<[Value]>>,
    /// The noun that each "one" stands for.
    heads: FxHashMap<usize, WordId>,
    /// The phrase that binds each bound pronoun.
    binders: FxHashMap<usize, usize>,
    /// Phrases whose things depend on a phrase around them.
    dependent: FxHashSet<usize>,
    stretches: FxHashMap<usize, Stretch>,
    deeds: FxHashMap<(Atom, bool), Rc<[usize]>>,
    asked: Option<Rc<FxHashSet<Atom>>>,
    bound: Vec<(usize, Value)>,
    gap: Value,
    /// Whether a phrase such as "its support" has just fitted nothing.
    is_lacking: bool,
    /// Whether the part being read is under "not" or "no".
    is_denied: bool,
    scratch: State,
}

impl<'a, 'w> Reading<'a, 'w> {
    pub fn new(actor: &'a Actor<'w>, future: &'a Timeline, discourse: &'a Discourse) -> Self {
        Reading {
            actor,
            scene: actor.scene(),
            future,
            discourse,
            pins: FxHashMap::default(),
            skip: 0,
            could_skip: false,
            assumed: Vec::new(),
            assumed_time: None,
            mentioned: Vec::new(),
            earlier: Vec::new(),
            group: None,
            nouns: Vec::new(),
            then: None,
            found: Vec::new(),
            is_unsure: false,
            is_partial: false,
            distributive: None,
            vacant: None,
            misfit: None,
            words: Vec::new(),
            phrases: Vec::new(),
            junctions: Vec::new(),
            fitted: FxHashMap::default(),
            sets: FxHashMap::default(),
            heads: FxHashMap::default(),
            binders: FxHashMap::default(),
            dependent: FxHashSet::default(),
            stretches: FxHashMap::default(),
            deeds: FxHashMap::default(),
            asked: None,
            bound: Vec::new(),
            gap: Value::None,
            is_lacking: false,
            is_denied: false,
            has_counted: false,
            scratch: actor.now.state.clone(),
        }
    }

    /// Whether some word was used only of things that it does not apply to.
    pub fn is_misfit(&self) -> bool {
        self.fitted.values().any(|fitted| !fitted)
    }

    /// A relation that was only guessed from a name in the file, and never fitted. The user may
    /// well mean something by it that is true.
    pub fn guessed_misfit(&self) -> Option<WordId> {
        let misfits = self.fitted.iter().filter_map(|(word, fitted)| word.filter(|_| !fitted));
        let is_guess = |word: &WordId| {
            let word = &self.scene.lexicon[*word];
            word.is_derived && matches!(word.kind, WordKind::Preposition | WordKind::Verb)
        };
        misfits.filter(is_guess).min()
    }

    pub fn voice(&self) -> Voice<'a> {
        Voice::new(self.scene, self.now())
    }

    pub fn is_dependent(&self, np: &Np) -> bool {
        self.dependent.contains(&np.id())
    }

    pub fn timeline(&self, tense: Tense) -> &'a Timeline {
        if tense == Tense::Future { self.future } else { &self.actor.past }
    }

    pub fn now(&self) -> &'a State {
        &self.actor.now.state
    }
}
