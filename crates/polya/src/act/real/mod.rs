//! Runs against a real environment, written ahead in a journal so that they can resume.

mod referee;
mod resume;

use std::time::{Duration, Instant, SystemTime};

use polya_base::{Budget, Limit, join_and};
use polya_bdi::{Act, Command, Percept, Wish};
use polya_model::{Dimension, ExprKind, Measure, Model, Step, Style};
use polya_world::DesireId;
use serde_json::Value as Json;

use self::referee::Referee;
use super::journal::{Entry, Journal};
use super::wire::{self, Slots};
use super::{Action, Actor, DEFAULT_STEPS, Environment, Log, Outcome, Run, Trouble};
use crate::{Status, files};

pub struct Session<'w> {
    actor: Actor<'w>,
    run: &'w Run,
    slots: Slots<'w>,
    referee: Referee<'w>,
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

/// Tells instances of one problem apart by their start and their givens, as the protocol writes
/// them. A mended operator leaves it the same, and so does a later release.
fn instance(model: &Model) -> String {
    let start = model.initial.iter().enumerate();
    let mut facts: Vec<_> = start
        .map(|(slot, value)| {
            format!("{} {}", model.slot_name(slot), wire::slot(model, slot, value))
        })
        .collect();
    for given in &model.givens {
        let entries = given.entries.iter().map(|(key, value)| (&key[..], value));
        for (key, value) in entries.chain(given.default.iter().map(|value| (&[][..], value))) {
            let parts = key.iter().chain([value]).map(|it| wire::write(model, it, &Measure::Pure));
            facts.push(format!("{} {}", given.signature.name, parts.collect::<Json>()));
        }
    }
    facts.sort();
    files::digest(&facts.iter().map(String::as_str).collect::<Vec<_>>())
}

impl<'w> Session<'w> {
    pub fn open(
        actor: Actor<'w>,
        run: &'w Run,
        budget: &Budget,
        log: &mut Log<'_, '_>,
    ) -> Result<Self, Trouble> {
        let model = actor.model();
        let salt = format!("{:?} {}", SystemTime::now(), std::process::id());
        let (slots, name) = (Slots::new(model), files::digest(&[&salt])[..12].to_owned());
        let mut session = Session {
            referee: Referee::new(actor.space.world()),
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
            let (journal, entries) = Journal::open(path, problem, Some(instance(model)))?;
            session.journal = Some(journal);
            session.replay(entries, budget, log).map_err(|trouble| match trouble {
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
            let command = self.look(environment, budget, log)?;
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
        budget: &Budget,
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
        self.referee.note_report(&values);
        let percept =
            Percept::Reported { values, failed: std::mem::take(&mut self.failed), elapsed };
        let command = self.actor.step(&percept, log)?;
        self.referee.judge(self.actor.agent.beliefs().likeliest(), log.report.time, budget)?;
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
        let own = &self.actor.model().world;
        let is_undecided = own.tasks.first().is_some_and(|task| task.reach.is_some())
            && self.referee.verdict.is_none();
        if let Some((false, time)) = self.referee.verdict {
            let loss = own.tasks.first().map_or("Met an illegal state".into(), |task| {
                format!("Lost the task {}", task.name)
            });
            log.conclude(Status::Failed, &format!("{loss} at time {time}, and ended"));
        } else if !is_over {
            log.stop_at("steps", "Stopped");
        } else if is_undecided || !log.report.unmet.is_empty() || !log.report.intentions.is_empty()
        {
            self.actor.conclude_stuck(log);
        } else {
            self.conclude_well(log);
        }
    }

    fn conclude_well(&self, log: &mut Log<'_, '_>) {
        let has_only_goals = self.actor.model().world.desires.is_empty();
        let verdict = if has_only_goals { "Reached the goal" } else { "Finished" };
        let unseen = self.referee.unseen();
        if unseen.is_empty() || self.actor.space.possible(self.actor.agent.beliefs()).is_some() {
            return log.conclude(Status::Ok, verdict);
        }
        log.report.warnings.push(format!(
            "Success is predicted, not seen: the space leaves some things open, and the \
             environment did not report all of {}.",
            join_and(unseen)
        ));
        log.conclude(Status::Ok, &format!("{verdict}, as far as it can tell,"));
    }
}
