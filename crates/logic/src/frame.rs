//! What formulas are checked on: states in branching time, and relations for the attitudes.

use polya_base::Limit;

use crate::{Attitude, Failure, Formula, Lists, Meter, NodeId};

pub struct Frame {
    /// By state. No list is empty: where nothing can happen, a state follows itself.
    pub successors: Lists,
    pub initial: Vec<u32>,
}

/// An accessibility relation. States that see the same states share one list of them, so that a
/// large class of look-alikes does not take quadratic room.
pub struct Relation {
    /// By state, its list in `lists`.
    pub list_of: Vec<u32>,
    /// Each is sorted.
    pub lists: Lists,
}

/// Why a relation is not that of KD, or of KD45.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Against D: this state sees none.
    NotSerial(u32),
    /// Against 4: the first sees the second, which sees the third; the first does not.
    NotTransitive(u32, u32, u32),
    /// Against 5: the first sees the other two, but the second does not see the third.
    NotEuclidean(u32, u32, u32),
}

impl Relation {
    pub fn from(&self, state: u32) -> &[u32] {
        self.lists.get(self.list_of[state as usize])
    }

    /// The first flaw of each kind: against KD45 for beliefs, and against KD for the others.
    pub fn flaws(&self, attitude: Attitude, meter: &Meter) -> Result<Vec<Flaw>, Limit> {
        let missing = |from: u32, of: u32| {
            self.from(from).iter().copied().find(|x| self.from(of).binary_search(x).is_err())
        };
        let (mut serial, mut transitive, mut euclidean) = (None, None, None);
        for a in 0..self.list_of.len() as u32 {
            serial = serial.or(self.from(a).is_empty().then_some(Flaw::NotSerial(a)));
            for &b in self.from(a).iter().filter(|_| attitude == Attitude::Bel) {
                if self.list_of[a as usize] != self.list_of[b as usize] {
                    meter.tick(self.from(a).len() + self.from(b).len())?;
                    transitive =
                        transitive.or_else(|| Some(Flaw::NotTransitive(a, b, missing(b, a)?)));
                    euclidean =
                        euclidean.or_else(|| Some(Flaw::NotEuclidean(a, b, missing(a, b)?)));
                }
            }
        }
        Ok([serial, transitive, euclidean].into_iter().flatten().collect())
    }
}

/// How a model gives meaning to an attitude.
pub enum Modality<'a> {
    /// It holds where its operand holds in every accessible state.
    Relation(&'a Relation),
    /// The model knows where it holds, as an agent knows its own desires.
    Holds(Vec<bool>),
}

/// Gives meaning to what the logic leaves open. An error says why there is none.
pub trait Labels {
    /// By state, whether the atom holds.
    fn atom(&self, text: &str) -> Result<Vec<bool>, Failure>;

    fn attitude(
        &self,
        attitude: Attitude,
        formula: &Formula,
        operand: NodeId,
    ) -> Result<Modality<'_>, Failure>;
}
