//! The deliberative properties: how a mind's model errs, and how it judges and changes its plans.

use polya_base::Limit;
use polya_logic::Meter;

use crate::game::Game;
use crate::situations::{DEAD_END, Runs, Situations};
use crate::system::sorted;
use crate::{
    Answer, Body, Change, Controller, Error, Evidence, Id, Mind, Sequence, System, Utility, Value,
};

/// How many errors are kept as evidence.
const ERRORS_KEPT: usize = 100;

/// A mind, with the world and the body that it is about.
#[derive(Clone, Copy)]
pub struct Thinker<'a> {
    pub system: &'a System<'a>,
    pub body: &'a Body,
    pub mind: &'a Mind,
}

impl<'a> Thinker<'a> {
    /// The believed successors under a command, or with none, the believed percepts.
    fn believed(self, state: Id, command: Option<Id>) -> &'a [Id] {
        match command {
            Some(command) => self.mind.project.get(state * self.body.effects.len() as Id + command),
            None => self.mind.interpret.get(state),
        }
    }

    /// The errors of `project`, or else those of `interpret`, for which `counts` holds.
    fn errors(
        self,
        of_project: bool,
        meter: &Meter,
        counts: impl Fn(&Error) -> bool,
    ) -> Result<Answer, Limit> {
        let commands: Vec<Option<Id>> =
            if of_project { self.body.commands().map(Some).collect() } else { vec![None] };
        let (mut kept, mut count) = (Vec::new(), 0);
        for state in 0..self.system.states.count as Id {
            for &command in &commands {
                let believed = self.believed(state, command);
                let truth = sorted(match command {
                    Some(command) => self.system.after(self.body, state, command),
                    None => self.system.seen(self.body, state),
                });
                meter.tick(truth.len() + believed.len())?;
                let missing = truth.iter().filter(|x| believed.binary_search(x).is_err());
                let invented = believed.iter().filter(|x| truth.binary_search(x).is_err());
                let all = missing.map(|&&x| (x, false)).chain(invented.map(|&x| (x, true)));
                let all =
                    all.map(|(outcome, invented)| Error { state, command, outcome, invented });
                for error in all.filter(&counts) {
                    count += 1;
                    kept.extend(Some(error).filter(|_| count <= ERRORS_KEPT));
                }
            }
        }
        let entries = self.system.states.count * commands.len();
        Ok(match count {
            0 => Answer::truth(true, Evidence::Exhausted(entries, "belief")),
            _ => Answer::truth(false, Evidence::Errors(kept, count)),
        })
    }

    /// Predictive, or else interpretive.
    pub fn is_right(self, of_project: bool, meter: &Meter) -> Result<Answer, Limit> {
        self.errors(of_project, meter, |_| true)
    }

    /// Whether `other` makes every error that this one does.
    pub fn errs_within(
        self,
        other: Thinker,
        of_project: bool,
        meter: &Meter,
    ) -> Result<Answer, Limit> {
        if of_project && !self.body.same_effects(other.body) {
            return Ok(Answer::truth(false, Evidence::Plain("Their effectors differ.")));
        } else if !of_project && self.body.see != other.body.see {
            return Ok(Answer::truth(false, Evidence::Plain("Their sensors differ.")));
        }
        self.errors(of_project, meter, |error| {
            let same =
                error.command.and_then(|c| other.body.command(&self.body.effects[c as usize].0));
            other.believed(error.state, same).binary_search(&error.outcome).is_ok()
                != error.invented
        })
    }

    /// Each believed percept, with the state and memory that may follow.
    fn foresee(
        self,
        plan: &Controller,
        state: Id,
        memory: Id,
        mut each: impl FnMut(Option<Id>, Id, Id),
    ) {
        if self.believed(state, None).is_empty() {
            each(None, DEAD_END, 0);
        }
        for &percept in self.believed(state, None) {
            let (command, memory) = self.body.act(plan, memory, percept);
            match self.believed(state, Some(command)) {
                [] => each(Some(percept), DEAD_END, 0),
                states => states.iter().for_each(|&state| each(Some(percept), state, memory)),
            }
        }
    }

    fn believed_runs(self, plan: &Controller, meter: &Meter) -> Result<Situations<'a>, Limit> {
        Situations::explore(self.system, plan.start, meter, |state, memory, out| {
            self.foresee(plan, state, memory, |_, state, memory| out.push((state, memory)));
        })
    }

    pub fn predicted_success(self, meter: &Meter) -> Result<Answer, Limit> {
        let (mut starts, mut losses, task) = (Vec::new(), Vec::new(), &self.system.task);
        for (index, (_, plan)) in (0..).zip(&self.mind.plans) {
            let all = self.believed_runs(plan, meter)?;
            let game = Game::solve(&all, task.kind, meter)?;
            let wins = all.starts().filter(|&start| game.wins(start, task.deadline));
            starts.push(wins.map(|start| all.state(start)).collect());
            let Some((way, repeats_from)) = Situations::lost_run(&game) else { continue };
            let step = |pair: &[Id]| {
                let (mut seen, to) = (None, all.pairs.all[pair[1] as usize]);
                self.foresee(plan, all.state(pair[0]), all.memory(pair[0]), |percept, s, m| {
                    seen = seen.or(percept.filter(|_| (s, m) == to));
                });
                (seen, Some(to.0).filter(|&state| state != DEAD_END))
            };
            let steps = way.windows(2).map(step).collect();
            losses.push((index, Sequence { start: all.state(way[0]), steps, repeats_from }));
        }
        Ok(Answer { value: Value::Starts(starts), evidence: Evidence::Predictions(losses) })
    }

    /// By initial state. `None` is a dead end, and is below every number.
    fn worst_utility(
        self,
        plan: &Controller,
        utility: &Utility,
        meter: &Meter,
    ) -> Result<Vec<Option<i128>>, Limit> {
        let all = self.believed_runs(plan, meter)?;
        meter.afford(all.bytes() + 64 * all.len())?;
        let mut worst = vec![Some(0); all.len()];
        for _ in 0..utility.horizon {
            meter.tick(all.successors.total())?;
            let through = |&next: &Id| {
                let reward = utility.reward.get(all.state(next) as usize)?;
                Some(i128::from(*reward) + worst[next as usize]?)
            };
            let least = |situation| all.successors.get(situation).iter().map(through).min()?;
            worst = (0..all.len() as Id).map(least).collect();
        }
        worst.truncate(all.starts().len());
        Ok(worst)
    }

    /// Whether no change of plan lowers the `worth`, by plan and initial state, of any start.
    fn never_worsens<T: Ord>(
        self,
        runs: &Runs,
        worth: &[Vec<T>],
        meter: &Meter,
        utilities: impl Fn(&T, &T) -> Option<[Option<i128>; 2]>,
    ) -> Result<Answer, Limit> {
        let (all, mut judged) = (&runs.situations, rustc_hash::FxHashSet::default());
        let plan = |situation| self.mind.holds[all.memory(situation) as usize];
        for situation in 0..all.len() as Id {
            meter.tick(all.successors.get(situation).len())?;
            for &next in all.successors.get(situation) {
                let (from, to) = (plan(situation), plan(next));
                if from == to || !judged.insert((from, to)) {
                    continue;
                }
                let pairs = worth[from as usize].iter().zip(&worth[to as usize]);
                if let Some((start, (old, new))) =
                    self.system.starts().zip(pairs).find(|x| x.1.0 > x.1.1)
                {
                    let tape = runs.tape(&[all.way_to(situation), vec![next]].concat(), None);
                    let change = Change { tape, from, to, start, utilities: utilities(old, new) };
                    return Ok(Answer::truth(false, Evidence::Change(change)));
                }
            }
        }
        Ok(Answer::truth(
            true,
            match judged.len() {
                0 => Evidence::Plain("It never changes its plan."),
                changes => Evidence::Exhausted(changes, "plan change"),
            },
        ))
    }

    pub fn rational(self, runs: &Runs, wins: &[Vec<Id>], meter: &Meter) -> Result<Answer, Limit> {
        let each =
            |wins: &Vec<Id>| self.system.starts().map(|s| wins.binary_search(&s).is_ok()).collect();
        let worth: Vec<Vec<bool>> = wins.iter().map(each).collect();
        self.never_worsens(runs, &worth, meter, |_, _| None)
    }

    pub fn utility_rational(
        self,
        runs: &Runs,
        utility: &Utility,
        meter: &Meter,
    ) -> Result<Answer, Limit> {
        let worth = self.mind.plans.iter().map(|plan| self.worst_utility(&plan.1, utility, meter));
        let worth = worth.collect::<Result<Vec<_>, _>>()?;
        self.never_worsens(runs, &worth, meter, |&old, &new| Some([old, new]))
    }
}
