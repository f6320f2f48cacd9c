//! Which desires the agent takes to stand. It follows the simulator's rules, but reads believed
//! states, which a real system may make such as the simulator could never hold.

use polya_base::Number;
use polya_model::Stop;
use polya_world::DesireId;

use super::{Beliefs, Space};

/// `left` is the ticks until the deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wish {
    Dormant,
    Live {
        value: Number,
        left: Option<u64>,
    },
    /// Its `when` has become false. An intention may outlive that.
    Withdrawn {
        value: Number,
        left: Option<u64>,
    },
    Achieved,
    /// It can arise again only once the occasion for it has passed.
    Expired {
        occasion_passed: bool,
    },
}

impl Wish {
    pub fn left(self) -> Option<u64> {
        match self {
            Wish::Live { left, .. } | Wish::Withdrawn { left, .. } => left,
            _ => None,
        }
    }

    pub fn is_expired(self) -> bool {
        matches!(self, Wish::Expired { .. })
    }

    /// What it has become after `elapsed` ticks; `None` if it arises afresh.
    fn next(self, when: bool, achieved: bool, elapsed: u64) -> Option<Wish> {
        let wanted = when && !achieved;
        Some(match self {
            Wish::Live { value, left } | Wish::Withdrawn { value, left }
                if !wanted || matches!(self, Wish::Live { .. }) =>
            {
                let is_late = left.is_some_and(|left| elapsed > left);
                match left.map(|left| left.saturating_sub(elapsed)) {
                    _ if achieved && !is_late => Wish::Achieved,
                    Some(0) if is_late || wanted => Wish::Expired { occasion_passed: !wanted },
                    left if when => Wish::Live { value, left },
                    left => Wish::Withdrawn { value, left },
                }
            }
            Wish::Expired { occasion_passed } if !(wanted && occasion_passed) => {
                Wish::Expired { occasion_passed: !wanted }
            }
            _ if wanted => return None,
            _ => self,
        })
    }
}

impl Space<'_> {
    pub(super) fn update_wishes(&self, beliefs: &mut Beliefs, elapsed: u64) -> Result<(), Stop> {
        let state = &beliefs.state;
        for (desire, wish) in self.world.desires().iter().zip(&mut beliefs.wishes) {
            let when = self.holds(&desire.when, state)?;
            let is_open = matches!(wish, Wish::Live { .. } | Wish::Withdrawn { .. });
            let achieved = (when || is_open) && self.holds(&desire.achieved, state)?;
            let left = match wish.next(when, achieved, elapsed) {
                Some(Wish::Live { left, .. }) => left,
                Some(other) => {
                    *wish = other;
                    continue;
                }
                None => {
                    let allowed = desire.deadline.as_ref().map(|time| self.ticks(time, state, &[]));
                    allowed.transpose()?.map(|ticks| ticks.floor().numerator().max(0) as u64)
                }
            };
            *wish = Wish::Live { value: self.number(&desire.value, state, &[])?, left };
        }
        Ok(())
    }
}

impl Beliefs {
    pub fn wish(&self, desire: DesireId) -> Wish {
        self.wishes[desire.index()]
    }
}
