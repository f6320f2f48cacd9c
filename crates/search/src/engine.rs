//! A search that can be paused, so that several can take turns.

use polya_base::Limit;
use polya_task::ActionId;

use crate::meter::Meter;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path<C> {
    /// Which of the space's starts it leaves from.
    pub start: usize,
    pub actions: Vec<ActionId>,
    pub cost: C,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending<C> {
    /// With the limit that stopped the proof of optimality, if one did.
    Plan {
        path: Path<C>,
        optimal: bool,
        limit: Option<Limit>,
    },
    /// No plan exists.
    Exhausted,
    /// An incomplete method found nothing.
    GaveUp,
    Limit(Limit),
    /// The space has an error after this path: in the action, or else in a rule or the goal.
    Trapped(Path<C>, Option<ActionId>),
    CostOverflow,
}

impl<C> From<Limit> for Ending<C> {
    fn from(limit: Limit) -> Self {
        Ending::Limit(limit)
    }
}

pub enum Turn<C> {
    Paused,
    Plan(Path<C>),
    /// Proved: there is no plan, or none cheaper than was asked for.
    Exhausted,
}

pub type Outcome<C> = Result<Turn<C>, Ending<C>>;

pub trait Engine<C = i64> {
    /// Searches until the meter's turn is over. Only plans cheaper than `below` are wanted, and
    /// `below` never rises from one turn to the next.
    fn advance(&mut self, below: Option<C>, meter: &mut Meter) -> Outcome<C>;

    /// Roughly the memory held.
    fn bytes(&self) -> usize;

    /// It has proved that no plan is cheaper than this.
    fn floor(&self) -> Option<C> {
        None
    }

    /// Searches to the end.
    fn finish(&mut self, below: Option<C>, meter: &mut Meter) -> Result<Option<Path<C>>, Ending<C>>
    where
        C: Copy,
    {
        loop {
            meter.start_turn(u64::MAX);
            match self.advance(below, meter)? {
                Turn::Paused => {}
                Turn::Plan(path) => return Ok(Some(path)),
                Turn::Exhausted => return Ok(None),
            }
        }
    }
}
