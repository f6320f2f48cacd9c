//! The base level of something that has been used at certain times.

use std::collections::VecDeque;

/// Uses before the latest ten are dropped, or approximated.
pub const REMEMBERED: usize = 10;

/// The mean of `age^-decay` over uses spread evenly between two ages (Petrov, 2006).
pub fn mean_strength(far: f64, near: f64, decay: f64) -> f64 {
    let power = 1.0 - decay;
    if far == near {
        far.powf(-decay)
    } else if power == 0.0 {
        (far / near).ln() / (far - near)
    } else {
        (far.powf(power) - near.powf(power)) / power / (far - near)
    }
}

#[derive(Clone, Copy)]
pub struct Decay {
    pub rate: f64,
    /// Old references are approximated rather than dropped.
    pub petrov: bool,
    /// An element is forgotten when its activation falls below minus this.
    pub threshold: f64,
}

impl Default for Decay {
    fn default() -> Self {
        Self { rate: 0.5, petrov: false, threshold: 2.0 }
    }
}

/// No run reaches this cycle.
const NEVER: u64 = 1 << 52;

#[derive(Default)]
pub struct History {
    /// A cycle and its references; oldest first.
    pub latest: VecDeque<(u64, u64)>,
    pub total: u64,
    pub first: u64,
}

impl History {
    pub fn record(&mut self, now: u64, references: u64) {
        if self.latest.is_empty() {
            self.first = now;
        }
        if self.latest.len() == REMEMBERED {
            self.latest.pop_front();
        }
        self.latest.push_back((now, references));
        self.total = self.total.saturating_add(references);
    }

    pub fn remembered(&self) -> u64 {
        self.latest.iter().fold(0, |sum, &(_, references)| sum.saturating_add(references))
    }

    /// The activation before its logarithm is taken. References of the cycle `now` do not count.
    pub fn strength(&self, now: u64, decay: Decay) -> f64 {
        let age = |cycle: u64| now.saturating_sub(cycle) as f64;
        let past = self.latest.iter().rev().filter(|&&(cycle, _)| cycle < now);
        let sum = past.map(|&(cycle, count)| count as f64 * age(cycle).powf(-decay.rate)).sum();
        match (self.total - self.remembered(), self.latest.front()) {
            (older @ 1.., Some(&(oldest, _))) if decay.petrov => {
                sum + older as f64 * mean_strength(age(self.first), age(oldest), decay.rate)
            }
            _ => sum,
        }
    }

    pub fn has_faded(&self, now: u64, decay: Decay) -> bool {
        self.strength(now, decay) < (-decay.threshold).exp()
    }

    /// A cycle that is not after the one in which it fades: the newest references last that long alone.
    pub fn lasts_until(&self, decay: Decay) -> u64 {
        let Some(&(cycle, references)) = self.latest.back() else { return NEVER };
        let life = (((references as f64).ln() + decay.threshold) / decay.rate).exp();
        cycle + (life as u64).clamp(1, NEVER)
    }

    /// The first cycle after `now` in which it has faded, if nothing refers to it again.
    pub fn fades_at(&self, now: u64, decay: Decay) -> u64 {
        let (mut strong, mut faded) = (now, now + 1);
        while faded < NEVER && !self.has_faded(faded, decay) {
            (strong, faded) = (faded, faded + (faded - now));
        }
        while faded - strong > 1 {
            let middle = strong.midpoint(faded);
            *(if self.has_faded(middle, decay) { &mut faded } else { &mut strong }) = middle;
        }
        faded
    }
}
