//! The plain Models through which the agent searches a world. Each is ground once, when first needed.

use std::collections::hash_map::Entry;

use polya_base::{Diagnostic, Limit, Number};
use polya_model::{
    Choice, Expr, ExprKind, Fault, Function, Interpreter, Model, OperatorId, Outcome, Run, State,
    Statement, Step, Stop, Value,
};
use polya_search::{Answer, Method, solve_query};
use polya_task::{GroundError, Link, Query, Task, remember_steps};
use polya_world::{DesireId, World};
use rustc_hash::FxHashMap;

use super::{Act, Space};

/// Past this many values in the memo's keys, it is emptied.
const MEMO_VALUES: usize = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// Each draw has its assumed outcome, and no event happens.
    Assumed,
    /// The plan chooses the outcomes.
    Hoped,
    /// It chooses the events too, and no rule binds it: all that can happen, and more.
    Possible,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub outlook: Outlook,
    /// Whether a step costs the ticks that it takes.
    pub timed: bool,
    pub starts: Vec<State>,
    pub recent: Vec<Step>,
    pub goals: Vec<DesireId>,
    /// The desires whose `when` must hold until they are achieved, and the aims that must be kept.
    pub guarded: Vec<DesireId>,
    pub barred: Vec<Step>,
}

#[derive(Clone)]
pub enum Found {
    /// With its cost, if that is proved least.
    Plan {
        acts: Vec<Act>,
        least: Option<Number>,
    },
    /// It is proved that there is no plan.
    Nothing,
    Unknown,
}

#[derive(Default)]
pub struct Views {
    hoped: Option<Model>,
    ground: FxHashMap<(Outlook, bool), View>,
    /// With the expansions that each answer took, which are charged each time it is used.
    memo: FxHashMap<Question, (Found, u64)>,
    memo_values: usize,
}

impl Views {
    pub fn hoped(&mut self, world: &World) -> &Model {
        self.hoped.get_or_insert_with(|| world.choosable(false))
    }
}

/// Its slots are the world's, then any draws, then the memory for `illegal` sequences.
struct View {
    /// Its starts and goals are those of the last question.
    model: Model,
    task: Task<'static>,
    /// The first values of the slots after the world's.
    extra: Vec<Value>,
    draws: std::ops::Range<usize>,
    /// The same Model with operators that only update the memory, if there is any.
    memory: Option<Model>,
}

fn stop(error: GroundError) -> Stop {
    match error {
        GroundError::Limit(limit, _) => limit.into(),
        GroundError::Invalid(diagnostic) => Stop::Fault(Fault(diagnostic)),
    }
}

fn strip_costs(body: &mut Vec<Statement>) {
    body.retain(|statement| !matches!(statement, Statement::Cost(_)));
    for statement in body {
        match statement {
            Statement::If(_, yes, no) => [yes, no].into_iter().for_each(strip_costs),
            Statement::For(_, _, inner) | Statement::Together(inner) => strip_costs(inner),
            _ => {}
        }
    }
}

/// Makes each step cost no more than the ticks that it takes; draws and events take none.
fn cost_in_ticks(model: &mut Model, original: &Model, outlook: Outlook) {
    let parts = &original.world;
    // A duration is fixed as its move begins, and events come between that and the move's effect.
    let has_events = outlook == Outlook::Possible && !parts.events.is_empty();
    let may_vary = |kind: &ExprKind| match kind {
        ExprKind::Given(given, _) => {
            parts.draw(*given).filter(|_| outlook == Outlook::Possible).map(drop)
        }
        ExprKind::State(..) => has_events.then_some(()),
        _ => None,
    };
    let is_known = |time: &&Expr| original.find_within(time, may_vary).is_none();
    (model.cost_unit, model.estimate) = (None, None);
    for (index, operator) in model.operators.iter_mut().enumerate() {
        let span = operator.span;
        let number = |number: Number| Expr::constant(Value::Number(number), span);
        let apply = |function, arguments: Vec<Expr>| Expr::apply(function, arguments, span);
        let ticks = match parts.duration(OperatorId::new(index)).filter(is_known) {
            Some(time) => {
                let ticks =
                    apply(Function::Divide, vec![time.clone(), number(parts.step_length())]);
                let both = vec![apply(Function::Ceil, vec![ticks]), number(Number::ONE)];
                apply(Function::Max, vec![apply(Function::MakeList, both)])
            }
            None => number(usize::from(index < original.operators.len()).into()),
        };
        strip_costs(&mut operator.body);
        operator.body.push(Statement::Cost(ticks));
    }
}

