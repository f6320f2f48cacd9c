//! Why no plan exists: a smallest set of rules or goals whose removal allows one.
//!
//! Sets are tried in order of size. A step that meets an error once a rule is gone is not taken.
//! If that error is a value out of range, the range says what the rule said, and the set is
//! tried once more with the range as a further member.

use polya_base::{Budget, Limit, Sources, Span, count, join_and};
use polya_model::{Interpreter, Model, State, Step, Value};
use polya_search::Answer;
use rustc_hash::FxHashSet;

use crate::graph::{Graph, Until};
use crate::relax::{Part, Rules, lift_range};
use crate::searched::trial;
use crate::{ClauseKind, tree, words};

/// For trying sets in order of size, in states expanded. As much again may go on a greedy search.
const WORK: u64 = 1_000_000;
/// What grounding and compiling count as.
const WORK_OF_A_TRIAL: u64 = 2_500;
/// Steps that the interpreter may try, in a relaxed space that has errors.
const STEPS_AMONG_ERRORS: usize = 50_000;

#[derive(Clone, Debug)]
pub struct Core {
    pub parts: Vec<Part>,
    /// Whether it is proved that no fewer parts will do, short of giving up the whole goal.
    pub smallest: bool,
    /// Other rules whose removal alone would also do.
    pub others: Vec<Part>,
    /// No rules were found to blame, so `parts` is all of the goal that the start does not meet.
    pub whole_goal: bool,
    /// A plan without `parts`, in words.
    pub steps: Vec<String>,
    /// All this in a sentence or two, but for the steps.
    pub text: String,
}

/// Explains a Model that has no plan. `None` if it turns out to have one, or if it has lower
/// levels, which these searches would ignore.
pub fn unsolvable_core(
    model: &Model,
    sources: &Sources,
    budget: &Budget,
) -> Result<Option<Core>, Limit> {
    if model.is_hierarchical() {
        return Ok(None);
    }
    let rules = Rules::new(model, sources, budget);
    let mut search = Search { rules: &rules, budget, work: 0 };
    if let Tried::Plan(..) = search.attempt(model)? {
        return Ok(None);
    }
    search.work = 0;
    let (mut found, all_fail_below) = search.by_size()?;
    if found.is_empty() {
        found.extend(search.greedily()?);
    }
    let mut found = found.into_iter();
    let core = match found.next() {
        Some(Relaxation { parts, steps }) => {
            let others = found.filter(|other| other.parts.len() == 1).flat_map(|other| other.parts);
            let (smallest, others) = (parts.len() <= all_fail_below, others.collect());
            Core { parts, smallest, others, whole_goal: false, steps, text: String::new() }
        }
        None => whole_goal(model, &rules, budget),
    };
    budget.check()?;
    let goals = rules.parts.iter().filter(|part| part.kind == ClauseKind::Goal).count();
    Ok(Some(Core { text: in_words(&core, goals, all_fail_below), ..core }))
}

fn whole_goal(model: &Model, rules: &Rules, budget: &Budget) -> Core {
    let interpreter = Interpreter::new(model, budget);
    let unmet = |goal| interpreter.evaluate(goal, &model.initial, &[]) != Ok(Value::Bool(true));
    let parts = rules.parts.iter().enumerate().filter(|(at, _)| rules.goal(*at).is_some_and(unmet));
    let parts: Vec<Part> = parts.map(|(_, part)| part.clone()).collect();
    let (others, steps, text) = Default::default();
    Core { smallest: parts.len() == 1, parts, others, whole_goal: true, steps, text }
}

fn in_words(core: &Core, goals: usize, all_fail_below: usize) -> String {
    const LISTED: usize = 4;
    let list = |parts: &[Part]| {
        let more = parts.len().saturating_sub(LISTED);
        let more = (more > 0).then(|| format!("{more} more"));
        join_and(parts.iter().take(LISTED).map(|part| part.text.clone()).chain(more))
    };
    let parts = list(&core.parts);
    if core.whole_goal {
        let tried = if all_fail_below > 1 {
            "Removing any one rule does not help"
        } else {
            "No rule was found whose removal helps"
        };
        // One part of several may well be reached, only not together with the rest.
        let goal =
            if goals == 1 && !parts.is_empty() { &parts } else { "all parts of the goal at once" };
        return format!("{tried}: the steps on offer cannot reach {goal}.");
    }
    let plan = match core.steps.len() {
        0 => "the problem is solved at the start".into(),
        steps => format!("there is a plan of {}", count(steps as u64, "step")),
    };
    let rest = match (core.parts.len(), core.smallest, &core.others[..]) {
        (1, _, []) => String::new(),
        (1, _, [other]) => format!(" Removing {} instead would also do.", other.text),
        (1, _, others) => format!(" Removing any one of these would also do: {}.", list(others)),
        (_, true, _) => " Removing fewer would not do.".into(),
        (_, false, _) => " Removing fewer might do.".into(),
    };
    format!("Without {parts}, {plan}.{rest}")
}

struct Relaxation {
    parts: Vec<Part>,
    steps: Vec<String>,
}

enum Tried {
    Plan(State, Vec<Step>),
    /// With the places of the errors that were met.
    NoPlan(FxHashSet<Span>),
    Unknown,
}

struct Search<'a> {
    rules: &'a Rules,
    budget: &'a Budget,
    work: u64,
}

