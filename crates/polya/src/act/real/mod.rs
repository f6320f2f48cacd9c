//! Runs against a real environment, written ahead in a journal so that they can resume.

mod resume;

use std::time::{Duration, Instant, SystemTime};

use polya_base::{Budget, Limit};
use polya_bdi::{Act, Command, Percept, Wish};
use polya_model::{Dimension, ExprKind, Model, Step, Style};
use polya_world::DesireId;

use super::journal::{Entry, Journal};
use super::wire::{self, Slots};
use super::{Action, Actor, DEFAULT_STEPS, Environment, Log, Outcome, Run, Trouble};
use crate::{Status, files};

pub struct Session<'w> {
    actor: Actor<'w>,
    run: &'w Run,
    slots: Slots<'w>,
    journal: Option<Journal>,
    /// What begins the ids of this run's actions.
    name: String,
    /// The action that the journal has started and not finished.
    pending: Option<(Action, Step)>,
    /// Whether an action has failed since the last observation.
    failed: bool,
    /// The ticks since then, by the file's durations.
    elapsed: u64,
    /// When the first observation was made.
    origin: Option<u64>,
}

/// In milliseconds since 1970.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// The milliseconds in a tick, if the file gives it as a real length of time.
fn real_tick(model: &Model) -> Option<f64> {
    let tick = model.world.tick.as_ref()?;
    let is_time = |kind: &ExprKind| matches!(kind, ExprKind::Quantity(_, unit) if unit.dimension == Dimension::base("time"));
    tick.expr.walk().any(|part| is_time(&part.kind)).then(|| 1000.0 * tick.value.to_f64())
}

impl<'w> Session<'w> {
    pub fn open(actor: Actor<'w>, run: &'w Run, log: &mut Log<'_, '_>) -> Result<Self, Trouble> {
        let model = actor.model();
        let salt = format!("{:?} {}", SystemTime::now(), std::process::id());
        let (slots, name) = (Slots::new(model), files::digest(&[&salt])[..12].to_owned());
        let mut session = Session {
            actor,
            run,
            slots,
            journal: None,
            name,
            pending: None,
            failed: false,
            elapsed: 0,
            origin: None,
        };
        if let Some(path) = &run.journal {
            let problem = if model.problem.is_empty() { &model.space } else { &model.problem };
            let (journal, entries) = Journal::open(path, problem)?;
            session.journal = Some(journal);
            session.replay(entries, log).map_err(|trouble| match trouble {
                Trouble::Error(what) => format!(
                    "The journal {} does not fit this space: it has {what}.",
                    path.display()
                )
                .into(),
                other => other,
            })?;
        }
        Ok(session)
    }

    fn desires(&self) -> Vec<DesireId> {
        (0..self.actor.space.world().desires().len()).map(DesireId::new).collect()
    }

