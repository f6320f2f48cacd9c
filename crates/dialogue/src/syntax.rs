//! What a sentence says, before anything in it has been looked up in the world.
//!
//! A [`Predicate`] is about a subject, which its context supplies. A whole clause is a predicate
//! that ignores it.

use std::ops::Range;
use std::rc::Rc;

use polya_base::Number;
use polya_model::{Comparison, Dimension, Value};

use crate::clock::{Length, Moment};
use crate::lexicon::WordId;

pub type Np = Rc<Phrase>;
pub type Pred = Rc<Predicate>;

/// A noun phrase. Readings of a sentence share those that they agree on, so its address names it.
pub struct Phrase {
    pub kind: Reference,
    pub text: String,
    pub words: Range<usize>,
}

pub enum Reference {
    Agent,
    User,
    /// The subject of the predicate that it stands in.
    Subject,
    /// What a relative clause or a question leaves out.
    Gap,
    Pronoun {
        is_plural: bool,
    },
    Amount(Number, Dimension),
    /// Things that the agent has asked the user to choose from.
    Things(Vec<Value>),
    Nominal(Nominal),
    Join(Junction, Vec<Np>),
}

#[derive(Clone)]
pub struct Nominal {
    pub determiner: Determiner,
    pub is_plural: bool,
    /// "Another", "the other" or "else".
    pub is_other: bool,
    /// Whether its "every" was the "any" of "than any".
    pub is_any: bool,
    pub head: Head,
    pub filters: Vec<Pred>,
    /// A scale, and whether its greatest is meant.
    pub rank: Option<(WordId, bool)>,
}