impl Space<'_> {
    fn view(&mut self, outlook: Outlook, timed: bool) -> Result<&mut View, Stop> {
        let vacancy = match self.views.ground.entry((outlook, timed)) {
            Entry::Occupied(view) => return Ok(view.into_mut()),
            Entry::Vacant(vacancy) => vacancy,
        };
        let mut plain = match outlook {
            Outlook::Assumed => self.model.clone(),
            Outlook::Hoped => {
                let illegal_states = self.model.illegal_states.clone();
                Model { illegal_states, ..self.world.choosable(false) }
            }
            Outlook::Possible => self.world.choosable(true),
        };
        if timed {
            cost_in_ticks(&mut plain, &self.model, outlook);
        }
        // An `estimate` is of the file's goal, and a search for another desire must not follow it.
        plain.estimate = plain.estimate.filter(|_| self.world.desires().len() == 1);
        let mut model = remember_steps(&plain, &self.budget).map_err(stop)?.into_owned();
        model.illegal_sequences.clear();
        let memory = (model.slots.len() > plain.slots.len()).then(|| {
            let mut memory = model.clone();
            for (operator, plain) in memory.operators.iter_mut().zip(&plain.operators) {
                operator.body.truncate(operator.body.len() - plain.body.len());
            }
            memory
        });
        let task = Task::ground(&model, &self.budget).map_err(stop)?.into_owned();
        let draws = self.model.slots.len()..plain.slots.len();
        let extra = model.initial[draws.start..].to_vec();
        Ok(vacancy.insert(View { model, task, extra, draws, memory }))
    }

    pub(super) fn can_command(&self, step: &Step) -> bool {
        let commands = &self.world.bodies()[self.setup.body.index()].commands;
        let has = |id| commands.iter().any(|command| command.1 == id);
        // A real system may get to where a step applies that never does in the simulator.
        self.world.move_of(step).map_or(commands.len() >= self.world.move_count(), has)
    }

    fn goals(&self, desires: &[DesireId]) -> Vec<Expr> {
        let achieved = |id: DesireId| &self.world.desires()[id.index()].achieved;
        desires.iter().map(|&id| self.aim(id).unwrap_or_else(|| achieved(id)).clone()).collect()
    }

    pub(super) fn ask(&mut self, question: Question) -> Result<Found, Stop> {
        let (found, expanded) = match self.views.memo.get(&question) {
            Some(known) => known.clone(),
            None => {
                let answer = self.search(&question)?;
                self.views.memo_values += 64 + question.starts.len() * self.model.slots.len();
                if self.views.memo_values > MEMO_VALUES {
                    (self.views.memo, self.views.memo_values) = Default::default();
                }
                self.views.memo.insert(question, answer.clone());
                self.expanded += answer.1;
                answer
            }
        };
        self.unpaid = (self.unpaid.0 + 1, self.unpaid.1 + expanded);
        self.ran_out |= matches!(found, Found::Unknown);
        Ok(found)
    }

    /// Sets the view's Model to the question, and gives the query and the checks that guard it.
    fn pose(&mut self, question: &Question) -> Result<(Query, Vec<polya_task::Check>), Stop> {
        let (goals, budget) = (self.goals(&question.goals), self.budget.clone());
        let guards = question.guarded.iter().map(|id| {
            if let Some(aim) = self.aim(*id) {
                return aim.clone();
            }
            let desire = &self.world.desires()[id.index()];
            Expr::new(
                ExprKind::Or(vec![desire.when.clone(), desire.achieved.clone()]),
                desire.when.span,
            )
        });
        let guards: Vec<_> = guards.collect();
        let View { model, task, extra, memory, .. } =
            self.view(question.outlook, question.timed)?;
        let mut starts: Vec<_> = question.starts.iter().map(|s| [&s[..], extra].concat()).collect();
        for (memory, step) in
            memory.iter().flat_map(|m| question.recent.iter().map(move |s| (m, s)))
        {
            for start in &mut starts {
                if let Outcome::Applied { state, .. } =
                    Interpreter::new(memory, &budget).apply(start, step)?
                {
                    *start = state;
                }
            }
        }
        let checks = match &guards[..] {
            [] => Vec::new(),
            guards => task.query(&starts, guards, None, &budget).map_err(stop)?.goal,
        };
        let query = task.query(&starts, &goals, model.estimate.as_ref(), &budget).map_err(stop)?;
        let slots = (0..model.slots.len()).collect();
        (model.goals, model.choices) =
            (goals, vec![Choice { slots, options: starts, weights: None }]);
        Ok((query, checks))
    }

    fn search(&mut self, question: &Question) -> Result<(Found, u64), Stop> {
        let (mut query, guards) = self.pose(question)?;
        let (key, own) = ((question.outlook, question.timed), self.model.operators.len());
        query.actions.retain(|action| {
            let step = &self.views.ground[&key].task.actions[action.index()].step;
            step.operator.index() >= own
                || self.can_command(step) && !question.barred.contains(step)
        });
        let budget = self.budget.clone().with_work(self.setup.effort);
        let View { model, task, draws, .. } = self.view(key.0, key.1)?;
        let rules = task.legality.len();
        task.legality.extend(guards);
        let wants_least = question.timed || question.outlook != Outlook::Possible;
        let method = if wants_least { Method::Cheapest } else { Method::Any };
        let mut solution = solve_query(model, task, query.clone(), method, &budget);
        let mut expanded = solution.expanded;
        if wants_least && matches!(solution.answer, Answer::Limit { .. }) {
            solution = solve_query(model, task, query, Method::Any, &budget);
            expanded += solution.expanded;
        }
        task.legality.truncate(rules);
        let found = match solution.answer {
            Answer::Plan { run, optimal, .. } => {
                Found::Plan { acts: acts(&run, own, draws), least: optimal.then_some(run.cost) }
            }
            Answer::Exhausted { .. } => Found::Nothing,
            Answer::Limit { limit: Limit::Interrupted, .. } => {
                return Err(Limit::Interrupted.into());
            }
            Answer::Limit { .. } | Answer::GaveUp => Found::Unknown,
            // What only the over-approximation reaches need be no error of the world's.
            Answer::Error { .. } if question.outlook == Outlook::Possible => Found::Unknown,
            Answer::Error { diagnostic, .. } => return Err(Stop::Fault(Fault(diagnostic))),
            Answer::Disagreement(how) => {
                let message = format!("this is a bug in polya: {how}");
                return Err(Stop::Fault(Fault(Diagnostic::error(model.goals[0].span, message))));
            }
        };
        budget.check()?;
        Ok((found, expanded))
    }

    pub(super) fn links(
        &mut self,
        run: &Run,
        ends: &[DesireId],
    ) -> Result<Option<Vec<Link>>, Stop> {
        let (goals, budget) = (self.goals(ends), self.budget.clone());
        let View { task, extra, .. } = self.view(Outlook::Assumed, false)?;
        let start = [&run.start[..], extra].concat();
        let query = task.query(&[start], &goals, None, &budget).map_err(stop)?;
        Ok(task.causal_links(&query, run))
    }
}

/// The agent's own steps in a run, each with the draws as they then stand.
fn acts(run: &Run, own: usize, draws: &std::ops::Range<usize>) -> Vec<Act> {
    let steps = run.states().zip(&run.transitions).filter(|(_, t)| t.step.operator.index() < own);
    let act = |state: State, step: &Step| Act {
        step: step.clone(),
        luck: state[draws.clone()].to_vec(),
        is_gamble: false,
    };
    steps.map(|(state, transition)| act(state, &transition.step)).collect()
}
