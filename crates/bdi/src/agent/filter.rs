//! Deliberation by value, through IRMA's compatibility filter and its override.

use super::means::Means;
use super::{Cycle, News};
use crate::{Adoption, Commitment, Domain, Dropping, Note, Refusal, Watcher};

struct Accommodation<D: Domain> {
    means: Means<D>,
    /// The intentions that the plan rules out.
    rivals: Vec<D::Desire>,
}

impl<D: Domain, W: Watcher<D>> Cycle<'_, D, W> {
    /// A desire's value; for each tick that it takes, if that is known.
    pub fn worth(&self, desire: D::Desire) -> f64 {
        let ticks = self.domain.distance(&self.mind.beliefs, desire).unwrap_or(1).max(1);
        self.domain.value(&self.mind.beliefs, desire) / f64::from(ticks)
    }

    pub fn rank(&self, desires: &mut [D::Desire]) {
        desires.sort_by(|&a, &b| self.worth(b).total_cmp(&self.worth(a)));
    }

    /// Whether it is plain, without planning, that the option loses to the intention.
    pub fn is_outranked(&self, option: D::Desire) -> bool {
        D::EXCLUSIVE && self.mind.ends.iter().any(|&end| self.worth(end) >= self.worth(option))
    }

    pub fn deliberate(&mut self) -> Result<(), D::Error> {
        self.review();
        if !self.control.remembers {
            self.intentions().into_iter().for_each(|old| self.give_up(old, Dropping::PlanEnded));
            self.mind.plan.clear();
        }
        self.mind.news = News::none();
        self.mind.hopeless.clear();
        let holds_any = !self.mind.ends.is_empty() || !self.mind.suspended.is_empty();
        self.deliberated |= holds_any || !self.mind.options.is_empty();
        if holds_any
            && !self.replanned
            && (self.mind.plan.is_empty() || !self.is_sound()? || !self.mind.suspended.is_empty())
        {
            self.replan()?;
        }
        let mut options = self.mind.options.clone();
        options.retain(|d| !self.mind.ends.contains(d) && !self.mind.suspended.contains(d));
        self.rank(&mut options);
        let mut chosen = None;
        for option in options {
            if let Some(means) = self.filter(option)? {
                self.mind.ends.clone_from(&means.ends);
                chosen = Some(means);
            }
        }
        chosen.into_iter().for_each(|means| self.commit(means));
        Ok(())
    }

    /// Adopts the option if it can, and gives the plan for the intentions that then stand.
    fn filter(&mut self, option: D::Desire) -> Result<Option<Means<D>>, D::Error> {
        if self.is_outranked(option) {
            if W::WATCHES {
                self.decline(option, Refusal::IncompatibleWith(self.mind.ends.clone()));
            }
            return Ok(None);
        }
        let Some(alone) = self.means(vec![option])? else {
            let is_hopeless = self.domain.impossible(&self.mind.beliefs, &[], option)?;
            self.mind.hopeless.extend(is_hopeless.then_some(option));
            self.decline(option, if is_hopeless { Refusal::Impossible } else { Refusal::NoPlan });
            return Ok(None);
        };
        let Accommodation { means, rivals } = self.accommodate(alone)?;
        let outweighs = self.control.commitment == Commitment::OpenMinded
            && self.worth(option) > rivals.iter().map(|&rival| self.worth(rival)).sum();
        let reason = if rivals.is_empty() {
            let held = self.intentions();
            if held.is_empty() { Adoption::Best } else { Adoption::CompatibleWith(held) }
        } else if outweighs {
            rivals.iter().for_each(|&rival| self.give_up(rival, Dropping::OutweighedBy(option)));
            Adoption::Outweighs(rivals)
        } else {
            self.decline(option, Refusal::IncompatibleWith(rivals));
            return Ok(None);
        };
        self.watcher.note(Note::Adopted(option, reason));
        Ok(Some(means))
    }

    /// Widens an option's plan to as many intentions as it can.
    fn accommodate(&mut self, mut means: Means<D>) -> Result<Accommodation<D>, D::Error> {
        let (mut ends, mut rivals) = (self.mind.ends.clone(), Vec::new());
        if ends.len() > 1
            && let Some(all) = self.means([&ends[..], &means.ends].concat())?
        {
            (means, ends) = (all, Vec::new());
        }
        self.rank(&mut ends);
        for end in ends {
            match self.means([&[end], &means.ends[..]].concat())? {
                Some(wider) => means = wider,
                None => rivals.push(end),
            }
        }
        rivals.extend(self.foreclosed(&means.plan, &self.mind.suspended.clone())?);
        Ok(Accommodation { means, rivals })
    }

    fn decline(&mut self, option: D::Desire, reason: Refusal<D::Desire>) {
        self.watcher.note(Note::Declined(option, reason));
    }
}
