//! Taking a run up again from its journal.

use polya_base::Budget;
use polya_bdi::{Act, Agent, Domain, Percept, Wish};
use polya_model::Style;

use super::Session;
use crate::act::journal::Entry;
use crate::act::{Environment, Log, Outcome, Trouble, wire};

impl Session<'_> {
    /// Recovers the beliefs and intentions of the journal's last moment. The plan is made afresh.
    pub(super) fn replay(
        &mut self,
        entries: Vec<Entry>,
        budget: &Budget,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Trouble> {
        let (model, space) = (self.actor.model(), &mut self.actor.space);
        let (mut beliefs, mut intended, mut actions) = (space.beliefs(), Vec::new(), 0);
        for entry in entries {
            match entry {
                Entry::Observed { at, elapsed, state } => {
                    let (values, failed) =
                        (self.slots.read(&state)?, std::mem::take(&mut self.failed));
                    space.revise(&mut beliefs, &Percept::Reported { values, failed, elapsed })?;
                    log.report.time += u64::from(elapsed);
                    self.referee.judge(beliefs.likeliest(), log.report.time, budget)?;
                    self.origin.get_or_insert(at);
                }
                Entry::Started { action, intentions } => {
                    let unknown =
                        || format!("an action `{}` that is no step of it", action.operator);
                    let step = wire::step(model, &action).ok_or_else(unknown)?;
                    (self.pending, intended, actions) =
                        (Some((action, step)), intentions, actions + 1);
                }
                Entry::Unsent { .. } => self.pending = None,
                Entry::Done { .. } | Entry::Failed { .. } => {
                    let (_, step) = self.pending.take().expect("the journal is in order");
                    space.begin(&mut beliefs, &Act::plain(step));
                    self.failed = matches!(entry, Entry::Failed { .. });
                }
            }
        }
        if self.origin.is_some() {
            log.say(
                "resume",
                "",
                format!("the journal has {}", polya_base::count(actions, "action")),
            );
        }
        beliefs.forgive();
        let mut intentions = self.desires();
        intentions.retain(|&id| {
            beliefs.wish(id) != Wish::Achieved && intended.contains(&self.actor.name(id))
        });
        for &id in &intentions {
            log.explain(
                "adopt",
                self.actor.name(id),
                Some("resumed"),
                "it was intended when the last run ended",
            );
        }
        self.actor.agent = Agent::resume(beliefs, intentions);
        Ok(())
    }

    /// Finds out what came of the action that the last run left unconfirmed.
    pub(super) fn settle(
        &mut self,
        environment: &mut dyn Environment,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Trouble> {
        let Some((action, step)) = self.pending.clone() else { return Ok(()) };
        let (outcome, source) = match &self.run.unconfirmed {
            Some(outcome) => (outcome.clone(), "you say"),
            None => (environment.query(&action)?, "the environment says"),
        };
        self.close(&outcome)?;
        let words = match outcome {
            Outcome::Done => "was done",
            Outcome::NotStarted => "never began",
            _ => "failed",
        };
        let shown = self.actor.model().show_step(&step, Style::Code);
        log.say("confirm", shown, format!("{source} that it {words}"));
        if outcome != Outcome::NotStarted {
            let mut beliefs = self.actor.agent.beliefs().clone();
            self.actor.space.begin(&mut beliefs, &Act::plain(step));
            self.actor.agent = Agent::resume(beliefs, self.actor.agent.intentions().collect());
        }
        Ok(())
    }
}
