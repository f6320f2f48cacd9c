//! From several levels to one, for `check`.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet, VecDeque};

use polya_audit::Verdict;
use polya_base::Budget;
use polya_model::{Expectation, Interpreter, Model, State, Step, Stop, Value};
use polya_search::{Answer, Method};

use super::{Exclusion, Levels, Unsettled, after, cause, from_below, stopped, unsettled};
use crate::load::Loaded;

/// Rules out enough steps that each `expect` line has its true verdict on one level.
pub fn settle(loaded: &Loaded, model: &Model, budget: &Budget) -> Result<Model, Verdict> {
    restricted(Levels::new(loaded, Method::Any, budget), model, Levels::settle_expects)
}

/// Rules out every reachable step that cannot be carried out, so that the Model needs no lower
/// level. On the way it looks for errors in every reachable state of every sub-problem.
pub fn flatten(loaded: &Loaded, model: &Model, budget: &Budget) -> Result<Model, Verdict> {
    restricted(Levels::new(loaded, Method::Any, budget), model, Levels::exhaust)
}

fn restricted<'a>(
    mut levels: Levels<'a>,
    model: &Model,
    restrict: fn(&mut Levels<'a>, &mut Cow<'_, Model>) -> Result<(), Unsettled>,
) -> Result<Model, Verdict> {
    let mut model = Cow::Borrowed(model);
    let result = if model.is_hierarchical() { restrict(&mut levels, &mut model) } else { Ok(()) };
    match result.map_err(|answer| cause(&model, *answer)) {
        Ok(()) => Ok(model.into_owned()),
        Err(Stop::Limit(limit)) => Err(Verdict::Unknown(limit)),
        Err(Stop::Fault(fault)) => Err(Verdict::Error(fault.0)),
    }
}

impl Levels<'_> {
    fn settle_expects(&mut self, model: &mut Cow<'_, Model>) -> Result<(), Unsettled> {
        let mut method = None;
        for expect in model.expects.clone() {
            match expect.expectation {
                Expectation::Legal(steps) | Expectation::Illegal(steps) => {
                    self.replay(model, &steps, false)?;
                }
                Expectation::Cost(_) => method = Some(Method::Cheapest),
                _ => method = method.or(Some(Method::Any)),
            }
        }
        match method.map(|method| self.solve(model, method).0.answer) {
            Some(Answer::Plan { limit: Some(limit), .. }) => Err(stopped(limit)),
            None | Some(Answer::Plan { .. } | Answer::Exhausted { .. }) => Ok(()),
            Some(answer) => Err(answer.into()),
        }
    }

    fn exhaust(&mut self, model: &mut Cow<'_, Model>) -> Result<(), Unsettled> {
        for exclusion in self.exclusions(model)? {
            exclusion.impose(model.to_mut());
        }
        Ok(())
    }

    fn exclusions(&mut self, model: &Model) -> Result<BTreeSet<Exclusion>, Unsettled> {
        let budget = self.budget.clone();
        let interpreter = Interpreter::new(model, &budget);
        let steps = interpreter.steps().map_err(unsettled)?;
        let rules = &model.illegal_sequences;
        let memory = rules.iter().map(|rule| rule.steps.len() - 1).max().unwrap_or(0);
        // Whether a rule is kept; `None` if it meets an error, which the one level will report.
        let kept = |broken: Result<bool, Stop>| match broken {
            Err(Stop::Limit(limit)) => Err(stopped(limit)),
            broken => Ok(broken.ok().map(|broken| !broken)),
        };
        let is_legal = |state: &State| kept(interpreter.broken_rule(state).map(|r| r.is_some()));
        let (mut open, mut seen, mut excluded) = (VecDeque::new(), HashSet::new(), BTreeSet::new());
        for start in model.starts() {
            if is_legal(&start)? == Some(true) && seen.insert((start.clone(), Vec::new())) {
                open.push_back((start, Vec::new()));
            }
        }
        while let Some((state, mut path)) = open.pop_front() {
            let held = seen.len() * size_of_val(&state[..]) * 2
                + (open.len() * path.len() + seen.len()) * 2 * size_of::<Step>();
            self.budget.check().and(self.budget.afford(self.bytes + held)).map_err(stopped)?;
            for step in &steps {
                let Some(next) = self.apply(model, &state, step)? else { continue };
                path.push(step.clone());
                let mut legal = Some(true);
                for rule in rules {
                    if legal == Some(true) {
                        legal = kept(interpreter.ends_with(&path, rule))?;
                    }
                }
                if legal == Some(true) {
                    legal = is_legal(&next)?;
                }
                if legal != Some(false) {
                    let recent = path[path.len().saturating_sub(memory)..].to_vec();
                    if !self.explore(model, &state, step).map_err(|a| after(a, &path))? {
                        excluded.insert(Exclusion::of(model, &state, step, &budget));
                    } else if legal.is_some() && seen.insert((next.clone(), recent)) {
                        open.push_back((next, path.clone()));
                    }
                }
                path.pop();
            }
        }
        Ok(excluded)
    }

    /// Whether a step can be carried out, given that no state below it has an error.
    fn explore(&mut self, model: &Model, state: &[Value], step: &Step) -> Result<bool, Unsettled> {
        let Some(problem) = self.pose(model, state, step)? else { return Ok(true) };
        if self.explored.insert(problem.key.clone()) {
            let mut lower = Cow::<Model>::Owned(self.model_of(&problem)?);
            if lower.is_hierarchical() {
                self.exhaust(&mut lower).map_err(|answer| from_below(&lower, answer))?;
            }
            match self.search(&lower, Method::Explore).answer {
                Answer::Plan { .. } | Answer::Exhausted { .. } => {}
                answer => return Err(from_below(&lower, answer.into())),
            }
        }
        Ok(self.plan_of(&problem)?.is_some())
    }
}
