//! The agent's state, and the one control loop.

mod filter;
mod means;
mod reconsider;
mod remaining;

use std::hash::{Hash, Hasher};

use crate::{Commitment, Control, Domain, Dropping, Note, Reconsider, Revision, Watcher};
use means::Recipe;
use reconsider::{Experience, News};
use remaining::Remaining;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Command<Action> {
    Do(Action),
    /// Go on with the action that is under way.
    Continue,
    /// This tick goes on thinking.
    Think,
    /// There is nothing to do until something changes.
    Wait,
}

/// All that an agent carries from one step to the next. It takes finitely many values if the
/// beliefs do.
pub struct Agent<D: Domain>(Mind<D::Beliefs, D::Desire, D::Action>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Mind<Beliefs, Desire, Action: PartialEq> {
    beliefs: Beliefs,
    options: Vec<Desire>,
    /// The options that the last deliberation proved impossible.
    hopeless: Vec<Desire>,
    /// The intentions that the plan achieves.
    ends: Vec<Desire>,
    /// The other intentions.
    suspended: Vec<Desire>,
    plan: Remaining<Action>,
    /// Whether the plan is known to be sound.
    checked: bool,
    /// Ticks of thinking still to pay for.
    owed: u32,
    news: News<Desire>,
    experience: Experience,
    /// The newest last.
    library: Vec<Recipe<Desire, Action>>,
}

impl<D: Domain> Agent<D> {
    pub fn new(beliefs: D::Beliefs) -> Self {
        Agent::resume(beliefs, Vec::new())
    }

    /// An agent that already holds these intentions, and has yet to plan for them.
    pub fn resume(beliefs: D::Beliefs, intentions: Vec<D::Desire>) -> Self {
        Agent(Mind {
            beliefs,
            options: Vec::new(),
            hopeless: Vec::new(),
            ends: intentions,
            suspended: Vec::new(),
            plan: Remaining::NONE,
            checked: false,
            owed: 0,
            news: News { surprised: true, ..News::none() },
            experience: Experience::default(),
            library: Vec::new(),
        })
    }

    pub fn beliefs(&self) -> &D::Beliefs {
        &self.0.beliefs
    }

    /// What is wanted, and not known to be impossible.
    pub fn desires(&self) -> impl Iterator<Item = D::Desire> {
        self.0.options.iter().copied().filter(|option| !self.0.hopeless.contains(option))
    }

    /// What is wanted, and was proved impossible when it last deliberated.
    pub fn hopeless(&self) -> &[D::Desire] {
        &self.0.hopeless
    }

    pub fn intentions(&self) -> impl Iterator<Item = D::Desire> {
        self.0.ends.iter().chain(&self.0.suspended).copied()
    }

    /// The actions after the one that it last commanded.
    pub fn plan(&self) -> &[D::Action] {
        &self.0.plan
    }

    /// One turn of the control loop, from a percept to a command.
    pub fn step<W: Watcher<D>>(
        &mut self,
        domain: &mut D,
        control: &Control,
        percept: &D::Percept,
        watcher: &mut W,
    ) -> Result<Command<D::Action>, D::Error> {
        let mut cycle = Cycle::new(&mut self.0, domain, control, watcher);
        if cycle.perceive(percept)?.busy {
            return Ok(Command::Continue);
        }
        cycle.mind.owed = cycle.mind.owed.saturating_sub(1);
        if cycle.mind.owed == 0 {
            cycle.think()?;
            cycle.pay();
        }
        Ok(cycle.execute())
    }
}

/// One turn in progress.
struct Cycle<'a, D: Domain, W> {
    mind: &'a mut Mind<D::Beliefs, D::Desire, D::Action>,
    domain: &'a mut D,
    control: &'a Control,
    watcher: &'a mut W,
    deliberated: bool,
    replanned: bool,
}

impl<'a, D: Domain, W: Watcher<D>> Cycle<'a, D, W> {
    fn new(
        mind: &'a mut Mind<D::Beliefs, D::Desire, D::Action>,
        domain: &'a mut D,
        control: &'a Control,
        watcher: &'a mut W,
    ) -> Self {
        Cycle { mind, domain, control, watcher, deliberated: false, replanned: false }
    }