    pub fn run(
        mut self,
        environment: &mut dyn Environment,
        budget: &Budget,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Trouble> {
        let ending =
            self.settle(environment, log).and_then(|()| self.pursue(environment, budget, log));
        log.show_state(self.actor.model(), self.actor.agent.beliefs().likeliest());
        let Some((action, step)) = self.pending else {
            return match budget.check() {
                Err(Limit::Interrupted) if ending.is_err() => Err(Limit::Interrupted.into()),
                _ => ending,
            };
        };
        let advice = if self.journal.is_some() {
            "The next run with this journal will ask the environment, or you can say with --unconfirmed done|failed|not-started."
        } else {
            "Check before running again; with --journal, the next run would ask."
        };
        let step = self.actor.model().show_step(&step, Style::Code);
        let doubt =
            format!("It is not known whether {step} (id {}) took effect. {advice}", action.id);
        log.report.unconfirmed = Some(action);
        match ending {
            Err(Trouble::Error(cause)) => Err(format!("{cause}\n{doubt}").into()),
            _ => Err(doubt.into()),
        }
    }

    fn record(&mut self, entry: Entry) -> Result<(), String> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(&entry))
    }

    /// Records the outcome of the pending action.
    fn close(&mut self, outcome: &Outcome) -> Result<(), String> {
        let id = self.pending.as_ref().map(|pending| pending.0.id.clone()).unwrap_or_default();
        self.record(match outcome {
            Outcome::Done => Entry::Done { id },
            Outcome::Failed(message) => Entry::Failed { id, message: message.clone() },
            Outcome::NotStarted => Entry::Unsent { id },
            Outcome::Unknown => {
                return Err("The environment cannot say what came of an action.".into());
            }
        })?;
        (self.pending, self.failed) = (None, matches!(outcome, Outcome::Failed(_)));
        Ok(())
    }

    fn pursue(
        &mut self,
        environment: &mut dyn Environment,
        budget: &Budget,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Trouble> {
        let (mut steps_left, mut has_thought) = (self.run.steps.unwrap_or(DEFAULT_STEPS), false);
        loop {
            budget.check()?;
            let command = self.look(environment, log)?;
            let (agent, model) = (&self.actor.agent, self.actor.model());
            // Only an event can bring what no plan does.
            let has_hope = !model.world.events.is_empty()
                && agent.desires().chain(agent.intentions()).next().is_some()
                && self.actor.space.barred(agent.beliefs()).next().is_none();
            // If the world changes at every look, only the first look after thinking is free.
            if !std::mem::replace(&mut has_thought, command == Command::Think) && has_thought {
                continue;
            }
            let is_over = command == Command::Wait && !has_hope;
            if is_over || steps_left == 0 {
                self.conclude(is_over, log);
                return Ok(());
            }
            steps_left -= 1;
            // Thinking may have used up the time, and an action cannot be taken back.
            budget.check()?;
            match command {
                Command::Do(act) => self.perform(environment, &act, log)?,
                _ => self.pause(budget)?,
            }
        }
    }

    fn look(
        &mut self,
        environment: &mut dyn Environment,
        log: &mut Log<'_, '_>,
    ) -> Result<Command<Act>, Trouble> {
        let (state, at) = (environment.observe()?, now());
        let values =
            self.slots.read(&state).map_err(|what| format!("The environment reported {what}."))?;
        let (since, counted) =
            (at.saturating_sub(*self.origin.get_or_insert(at)), std::mem::take(&mut self.elapsed));
        let by_clock = |tick| ((since as f64 / tick) as u64).saturating_sub(log.report.time);
        let elapsed =
            real_tick(self.actor.model()).map_or(counted, by_clock).try_into().unwrap_or(u32::MAX);
        self.record(Entry::Observed { at, elapsed, state })?;
        log.report.time += u64::from(elapsed);
        let before = self.actor.agent.beliefs().clone();
        let percept =
            Percept::Reported { values, failed: std::mem::take(&mut self.failed), elapsed };
        let command = self.actor.step(&percept, log)?;
        for id in self.desires() {
            match (before.wish(id), self.actor.agent.beliefs().wish(id)) {
                (Wish::Live { .. }, Wish::Achieved) => {
                    log.report.achieved.push(self.actor.name(id))
                }
                (Wish::Live { .. }, Wish::Expired { .. }) => {
                    log.report.unmet.push(self.actor.name(id))
                }
                _ => {}
            }
        }
        Ok(command)
    }

    fn perform(
        &mut self,
        environment: &mut dyn Environment,
        act: &Act,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Trouble> {
        let (model, state) = (self.actor.model(), self.actor.agent.beliefs().likeliest());
        self.elapsed = self.actor.space.duration(state, &act.step).unwrap_or(1);
        let action = Action {
            id: format!("{}-{}", self.name, log.report.actions.len() + 1),
            operator: model[act.step.operator].name.clone(),
            args: wire::arguments(model, &act.step),
            agent: None,
        };
        self.record(Entry::Started {
            action: action.clone(),
            intentions: log.report.intentions.clone(),
        })?;
        self.pending = Some((action.clone(), act.step.clone()));
        self.actor.announce(act, log);
        let outcome = match environment.perform(&action)? {
            Outcome::NotStarted => Outcome::Failed("it was not started".into()),
            outcome => outcome,
        };
        self.close(&outcome)?;
        if let Outcome::Failed(message) = outcome {
            log.say("fail", model.show_step(&act.step, Style::Code), message);
        }
        Ok(())
    }

    fn pause(&mut self, budget: &Budget) -> Result<(), Limit> {
        let since = Instant::now();
        while let Some(left) = self.run.poll.checked_sub(since.elapsed()) {
            std::thread::sleep(left.min(Duration::from_millis(20)));
            budget.check()?;
        }
        self.elapsed = 1;
        Ok(())
    }

    fn conclude(&self, is_over: bool, log: &mut Log<'_, '_>) {
        let beliefs = self.actor.agent.beliefs();
        for id in self.desires() {
            // One that expired in an earlier run is no less unmet.
            let (wish, name) = (beliefs.wish(id), self.actor.name(id));
            if matches!(wish, Wish::Live { .. })
                || wish.is_expired() && !log.report.unmet.contains(&name)
            {
                log.report.unmet.push(name);
            }
        }
        if !is_over {
            log.stop_at("steps", "Stopped");
        } else if log.report.unmet.is_empty() && log.report.intentions.is_empty() {
            let has_only_goals = self.actor.model().world.desires.is_empty();
            log.conclude(Status::Ok, if has_only_goals { "Reached the goal" } else { "Finished" });
        } else {
            self.actor.conclude_stuck(log);
        }
    }
}
