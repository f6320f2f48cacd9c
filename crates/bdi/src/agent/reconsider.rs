//! Meta-level control: whether to stop and deliberate. It never plans.

use super::Cycle;
use super::means::same;
use crate::{Domain, Note, Reconsider, Watcher};

/// What has happened since the last deliberation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct News<Desire> {
    /// Counted only as far as the strategy cares.
    pub actions: u32,
    pub surprised: bool,
    /// Whether an intention has ceased to be wanted.
    pub lost: bool,
    pub opportunities: Vec<Desire>,
}

impl<Desire> News<Desire> {
    pub fn none() -> Self {
        News { actions: 0, surprised: false, lost: false, opportunities: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.actions == 0 && !self.surprised && !self.lost && self.opportunities.is_empty()
    }

    pub fn count_action(&mut self, strategy: Reconsider) {
        let most = if let Reconsider::Every(actions) = strategy { actions.get() } else { 1 };
        self.actions = self.actions.saturating_add(1).min(most);
    }
}

/// What the adaptive strategy has seen of the world's pace and of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Experience {
    /// Ticks for which options have stood, summed over the options.
    exposure: u32,
    lapses: u32,
    /// The ticks that the last deliberation took.
    pub price: u32,
}

impl Experience {
    /// Past this, old evidence is halved, so that the estimate follows a world that changes pace.
    const MEMORY: u32 = 64;

    pub fn observe(&mut self, exposure: u32, lapses: u32) {
        self.exposure = self.exposure.saturating_add(exposure);
        self.lapses += lapses;
        if self.lapses > Self::MEMORY || self.exposure > Self::MEMORY << 10 {
            (self.exposure, self.lapses) = (self.exposure / 2, self.lapses / 2);
        }
    }

    /// The chance that an option still stands after `ticks`. One lapse is assumed to be imminent.
    fn survival(&self, ticks: f64) -> f64 {
        (-f64::from(self.lapses + 1) / f64::from(self.exposure + 1) * ticks).exp()
    }
}

impl<D: Domain, W: Watcher<D>> Cycle<'_, D, W> {
    /// Deliberates if the strategy says so. For a watcher, it also finds out, free of charge,
    /// what came or would have come of that.
    pub fn consider(&mut self) -> Result<(), D::Error> {
        let deliberated = self.reconsider();
        if !W::WATCHES || self.mind.news.is_empty() {
            return if deliberated { self.deliberate() } else { Ok(()) };
        }
        let before = self.intentions();
        let after = if deliberated {
            self.deliberate()?;
            self.intentions()
        } else {
            let (mut mind, mut unwatched) = (self.mind.clone(), ());
            let mut imagined = Cycle::new(&mut mind, self.domain, self.control, &mut unwatched);
            imagined.deliberate()?;
            imagined.domain.charge(false);
            imagined.intentions()
        };
        self.watcher.note(Note::Considered { deliberated, changes: !same(&before, &after) });
        Ok(())
    }

    fn reconsider(&self) -> bool {
        let news = &self.mind.news;
        match self.control.reconsider {
            Reconsider::Bold => false,
            Reconsider::Cautious => news.actions > 0,
            Reconsider::Every(actions) => news.actions >= actions.get(),
            _ if news.lost => true,
            // One action between deliberations, or a busy world would leave time for none.
            _ if news.actions == 0 => false,
            Reconsider::Events => self.candidates().next().is_some(),
            Reconsider::Adaptive => self.candidates().any(|option| self.pays(option)),
        }
    }

    /// What the news may have made worth adopting, or planning for.
    fn candidates(&self) -> impl Iterator<Item = D::Desire> {
        let mind = &*self.mind;
        let is_open = mind.news.surprised && !D::EXCLUSIVE;
        let desires = if is_open { &mind.options } else { &mind.news.opportunities };
        desires.iter().copied().filter(|desire| {
            !mind.ends.contains(desire)
                && !mind.hopeless.contains(desire)
                && !self.is_outranked(*desire)
        })
    }

    /// Whether deliberating now about `option` is expected to gain more than its delay loses.
    fn pays(&self, option: D::Desire) -> bool {
        let mind = &*self.mind;
        let value = |desire| self.domain.value(&mind.beliefs, desire);
        let survival = |ticks| mind.experience.survival(ticks);
        let (price, left) = (f64::from(mind.experience.price), mind.plan.len() as f64);
        let held: f64 = mind.ends.iter().map(|&end| value(end)).sum();
        match self.domain.distance(&mind.beliefs, option).filter(|_| D::EXCLUSIVE) {
            // It is one or the other, so compare what each is expected to earn in a tick.
            Some(distance) => {
                let switch = price + f64::from(distance.max(1));
                value(option) * survival(switch) / switch > held * survival(left) / left
            }
            // Putting it off risks the option until the plan ends; thinking risks what is held.
            None => value(option) * (1.0 - survival(left)) > held * (1.0 - survival(price)),
        }
    }
}