    /// Revises the beliefs; then the opportunity analyser notes which options came and went.
    fn perceive(&mut self, percept: &D::Percept) -> Result<Revision, D::Error> {
        let mind = &mut *self.mind;
        let revision = self.domain.revise(&mut mind.beliefs, percept)?;
        mind.news.surprised |= revision.surprised;
        mind.checked &= !revision.surprised;
        let known = mind.options.len();
        self.domain.options(&mind.beliefs, &mut mind.options)?;
        let (old, new) = mind.options.split_at(known);
        let mut lapses = 0;
        for &desire in old.iter().filter(|desire| !new.contains(desire)) {
            mind.news.opportunities.retain(|other| *other != desire);
            mind.hopeless.retain(|other| *other != desire);
            if !self.domain.succeeded(&mind.beliefs, desire) {
                lapses += 1;
                mind.news.lost |= mind.ends.contains(&desire) || mind.suspended.contains(&desire);
                self.watcher.note(Note::Lapsed(desire));
            }
        }
        for &desire in new.iter().filter(|desire| !old.contains(desire)) {
            mind.news.opportunities.push(desire);
            self.watcher.note(Note::Arose(desire));
        }
        if self.control.reconsider == Reconsider::Adaptive {
            mind.experience.observe(revision.elapsed.saturating_mul(known as u32), lapses);
        }
        mind.options.drain(..known);
        Ok(revision)
    }

    fn think(&mut self) -> Result<(), D::Error> {
        if self.control.alert || self.mind.plan.is_empty() {
            self.review();
        }
        if self.mind.plan.is_empty() {
            return if self.mind.news.is_empty() { Ok(()) } else { self.deliberate() };
        }
        self.consider()?;
        if self.control.monitors && !self.mind.plan.is_empty() && !self.is_sound()? {
            self.replan()?;
            if self.mind.plan.is_empty() {
                self.deliberate()?;
            }
        }
        Ok(())
    }

    /// Drops the intentions that are over, as far as that shows without a search.
    fn review(&mut self) {
        let is_open = self.control.commitment == Commitment::OpenMinded;
        loop {
            let Mind { beliefs, options, ends, suspended, .. } = &*self.mind;
            let over = ends.iter().chain(suspended).find_map(|&intention| {
                if self.domain.succeeded(beliefs, intention) {
                    Some((intention, Dropping::Achieved))
                } else {
                    (is_open && !options.contains(&intention))
                        .then_some((intention, Dropping::Undesired))
                }
            });
            let Some((intention, reason)) = over else { return };
            // Unless it came about as planned, the plan may have steps that served only this end.
            let as_planned = reason == Dropping::Achieved && self.mind.checked;
            if self.mind.ends.contains(&intention) && (!as_planned || self.mind.ends.len() == 1) {
                self.mind.plan.clear();
                self.mind.news.lost = true;
            }
            self.give_up(intention, reason);
        }
    }

    fn give_up(&mut self, intention: D::Desire, reason: Dropping<D::Desire>) {
        self.mind.ends.retain(|other| *other != intention);
        self.mind.suspended.retain(|other| *other != intention);
        self.watcher.note(Note::Dropped(intention, reason));
    }

    fn intentions(&self) -> Vec<D::Desire> {
        [&self.mind.ends[..], &self.mind.suspended].concat()
    }

    fn pay(&mut self) {
        self.mind.owed = self.domain.charge(self.deliberated);
        if self.deliberated && self.control.reconsider == Reconsider::Adaptive {
            self.mind.experience.price = self.mind.owed;
        }
    }

    fn execute(&mut self) -> Command<D::Action> {
        let mind = &mut *self.mind;
        if mind.owed > 0 {
            // The plan starts later than it was meant to.
            mind.checked = false;
            return Command::Think;
        }
        let Some(action) = mind.plan.take_first() else { return Command::Wait };
        self.domain.begin(&mut mind.beliefs, &action);
        mind.news.count_action(self.control.reconsider);
        Command::Do(action)
    }
}

impl<D: Domain> Clone for Agent<D> {
    fn clone(&self) -> Self {
        Agent(self.0.clone())
    }
}

impl<D: Domain> PartialEq for Agent<D> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<D: Domain> Eq for Agent<D> {}

impl<D: Domain> Hash for Agent<D> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<D: Domain> std::fmt::Debug for Agent<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
