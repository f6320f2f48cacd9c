//! The settings of the control loop.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

/// When an intention may be given up. Each adds a ground to those of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Commitment {
    /// Once it is achieved.
    Blind,
    /// Also once it is proved impossible.
    SingleMinded,
    /// Also once it is no longer desired, or an option that is worth more rules it out.
    OpenMinded,
}

/// When to deliberate in the middle of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reconsider {
    /// Never.
    Bold,
    /// After every action.
    Cautious,
    /// After this many actions.
    Every(NonZeroU32),
    /// After an event that may change the intentions.
    Events,
    /// After such an event, if experience says that the gain is worth the time.
    Adaptive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// Whether deliberation starts from the intentions held, and not from none.
    pub remembers: bool,
    /// Whether it replans as soon as its plan is unsound.
    pub monitors: bool,
    /// Whether it notices in the middle of a plan that an intention is over.
    pub alert: bool,
    pub commitment: Commitment,
    pub reconsider: Reconsider,
    /// How many plans the library keeps.
    pub library: usize,
}

impl Default for Control {
    fn default() -> Control {
        Control::version(7)
    }
}

impl Control {
    /// The control loops of Wooldridge's lecture, from 1 to 7. Its second only restates its first.
    pub fn version(number: u8) -> Control {
        Control {
            remembers: number >= 3,
            monitors: number >= 4,
            alert: number >= 5,
            commitment: if number == 5 { Commitment::SingleMinded } else { Commitment::OpenMinded },
            reconsider: match number {
                ..=5 => Reconsider::Bold,
                6 => Reconsider::Cautious,
                _ => Reconsider::Events,
            },
            library: 64,
        }
    }
}

impl fmt::Display for Commitment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Commitment::Blind => "blind",
            Commitment::SingleMinded => "single-minded",
            Commitment::OpenMinded => "open-minded",
        })
    }
}

impl FromStr for Commitment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Commitment::Blind, Commitment::SingleMinded, Commitment::OpenMinded]
            .into_iter()
            .find(|commitment| commitment.to_string() == text)
            .ok_or("write `blind`, `single-minded` or `open-minded`")
    }
}

impl fmt::Display for Reconsider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reconsider::Bold => f.pad("bold"),
            Reconsider::Cautious => f.pad("cautious"),
            Reconsider::Every(actions) => f.pad(&format!("every-{actions}")),
            Reconsider::Events => f.pad("events"),
            Reconsider::Adaptive => f.pad("adaptive"),
        }
    }
}

impl FromStr for Reconsider {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Reconsider::Bold, Reconsider::Cautious, Reconsider::Events, Reconsider::Adaptive]
            .into_iter()
            .find(|strategy| strategy.to_string() == text)
            .or_else(|| text.strip_prefix("every-")?.parse().ok().map(Reconsider::Every))
            .ok_or("write `bold`, `cautious`, `events`, `adaptive`, or `every-N` such as `every-3`")
    }
}
