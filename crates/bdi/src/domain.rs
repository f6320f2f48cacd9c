//! The parts of the control loop that depend on what the agent knows about.

use std::fmt::Debug;
use std::hash::Hash;

/// What a percept did to the beliefs.
#[derive(Clone, Copy, Debug)]
pub struct Revision {
    /// Ticks since the percept before.
    pub elapsed: u32,
    /// Whether they are now other than the last action, or doing nothing, should have left them.
    pub surprised: bool,
    /// Whether the last action is still under way.
    pub busy: bool,
}

/// A kind of world. Each method must be a function of its arguments, whatever it caches, so that
/// [`Agent::step`](crate::Agent::step) is one too.
pub trait Domain {
    type Beliefs: Clone + Eq + Hash + Debug;
    type Percept;
    type Desire: Copy + Eq + Hash + Debug;
    type Action: Clone + Eq + Hash + Debug;
    type Error;

    /// Whether no two intentions are ever compatible.
    const EXCLUSIVE: bool = false;

    /// The belief revision function, and the reasoner that draws its consequences.
    fn revise(
        &mut self,
        beliefs: &mut Self::Beliefs,
        percept: &Self::Percept,
    ) -> Result<Revision, Self::Error>;

    /// Notes that an action has been started.
    fn begin(&mut self, _beliefs: &mut Self::Beliefs, _action: &Self::Action) {}

    /// Appends what is wanted and not yet achieved. This runs at every step, so it must be cheap.
    fn options(
        &mut self,
        beliefs: &Self::Beliefs,
        options: &mut Vec<Self::Desire>,
    ) -> Result<(), Self::Error>;

    fn value(&self, beliefs: &Self::Beliefs, desire: Self::Desire) -> f64;

    /// Roughly the ticks that achieving it takes, if that can be told without planning.
    fn distance(&self, _beliefs: &Self::Beliefs, _desire: Self::Desire) -> Option<u32> {
        None
    }

    /// Means-ends reasoning: a plan that achieves each of `ends`. Finding none proves nothing.
    fn plan(
        &mut self,
        beliefs: &Self::Beliefs,
        ends: &[Self::Desire],
    ) -> Result<Option<Vec<Self::Action>>, Self::Error>;

    fn sound(
        &mut self,
        beliefs: &Self::Beliefs,
        plan: &[Self::Action],
        ends: &[Self::Desire],
    ) -> Result<bool, Self::Error>;

    fn succeeded(&self, beliefs: &Self::Beliefs, desire: Self::Desire) -> bool;

    /// Whether it is proved that `desire` cannot come about once `plan` has been carried out.
    fn impossible(
        &mut self,
        beliefs: &Self::Beliefs,
        plan: &[Self::Action],
        desire: Self::Desire,
    ) -> Result<bool, Self::Error>;

    /// The ticks that thinking has cost since this was last asked.
    fn charge(&mut self, deliberated: bool) -> u32;
}