#[derive(Clone)]
pub enum Head {
    Noun(WordId),
    Thing,
    /// A thing, the agent or the user.
    Anyone,
    One,
    Name(Value),
    /// "Two of them".
    Among(Np),
    /// "The colour of the block".
    Of(WordId, Np),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Determiner {
    /// With the number that it takes for granted, as "both" does.
    The(Option<usize>),
    That,
    Some,
    Any,
    /// A plural alone.
    Bare,
    Every,
    No,
    Count(Comparison, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Junction {
    And,
    Or,
    Nor,
}

pub enum Predicate {
    Exists,
    Holds(WordId, Vec<Np>),
    /// The subject itself against a thing or an amount.
    Is(Comparison, Np),
    /// The subject's value on a scale or attribute, against a value, or another thing's.
    Compare(WordId, Comparison, Np),
    /// The same value of an attribute as another thing.
    Like(WordId, Np),
    /// Above the mean of a scale, or else below it.
    Typical(WordId, bool),
    Comprises(Np),
    Outnumbers(Np, Comparison, Np),
    /// An action of the subject; or, if passive, of the agent.
    Does {
        word: WordId,
        arguments: Vec<Np>,
        is_passive: bool,
    },
    /// "Do that".
    DoesThat,
    Builds(Np),
    /// The user told the agent to.
    Asked(Pred),
    Not(Pred),
    Join(Junction, Vec<Pred>),
    Clause(Np, Pred),
    /// "Find X and ... it".
    Topic(Np, Pred),
    /// The subject fills the gap.
    Gapped(Pred),
    Timed(Time, Pred),
    Possible(Pred),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tense {
    Past,
    Present,
    Future,
}

#[derive(Clone)]
pub struct Time {
    pub tense: Tense,
    pub period: Option<Rc<Period>>,
}

pub enum Period {
    Ever,
    Start,
    /// That of the last instruction.
    Latest,
    Then,
    Clock(Relation, Moment),
    For(Length),
    /// With whether the event's beginning is meant.
    Event(Relation, Pred, bool),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    At,
    Before,
    After,
    /// As `Before` and `After`; but a state of things is meant to last.
    Until,
    Since,
}

pub enum Question {
    /// With the short answers, if the verb is to be repeated.
    YesNo(Pred, Option<[&'static str; 2]>),
    Which(Np, Pred),
    HowMany(Np, Pred),
    HowOften(Pred),
    Identify(Np),
    Value(WordId, Np, Time),
    Where(Np, Time),
    /// Without a clause, these are about the event last spoken of.
    When(Option<Pred>),
    Why(Option<Pred>),
    How(Option<Pred>),
    Doings(Time),
    Clock,
    Scene,
}

#[derive(Clone)]
pub struct Command {
    pub what: Pred,
    pub text: String,
    /// Whether "then" puts it after the one before.
    pub is_later: bool,
}

#[derive(Clone)]
pub struct Instruction {
    pub commands: Vec<Command>,
    pub period: Option<Rc<Period>>,
}

pub enum Sentence {
    Ask(Question),
    Tell(Pred),
    Instruct(Instruction),
    /// "Will you ...?" asks about a plan if there is one, and otherwise instructs.
    Request(Pred, Instruction),
    /// "Can you ...?"
    Enquire(Instruction),
    Forbid(Instruction),
    Keep(Instruction),
    Define(String, Np),
    Name(Np, String),
    /// A new adjective; or, if true, a new noun.
    Coin(Np, String, bool),
    Wait(Option<Rc<Period>>),
    /// The last instruction; or, if true, all.
    Cancel(bool),
    Social(&'static str),
    Help,
}

impl Phrase {
    pub fn unspoken(kind: Reference) -> Np {
        Rc::new(Phrase { kind, text: String::new(), words: 0..0 })
    }

    pub fn nominal(&self) -> Option<&Nominal> {
        if let Reference::Nominal(nominal) = &self.kind { Some(nominal) } else { None }
    }

    /// The same words with another meaning.
    pub fn recast(&self, nominal: Nominal) -> Np {
        let (text, words) = (self.text.clone(), self.words.clone());
        Rc::new(Phrase { kind: Reference::Nominal(nominal), text, words })
    }

    /// Whether it leaves open which things are meant.
    pub fn is_open(&self) -> bool {
        self.nominal().is_some_and(|nominal| !nominal.is_definite())
    }

    /// Whether, as in "a pyramid on each cube", it has the wider scope though `earlier` comes first.
    pub fn outscopes(&self, earlier: &Phrase) -> bool {
        use Determiner::*;
        let determiner = |np: &Phrase| np.nominal().map(|own| own.determiner);
        matches!(
            (determiner(earlier), determiner(self)),
            (Option::Some(Some | Count(..)), Option::Some(Every))
        ) && !self.text.starts_with("all")
    }

    pub fn id(self: &Np) -> usize {
        Rc::as_ptr(self) as usize
    }
}

impl Nominal {
    pub fn new(determiner: Determiner, head: Head) -> Nominal {
        let (is_plural, is_other, is_any, filters, rank) = Default::default();
        Nominal { determiner, is_plural, is_other, is_any, head, filters, rank }
    }

    pub fn is_definite(&self) -> bool {
        matches!(self.determiner, Determiner::The(_) | Determiner::That)
    }
}

impl Predicate {
    pub fn not(self: Pred) -> Pred {
        Rc::new(Predicate::Not(self))
    }

    pub fn not_if(self: Pred, is_negated: bool) -> Pred {
        if is_negated { self.not() } else { self }
    }

    /// Whether it speaks of a deed, and not of how things are.
    pub fn is_event(&self) -> bool {
        match self {
            Predicate::Does { .. } | Predicate::DoesThat | Predicate::Builds(_) => true,
            Predicate::Asked(_) => true,
            Predicate::Not(inner) | Predicate::Clause(_, inner) | Predicate::Gapped(inner) => {
                inner.is_event()
            }
            Predicate::Timed(_, inner) => inner.is_event(),
            Predicate::Join(_, all) => all.iter().any(|each| each.is_event()),
            _ => false,
        }
    }
}