impl Search<'_> {
    fn attempt(&mut self, model: &Model) -> Result<Tried, Limit> {
        let solution = trial(model, self.budget)?;
        self.work += WORK_OF_A_TRIAL + solution.expanded;
        Ok(match solution.answer {
            Answer::Plan { run, .. } => {
                Tried::Plan(run.start, run.transitions.into_iter().map(|t| t.step).collect())
            }
            Answer::Exhausted { .. } => Tried::NoPlan(FxHashSet::default()),
            Answer::Error { .. } => {
                let graph = Graph::explore(model, Until::Goal, STEPS_AMONG_ERRORS, self.budget)?;
                self.work += graph.work as u64;
                match graph.goals.iter().position(|&is_goal| is_goal) {
                    Some(goal) => {
                        let (start, steps) = graph.path(goal);
                        Tried::Plan(start.clone(), steps)
                    }
                    None if graph.complete => Tried::NoPlan(graph.errors),
                    None => Tried::Unknown,
                }
            }
            _ => Tried::Unknown,
        })
    }

    /// `None` if the set only gives up the goal, and so explains nothing.
    fn relaxation(
        &self,
        set: &[usize],
        model: &Model,
        start: &State,
        steps: &[Step],
    ) -> Option<Relaxation> {
        let parts: Vec<Part> = set.iter().map(|&part| self.rules.parts[part].clone()).collect();
        let gives_up = steps.is_empty() && parts.iter().any(|part| part.kind == ClauseKind::Goal);
        let steps = words::sentences(model, start, steps, self.budget);
        (!gives_up).then_some(Relaxation { parts, steps })
    }

    /// The smallest sets found, best first, and a size below which every set is known to fail.
    fn by_size(&mut self) -> Result<(Vec<Relaxation>, usize), Limit> {
        let parts = self.rules.parts.len();
        let (mut found, mut all_fail_below) = (Vec::<Relaxation>::new(), usize::MAX);
        let mut out_of_range: Vec<(Vec<usize>, FxHashSet<Span>)> = Vec::new();
        for size in 1..=parts + 1 {
            // A rule and the range that repeats it explain more than two unrelated rules.
            for (set, errors) in std::mem::take(&mut out_of_range) {
                let lifted =
                    if self.work < WORK { self.with_ranges(&set, &errors)? } else { Err(()) };
                match lifted {
                    Ok(Some(relaxation)) if relaxation.parts.len() == size => {
                        return Ok((vec![relaxation], all_fail_below.min(size)));
                    }
                    Ok(None) => {}
                    _ => all_fail_below = all_fail_below.min(size),
                }
            }
            for set in subsets(parts, size) {
                if self.work >= WORK || size > 1 && !found.is_empty() {
                    return Ok((found, all_fail_below.min(size)));
                }
                let model = self.rules.without(&set);
                match self.attempt(&model)? {
                    Tried::Plan(start, steps) => {
                        found.extend(self.relaxation(&set, &model, &start, &steps))
                    }
                    Tried::NoPlan(errors) if errors.is_empty() => {}
                    Tried::NoPlan(errors) => out_of_range.push((set, errors)),
                    Tried::Unknown => all_fail_below = all_fail_below.min(size),
                }
            }
            if !found.is_empty() {
                return Ok((found, all_fail_below.min(size)));
            }
        }
        Ok((found, all_fail_below))
    }

    /// Tries a set again without the ranges that it overran. The inner error means undecided.
    fn with_ranges(
        &mut self,
        set: &[usize],
        errors: &FxHashSet<Span>,
    ) -> Result<Result<Option<Relaxation>, ()>, Limit> {
        let mut model = self.rules.without(set);
        let places = model.operators.iter().flat_map(tree::places);
        let overrun: Vec<_> = places
            .filter(|place| errors.contains(&place.span))
            .filter_map(tree::variable_of)
            .collect();
        let ranges: Vec<Part> =
            overrun.into_iter().filter_map(|variable| lift_range(&mut model, variable)).collect();
        if ranges.is_empty() {
            return Ok(Ok(None));
        }
        Ok(match self.attempt(&model)? {
            Tried::Plan(start, steps) => {
                Ok(self.relaxation(set, &model, &start, &steps).map(|found| Relaxation {
                    parts: [found.parts, ranges].concat(),
                    steps: found.steps,
                }))
            }
            Tried::NoPlan(_) => Ok(None),
            Tried::Unknown => Err(()),
        })
    }

    /// Removes all the rules, or else all the goals, and puts back each that leaves a plan.
    fn greedily(&mut self) -> Result<Option<Relaxation>, Limit> {
        let (goals, rules): (Vec<usize>, Vec<usize>) =
            (0..self.rules.parts.len()).partition(|&part| self.rules.goal(part).is_some());
        let mut best: Option<Relaxation> = None;
        for mut set in [rules, goals] {
            self.work = WORK / 2;
            let mut model = self.rules.without(&set);
            let Tried::Plan(mut start, mut steps) = self.attempt(&model)? else { continue };
            for at in (0..set.len()).rev() {
                if self.work >= WORK {
                    break;
                }
                let fewer = [&set[..at], &set[at + 1..]].concat();
                let stricter = self.rules.without(&fewer);
                if let Tried::Plan(from, plan) = self.attempt(&stricter)? {
                    (set, model, start, steps) = (fewer, stricter, from, plan);
                }
            }
            let found = self.relaxation(&set, &model, &start, &steps);
            best = best.into_iter().chain(found).min_by_key(|found| found.parts.len());
        }
        Ok(best)
    }
}

/// The subsets of `0..count` of one size, in lexicographic order.
fn subsets(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors((size <= count).then(|| (0..size).collect()), move |set: &Vec<usize>| {
        let at = (0..size).rfind(|&at| set[at] < count - size + at)?;
        Some(set[..at].iter().copied().chain((set[at] + 1..).take(size - at)).collect())
    })
}
