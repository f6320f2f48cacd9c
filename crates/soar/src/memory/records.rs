//! What memory is made of.

use std::cell::Cell;
use std::sync::Arc;

use super::levels::LinkId;
use crate::arena::{Links, handles};
use crate::rete::{Element, Watch};
use crate::rule::{Body, ID, Preference, RuleRef};
use crate::symbols::{Id, Value};

handles!(WmeId, PrefId, FactId, InstId);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Gone,
    /// The matcher has not heard of it yet.
    New,
    Matched,
}

/// A working-memory element.
#[derive(Clone, Copy, Default)]
pub struct Wme {
    pub element: Element,
    pub life: Life,
    /// The preference that explains it, if a rule made it.
    pub pref: PrefId,
    /// None if the architecture or the host put it there.
    pub fact: FactId,
    pub link: LinkId,
    pub of_id: Links<WmeId>,
    /// The state in whose goal dependency set it is.
    pub dependent: Id,
}

/// A set of kinds of preference.
#[derive(Clone, Copy, Default)]
pub struct Kinds(u16);

impl Kinds {
    pub fn add(&mut self, kind: Preference) {
        self.0 |= 1 << kind as u16;
    }

    pub fn has(self, kind: Preference) -> bool {
        self.0 & 1 << kind as u16 != 0
    }
}

/// All the preferences for one identifier, attribute and value, and the element that they make.
#[derive(Clone, Copy, Default)]
pub struct Fact {
    pub fields: [Value; 3],
    /// Newest first.
    pub prefs: PrefId,
    pub kinds: Kinds,
    pub wme: WmeId,
    /// It is about the operator of a state, so its element is the acceptable preference.
    pub is_proposal: bool,
    pub dirty: bool,
    /// To the value, while it has preferences.
    pub link: LinkId,
    pub of_id: Links<FactId>,
    pub in_index: Links<FactId>,
}

#[derive(Clone, Copy, Default)]
pub struct Pref {
    pub fields: [Value; 3],
    /// None unless the preference is binary.
    pub referent: Value,
    pub kind: Preference,
    /// Has o-support.
    pub persistent: bool,
    pub marked: bool,
    /// The level of its instantiation.
    pub level: u16,
    pub inst: InstId,
    /// Which action of the instantiation's body made it.
    pub action: u32,
    pub next_of_inst: PrefId,
    /// For a result: the same preference as its justification or chunk makes it.
    pub clone: PrefId,
    /// None unless it is in memory.
    pub fact: FactId,
    pub of_fact: Links<PrefId>,
    /// To the referent.
    pub link: LinkId,
}

impl Pref {
    pub fn id(&self) -> Id {
        self.fields[ID].as_id()
    }
}

/// An element as a condition matched it. It outlives the element.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub element: Element,
    pub wme: WmeId,
    /// The level of its identifier at the time.
    pub level: u16,
    /// The preference that explained it at the time, unless that was made in the top state.
    pub pref: PrefId,
}

impl Evidence {
    pub fn id(&self) -> Id {
        self.element.fields[ID].as_id()
    }
}

/// What one backtrace knows about an instantiation.
#[derive(Clone, Copy, Default)]
pub struct Visit {
    pub backtrace: u64,
    /// The identity of its first variable.
    pub base: u32,
    pub traced: bool,
    pub linked: bool,
}

/// Doubts about an explanation, which every explanation built on it inherits.
#[derive(Clone, Copy, Default)]
pub struct Caveats {
    pub quiescence: bool,
    pub local_negation: bool,
    /// It was made with learning off: its body has only negations, and no identities.
    pub opaque: bool,
}

/// A firing of a rule, or a justification. One in the top state is never explained, and so keeps
/// no body, bindings or evidence.
#[derive(Default)]
pub struct Inst {
    pub level: u16,
    pub goal: Id,
    /// None for a justification, or for the architecture's own.
    pub rule: RuleRef,
    pub prefs: PrefId,
    /// Not yet retracted.
    pub holds: bool,
    pub retracting: bool,
    /// Its preferences have o-support.
    pub persistent: bool,
    /// While it is retracting: the fingerprint of the match that would revive it, or 0.
    pub fingerprint: u64,
    pub marked: bool,
    pub caveats: Caveats,
    /// Its body is its own, and so its constants are not pinned.
    pub owns_body: bool,
    pub watch: Option<Watch>,
    /// For a justification with a watch: a hash of its elements and negations.
    pub signature: u64,
    pub body: Option<Arc<Body>>,
    pub bindings: Vec<Value>,
    /// One for each positive condition.
    pub evidence: Vec<Evidence>,
    /// The preferences that selected the operator that it tests.
    pub selection: Vec<PrefId>,
    pub visit: Cell<Visit>,
}
