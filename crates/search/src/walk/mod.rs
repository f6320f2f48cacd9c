//! Stepping through a space one state at a time, with the values of the form's variables at hand.

mod axioms;
mod machine;
mod native;
mod packing;
mod trie;

use polya_base::index_type;
use polya_task::{ActionId, Trap, Verdict};

pub use axioms::Axioms;
pub use machine::MachineWalker;
pub use native::{Native, NativeWalker};
pub use packing::Packing;

use crate::engine::{Ending, Path};

index_type! {
    /// An operator if the form is exact, and an action if it is not.
    Move
}

pub trait Walker {
    /// The words of a packed state.
    fn width(&self) -> usize;
    /// A state of one word is below two to this power.
    fn bits(&self) -> u32;
    fn starts(&self) -> &[u64];
    /// No move costs less.
    fn least_cost(&self) -> i64;
    fn action(&self, step: Move) -> ActionId;
    /// Fills in the state variables of any state.
    fn read(&self, state: &[u64], values: &mut [u32]);
    /// Makes `state` the current state.
    fn visit(&mut self, state: &[u64]) -> Result<Verdict, Trap>;
    /// Every variable of the current state, derived ones too.
    fn values(&self) -> &[u32];
    /// Replaces `out` with the moves that apply in the current state.
    fn moves(&mut self, out: &mut Vec<Move>) -> Result<(), Trap>;
    /// Writes the successor by a move that applies, and gives its cost. It may visit `state`.
    fn apply(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Result<i64, Trap>;
    /// The same for any move; `None` unless it applies and leads to a legal state.
    fn attempt(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Option<i64>;
    /// The ticks spent since this was last asked.
    fn effort(&mut self) -> usize;
}

/// Moves from a start.
#[derive(Clone, Debug)]
pub struct Route {
    pub start: Vec<u64>,
    pub moves: Vec<Move>,
}

impl Route {
    /// The route through `states`, by the cheapest move from each to the next.
    pub fn through(walker: &mut dyn Walker, states: &[Vec<u64>]) -> Route {
        let step = |pair: &[Vec<u64>]| cheapest(walker, &pair[0], |next| *next == pair[1]).0;
        Route { start: states[0].clone(), moves: states.windows(2).map(step).collect() }
    }

    pub fn path(&self, walker: &mut dyn Walker) -> Result<Path<i64>, Ending<i64>> {
        let start = walker.starts().chunks(walker.width()).position(|start| start == self.start);
        let mut path = Path { start: start.unwrap_or(0), actions: Vec::new(), cost: 0i64 };
        let (mut state, mut next) = (self.start.clone(), self.start.clone());
        for &step in &self.moves {
            let cost =
                walker.apply(&state, step, &mut next).expect("the move has been made before");
            path.cost = path.cost.checked_add(cost).ok_or(Ending::CostOverflow)?;
            path.actions.push(walker.action(step));
            std::mem::swap(&mut state, &mut next);
        }
        Ok(path)
    }

    /// The ending for an error at the end of this route.
    pub fn trapped(&self, walker: &mut dyn Walker, trap: Trap) -> Ending<i64> {
        self.path(walker).map_or_else(|ending| ending, |path| Ending::Trapped(path, trap.action))
    }
}

/// The cheapest move from an expanded state to a `wanted` successor, and that successor.
pub fn cheapest(
    walker: &mut dyn Walker,
    state: &[u64],
    mut wanted: impl FnMut(&[u64]) -> bool,
) -> (Move, Vec<u64>) {
    let (mut moves, mut next) = (Vec::new(), state.to_vec());
    walker.visit(state).and_then(|_| walker.moves(&mut moves)).expect("it has been expanded");
    let leading = moves.into_iter().filter_map(|step| {
        let cost = walker.apply(state, step, &mut next).ok()?;
        wanted(&next).then(|| (cost, step, next.clone()))
    });
    let (_, step, next) = leading.min().expect("a child is a successor of its parent");
    (step, next)
}
