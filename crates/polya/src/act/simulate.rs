//! Runs in a file's own world. They are judged by the simulator, whatever the agent believes.

use polya_base::Budget;
use polya_bdi::{Command, Percept, Setup};
use polya_model::{Stop, Style};
use polya_world::{Agent, Assignment, Change, MoveId, Outcome, Simulator, Tick, World};

use super::{Actor, DEFAULT_STEPS, Log, Run, Trouble};
use crate::Status;

/// With more outcomes of luck than this, a world is not tested for standing still.
const MOST_LUCKS: usize = 1 << 12;

struct Stage<'w> {
    world: &'w World,
    simulator: Simulator<'w>,
    task: Option<(usize, &'w Assignment)>,
    last_tick: u64,
}

impl<'w> Stage<'w> {
    fn new(world: &'w World, task: Option<usize>, run: &Run) -> Result<Self, Stop> {
        let task = task.map(|at| (at, &world.tasks()[at]));
        let own = task.and_then(|(_, task)| task.horizon.max(task.deadline));
        let may_be_endless = world.model().is_world() || run.agent.is_some();
        let last_tick =
            run.steps.or(own).unwrap_or(if may_be_endless { DEFAULT_STEPS } else { u64::MAX });
        Ok(Stage { world, simulator: Simulator::new(world, run.seed)?, task, last_tick })
    }

    fn verdict(&self) -> Option<bool> {
        self.simulator.verdict(self.task?.0)
    }

    /// Whether rewards are counted up to a set time, whatever becomes of the task.
    fn has_horizon(&self) -> bool {
        self.task.is_some_and(|(_, task)| task.horizon.is_some())
    }

    fn is_over(&self) -> bool {
        self.simulator.time() >= self.last_tick
    }

