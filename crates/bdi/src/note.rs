//! What the agent says of its own reasoning.

use crate::Domain;

#[derive(Clone, Debug, PartialEq)]
pub enum Note<Desire, Action> {
    Arose(Desire),
    /// It is no longer wanted, and was not achieved.
    Lapsed(Desire),
    Adopted(Desire, Adoption<Desire>),
    Dropped(Desire, Dropping<Desire>),
    /// Deliberation left this option out.
    Declined(Desire, Refusal<Desire>),
    /// The intention is kept, though the plan does nothing for it.
    Suspended(Desire),
    Unsound,
    Planned {
        plan: Vec<Action>,
        ends: Vec<Desire>,
        from_library: bool,
    },
    /// Meta-level control chose whether to deliberate; `changes` is whether that did, or would
    /// have, changed the intentions.
    Considered {
        deliberated: bool,
        changes: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Adoption<Desire> {
    /// Nothing else was intended.
    Best,
    CompatibleWith(Vec<Desire>),
    Outweighs(Vec<Desire>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dropping<Desire> {
    Achieved,
    Impossible,
    Undesired,
    OutweighedBy(Desire),
    /// The first two control loops keep no intention beyond its plan.
    PlanEnded,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal<Desire> {
    Impossible,
    NoPlan,
    IncompatibleWith(Vec<Desire>),
}

/// Takes the notes. `()` ignores them, and spares the agent the work of making them.
pub trait Watcher<D: Domain> {
    const WATCHES: bool;

    fn note(&mut self, note: Note<D::Desire, D::Action>);
}

impl<D: Domain> Watcher<D> for () {
    const WATCHES: bool = false;

    fn note(&mut self, _: Note<D::Desire, D::Action>) {}
}

impl<D: Domain> Watcher<D> for Vec<Note<D::Desire, D::Action>> {
    const WATCHES: bool = true;

    fn note(&mut self, note: Note<D::Desire, D::Action>) {
        self.push(note);
    }
}
