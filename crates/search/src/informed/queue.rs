//! A queue of a lazy search. An entry is a state, and a range in the search's list of moves.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use polya_base::Limit;

use crate::table::StateId;
use crate::walk::Move;

/// Stands for a move that has been taken from some queue, and for a leap of several moves.
pub const NO_MOVE: Move = Move(u32::MAX);
/// Stands for the moves of a state that are listed only when its turn comes.
pub const UNLISTED: Range<u32> = u32::MAX..u32::MAX;

pub struct Queue {
    /// The estimate that orders it: 0 is FF's, and the other heuristics follow.
    pub by: usize,
    pub preferred_only: bool,
    pub turns: i64,
    entries: BTreeMap<i64, VecDeque<(StateId, Range<u32>)>>,
    pub count: usize,
}

impl Queue {
    pub fn all(by: usize) -> Queue {
        Queue { by, preferred_only: false, turns: 0, entries: BTreeMap::new(), count: 0 }
    }

    pub fn preferred(by: usize) -> Queue {
        Queue { preferred_only: true, ..Queue::all(by) }
    }

    pub fn push(&mut self, key: i64, id: StateId, range: Range<u32>) -> Result<(), Limit> {
        let bucket = self.entries.entry(key).or_default();
        bucket.try_reserve(1).map_err(|_| Limit::Memory)?;
        bucket.push_back((id, range));
        self.count += 1;
        Ok(())
    }

    /// Gives its moves to the state that `pop` has just found unlisted.
    pub fn list_front(&mut self, moves: Range<u32>) {
        let front = self.entries.values_mut().next().and_then(VecDeque::front_mut);
        front.expect("it is still queued").1 = moves;
    }

    /// It gives [`NO_MOVE`] for a state whose moves must be listed first.
    pub fn pop(&mut self, moves: &mut [Move]) -> Option<(StateId, Move)> {
        loop {
            let mut best = self.entries.first_entry()?;
            let (parent, range) = best.get_mut().front_mut().expect("no bucket is empty");
            if *range == UNLISTED {
                return Some((*parent, NO_MOVE));
            }
            if let Some(at) = range.find(|&at| moves[at as usize] != NO_MOVE) {
                return Some((*parent, std::mem::replace(&mut moves[at as usize], NO_MOVE)));
            }
            best.get_mut().pop_front();
            self.count -= 1;
            if best.get().is_empty() {
                best.remove();
            }
        }
    }
}
