//! IRMA's means-ends analyser and plan library.

use std::sync::Arc;

use super::{Cycle, Remaining};
use crate::{Commitment, Domain, Dropping, Note, Watcher};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe<Desire, Action> {
    ends: Vec<Desire>,
    plan: Arc<[Action]>,
}

/// A plan that has been checked against the present beliefs, and what it achieves.
pub struct Means<D: Domain> {
    pub ends: Vec<D::Desire>,
    pub plan: Vec<D::Action>,
    from_library: bool,
}

pub fn same<T: PartialEq>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && a.iter().all(|item| b.contains(item))
}

impl<D: Domain, W: Watcher<D>> Cycle<'_, D, W> {
    /// The shortest sound ending of a plan in the library, or else a new plan.
    pub fn means(&mut self, ends: Vec<D::Desire>) -> Result<Option<Means<D>>, D::Error> {
        if D::EXCLUSIVE && ends.len() > 1 {
            return Ok(None);
        }
        let beliefs = &self.mind.beliefs;
        let recipes = self.mind.library.iter().rev().filter(|recipe| same(&recipe.ends, &ends));
        let longest = recipes.clone().map(|recipe| recipe.plan.len()).max().unwrap_or(0);
        for length in 1..=longest {
            for Recipe { plan, .. } in recipes.clone().filter(|r| r.plan.len() >= length) {
                let plan = &plan[plan.len() - length..];
                if self.domain.sound(beliefs, plan, &ends)? {
                    return Ok(Some(Means { ends, plan: plan.to_vec(), from_library: true }));
                }
            }
        }
        match self.domain.plan(beliefs, &ends)? {
            Some(plan) if self.domain.sound(beliefs, &plan, &ends)? => {
                Ok(Some(Means { ends, plan, from_library: false }))
            }
            _ => Ok(None),
        }
    }

    /// Those of `intentions` that are possible now, and would not be after the plan.
    pub fn foreclosed(
        &mut self,
        plan: &[D::Action],
        intentions: &[D::Desire],
    ) -> Result<Vec<D::Desire>, D::Error> {
        let mut lost = Vec::new();
        for &intention in intentions {
            if self.domain.impossible(&self.mind.beliefs, plan, intention)?
                && !self.domain.impossible(&self.mind.beliefs, &[], intention)?
            {
                lost.push(intention);
            }
        }
        Ok(lost)
    }

    pub fn commit(&mut self, Means { ends, plan, from_library }: Means<D>) {
        if W::WATCHES {
            self.watcher.note(Note::Planned {
                plan: plan.clone(),
                ends: ends.clone(),
                from_library,
            });
        }
        let (mind, plan) = (&mut *self.mind, Arc::<[_]>::from(plan));
        if !from_library && self.control.library > 0 {
            if mind.library.len() == self.control.library {
                mind.library.remove(0);
            }
            mind.library.push(Recipe { ends: ends.clone(), plan: plan.clone() });
        }
        (mind.ends, mind.plan, mind.checked) = (ends, Remaining::new(plan), true);
    }

    pub fn is_sound(&mut self) -> Result<bool, D::Error> {
        let mind = &mut *self.mind;
        mind.checked = mind.checked || self.domain.sound(&mind.beliefs, &mind.plan, &mind.ends)?;
        if !mind.checked {
            self.watcher.note(Note::Unsound);
        }
        Ok(mind.checked)
    }

    /// Plans for as many intentions as it can, the best first. The others are suspended, or
    /// dropped if they are impossible and the commitment allows it.
    pub fn replan(&mut self) -> Result<(), D::Error> {
        self.replanned = true;
        let mut intentions = self.intentions();
        // A loop that is not alert still holds these, but there is nothing to plan for them.
        intentions.retain(|&intention| !self.domain.succeeded(&self.mind.beliefs, intention));
        self.rank(&mut intentions);
        let (mut best, mut suspended) = (None::<Means<D>>, Vec::new());
        if intentions.len() > 1 {
            best = self.means(intentions.clone())?;
        }
        for intention in if best.is_some() { Vec::new() } else { intentions } {
            let ends = best.iter().flat_map(|means| &means.ends).copied().chain([intention]);
            match self.means(ends.collect())? {
                Some(means) if self.foreclosed(&means.plan, &suspended)?.is_empty() => {
                    best = Some(means)
                }
                None if self.control.commitment != Commitment::Blind
                    && self.domain.impossible(&self.mind.beliefs, &[], intention)? =>
                {
                    self.give_up(intention, Dropping::Impossible)
                }
                _ => suspended.push(intention),
            }
        }
        for intention in self.intentions() {
            if self.domain.succeeded(&self.mind.beliefs, intention) {
                self.give_up(intention, Dropping::Achieved);
            } else if suspended.contains(&intention) && self.mind.ends.contains(&intention) {
                self.watcher.note(Note::Suspended(intention));
            }
        }
        self.mind.suspended = suspended;
        match best {
            // A sound plan is not given up for one that achieves no more.
            Some(means)
                if self.mind.checked
                    && !self.mind.plan.is_empty()
                    && same(&means.ends, &self.mind.ends) => {}
            Some(means) => self.commit(means),
            None => (self.mind.ends, self.mind.plan) = (Vec::new(), Remaining::NONE),
        }
        Ok(())
    }
}