    /// Whether nothing can change while this move is repeated.
    fn stands_still(&mut self, order: MoveId) -> Result<bool, Stop> {
        let (luck, state) = (self.world.luck(), self.simulator.packed().to_vec());
        let Some(lucks) = luck.count().filter(|&count| count <= MOST_LUCKS) else {
            return Ok(false);
        };
        if self.simulator.desires().live().iter().any(|live| live.left.is_some())
            || self.world.noise().count() != Some(1)
            || !self.world.model().world.rewards.is_empty()
        {
            return Ok(false);
        }
        for at in 0..lucks {
            let mut next = state.clone();
            self.simulator.engine().next(&mut next, order, &luck.nth(at))?;
            if next != state {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn record(&self, order: MoveId, tick: &Tick, log: &mut Log<'_, '_>) {
        log.report.time = self.simulator.time();
        if tick.happened.outcome == Outcome::Refused {
            log.say("fail", self.world.show_move(order), "it does not apply");
        }
        self.world
            .describe_events(&tick.happened)
            .into_iter()
            .for_each(|text| log.say("event", "", text));
        for (id, change) in &tick.desires {
            let name = self.world.desires()[id.index()].name.clone();
            match change {
                Change::Achieved(_) => log.report.achieved.push(name),
                Change::Expired => log.report.unmet.push(name),
                _ => {}
            }
        }
    }

    /// Fills in the figures, and the verdict if there is one.
    fn judge(&self, log: &mut Log<'_, '_>) -> bool {
        let (model, score) = (self.world.model(), self.simulator.score());
        log.show_state(model, &self.simulator.state());
        log.report.value = (!model.world.desires.is_empty()).then(|| score.earned.to_f64());
        log.report.reward = (!model.world.rewards.is_empty()).then(|| score.reward.to_f64());
        let live = self.simulator.desires().live().iter();
        log.report
            .unmet
            .extend(live.map(|live| self.world.desires()[live.id.index()].name.clone()));
        let Some((_, task)) = self.task else {
            let is_settled =
                self.is_over() || log.report.unmet.len() + log.report.intentions.len() == 0;
            if is_settled {
                log.conclude(Status::Ok, if self.is_over() { "Stopped" } else { "Finished" });
            }
            return is_settled;
        };
        let name = &task.name;
        match (self.verdict(), model.world.tasks.is_empty()) {
            (Some(true), true) => log.conclude(Status::Ok, "Reached the goal"),
            (Some(true), false) => log.conclude(Status::Ok, &format!("Won the task {name}")),
            (Some(false), true) => log.conclude(Status::Failed, "Met an illegal state"),
            (Some(false), false) => log.conclude(Status::Failed, &format!("Lost the task {name}")),
            (None, _) if task.reach.is_none() => {
                log.conclude(Status::Ok, &format!("Still keeping to the task {name}"))
            }
            (None, _) if self.is_over() => log.stop_at("steps", "Stopped short of the goal"),
            (None, _) => return false,
        }
        true
    }
}

pub fn agent(
    mut actor: Actor<'_>,
    setup: Setup,
    run: &Run,
    log: &mut Log<'_, '_>,
) -> Result<(), Trouble> {
    let mut stage = Stage::new(actor.space.world(), setup.task, run)?;
    let has_only_goals = actor.model().world.desires.is_empty();
    let (is_exact, mut idle) = (stage.world.bodies()[setup.body.index()].exact, None);
    loop {
        let command = actor.step(&Percept::Sensed(stage.simulator.see(setup.body)?), log)?;
        #[cfg(feature = "serve")]
        super::moments::keep(&stage.simulator, Some(&actor), run, log);
        let order = actor.space.order(actor.agent.beliefs());
        let is_waiting = command == Command::Wait;
        let is_free =
            is_waiting && actor.agent.desires().chain(actor.agent.intentions()).next().is_none();
        let is_decided = match stage.verdict() {
            Some(won) => !won || is_free,
            None => is_free && has_only_goals && !actor.agent.hopeless().is_empty(),
        };
        let was_idle = std::mem::replace(&mut idle, is_waiting.then(|| actor.agent.clone()));
        // Imperfect sensors may learn something from a world that does not move.
        let is_settled = is_waiting && (is_exact || was_idle == idle);
        if stage.is_over()
            || !stage.has_horizon() && (is_decided || is_settled && stage.stands_still(order)?)
        {
            break;
        }
        if let Command::Do(act) = &command {
            actor.announce(act, log);
        }
        let tick = stage.simulator.step(order)?;
        stage.record(order, &tick, log);
    }
    if !stage.judge(log) {
        actor.conclude_stuck(log);
    }
    Ok(())
}

pub fn controller(
    world: &World,
    agent: &Agent,
    task: Option<usize>,
    run: &Run,
    budget: &Budget,
    log: &mut Log<'_, '_>,
) -> Result<(), Trouble> {
    let (mut stage, mut memory) = (Stage::new(world, task, run)?, 0);
    let (mut seen, mut is_under_way) = (Vec::new(), false);
    while !stage.is_over() && (stage.has_horizon() || stage.verdict().is_none()) {
        budget.check()?;
        #[cfg(feature = "serve")]
        super::moments::keep(&stage.simulator, None, run, log);
        let percept = stage.simulator.see(agent.body)?;
        if percept != seen {
            log.say("see", world.show_percept(agent.body, &percept), "");
            seen = percept;
        }
        let before = memory;
        let (command, tick) = stage.simulator.control(agent, &mut memory)?;
        let (name, order) = &world.bodies()[agent.body.index()].commands[command];
        if let Some(step) = world.step(*order).filter(|_| !is_under_way) {
            log.report.actions.push(world.model().show_step(step, Style::Plan));
            let shown = world.show_move(*order);
            log.say(
                "do",
                &shown,
                if *name == shown { String::new() } else { format!("the command {name}") },
            );
        }
        if memory != before {
            log.say("memory", &world.memories(agent.controller)[memory], "");
        }
        is_under_way = tick.happened.outcome == Outcome::UnderWay;
        stage.record(*order, &tick, log);
    }
    #[cfg(feature = "serve")]
    super::moments::keep(&stage.simulator, None, run, log);
    stage.judge(log);
    Ok(())
}
