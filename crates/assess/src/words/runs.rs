//! Runs, paths and controllers, line by line.

use polya_base::join_and;

use super::abridged;
use crate::{BelievedRun, Body, Controller, Id, Kind, Path, Sequence, Standing, System, Tape};

impl System<'_> {
    pub(crate) fn state_words(&self, state: Id) -> String {
        format!("`{}`", self.states.of(state))
    }

    /// Nothing, if the luck makes no difference to the `outcomes`.
    pub(crate) fn luck_words(&self, outcomes: &[Id], luck: Id) -> String {
        match outcomes.iter().all(|&outcome| outcome == outcomes[0]) {
            true => String::new(),
            false => format!("; luck is `{}`", self.luck[luck as usize].name),
        }
    }

    /// Nothing, if the percept only repeats the state.
    pub(crate) fn sight_words(&self, state: Id, percept: Id) -> Vec<String> {
        let seen = Some(self.percepts.of(percept)).filter(|seen| *seen != self.states.of(state));
        seen.map(|seen| format!("sees `{seen}`")).into_iter().collect()
    }

    /// How a run ends, where that is what it is told for.
    fn ending<T>(&self, run: &Sequence<T>, last: Id) -> String {
        let (time, place) = (run.steps.len(), self.state_words(last));
        match (run.repeats_from, self.standing(last), self.task.kind) {
            (Some(from), _, Kind::Reach) => {
                format!("Then back to {from}, for ever short of the goal.")
            }
            (Some(from), _, Kind::Keep) => format!("Then back to {from}, safe for ever."),
            (_, Standing::Won, _) => format!("{time}: in {place}, a goal."),
            (_, Standing::Lost, _) => format!("{time}: in {place}, which it had to avoid."),
            (.., Kind::Reach) => format!("{time}: in {place}, and the time is up."),
            (.., Kind::Keep) => format!("{time}: in {place}, safe up to the deadline."),
        }
    }

    /// The lines of a tape's steps, and the state that they lead to.
    pub(super) fn tape_words(
        &self,
        body: &Body,
        controller: &Controller,
        tape: &Tape,
    ) -> (Vec<String>, Id) {
        let (mut state, mut memory, mut steps) = (tape.start, controller.start, Vec::new());
        for &(noise, luck) in &tape.steps {
            let percept = self.seen(body, state)[noise as usize];
            let (command, next) = body.act(controller, memory, percept);
            steps.push((state, percept, command, luck));
            (state, memory) = (self.after(body, state, command)[luck as usize], next);
        }
        let line = |time: usize| {
            let (state, percept, command, luck) = steps[time];
            let mut parts = self.sight_words(state, percept);
            parts.push(format!("commands {}", body.effects[command as usize].0));
            let luck = self.luck_words(self.after(body, state, command), luck);
            format!("{time}: in {} it {}{luck}", self.state_words(state), join_and(parts))
        };
        (abridged(steps.len(), line), state)
    }

    pub(super) fn run_words(
        &self,
        body: &Body,
        controller: &Controller,
        tape: &Tape,
    ) -> Vec<String> {
        let (lines, last) = self.tape_words(body, controller, tape);
        [lines, vec![self.ending(tape, last)]].concat()
    }

    /// With a body, moves are called by its commands, and the luck is always given, as another
    /// path shares it.
    pub(super) fn path_words(&self, body: Option<&Body>, path: &Path) -> Vec<String> {
        let mut states = vec![path.start];
        for (time, &(step, luck)) in path.steps.iter().enumerate() {
            states.push(self.after_move(states[time], step)[luck as usize]);
        }
        let line = |time: usize| {
            let (step, luck) = path.steps[time];
            let command = body.and_then(|body| body.effects.iter().find(|effect| effect.1 == step));
            let name = command.map_or(&self.moves[step as usize], |effect| &effect.0);
            let luck = match body.filter(|_| self.luck.len() > 1) {
                Some(_) => format!("; luck is `{}`", self.luck[luck as usize].name),
                None => self.luck_words(self.after_move(states[time], step), luck),
            };
            format!("{time}: in {}, {name}{luck}", self.state_words(states[time]))
        };
        [abridged(path.steps.len(), line), vec![self.ending(path, states[path.steps.len()])]]
            .concat()
    }

    pub(super) fn believed_words(
        &self,
        body: &Body,
        plan: &Controller,
        run: &BelievedRun,
    ) -> Vec<String> {
        let (mut state, mut memory, mut steps) = (Some(run.start), plan.start, Vec::new());
        for &(percept, next) in &run.steps {
            let act = percept.map(|percept| (percept, body.act(plan, memory, percept)));
            steps.extend(state.map(|state| (state, act)));
            (state, memory) = (next, act.map_or(memory, |act| act.1.1));
        }
        let line = |time: usize| match steps[time] {
            (state, None) => {
                format!("{time}: in {} it expects no percept", self.state_words(state))
            }
            (state, Some((percept, (command, _)))) => {
                let mut parts = self.sight_words(state, percept);
                parts.push(format!("commands {}", body.effects[command as usize].0));
                format!("{time}: in {} it {}", self.state_words(state), join_and(parts))
            }
        };
        let end =
            state.map_or("Its model has nothing after that.".into(), |last| self.ending(run, last));
        [abridged(steps.len(), line), vec![end]].concat()
    }

    /// With `exact`, its percepts are states.
    pub(super) fn controller_words(
        &self,
        body: &Body,
        controller: &Controller,
        exact: bool,
    ) -> Vec<String> {
        let line = |at: usize| {
            let rule = controller.rules()[at];
            let (lead, names) = if exact { ("in", &self.states) } else { ("on", &self.percepts) };
            let line = format!(
                "{lead} `{}`: {}",
                names.of(rule.percept),
                body.effects[rule.command as usize].0
            );
            match controller.memories() {
                1 => line,
                _ => format!(
                    "{}, {line}, then {}",
                    controller.name(rule.memory),
                    controller.name(rule.next)
                ),
            }
        };
        let start = match (controller.memories(), controller.rules()) {
            (_, []) => Some("It need do nothing.".into()),
            (1, _) => None,
            _ => Some(format!("Start with {}.", controller.name(controller.start))),
        };
        start.into_iter().chain(abridged(controller.rules().len(), line)).collect()
    }
}
