//! Means-ends analysis: the goal stack of STRIPS, and the difference reduction of GPS.
//!
//! Both keep a state and a stack of what is left to do, pick an operator for what it achieves,
//! make its precondition a subgoal, and backtrack over their choices. STRIPS stacks all the unmet
//! parts of a goal and works them off in turn. GPS reduces the hardest difference, and then looks
//! afresh at what is left. Neither interleaves subgoals or pursues a goal for its own sake, so
//! either may miss a plan.

use indexmap::IndexSet;
use polya_task::form::Fact;
use polya_task::{ActionId, Verdict};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::derived::Implication;
use crate::engine::{Ending, Path};
use crate::heuristic::{Ff, Relaxation, RuleId, Weights};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::table::{StateId, StateTable};
use crate::walk::{Move, Route, Walker};

/// The choices multiply so fast that trying more of them seldom helps.
const MOST_BACKTRACKS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    GoalStack,
    Differences,
}

/// Words a trace, and takes its lines.
pub struct Narrator<'a> {
    pub fact: &'a dyn Fn(Fact) -> String,
    pub action: &'a dyn Fn(ActionId) -> String,
    pub line: &'a dyn Fn(&str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    /// The whole body of a rule.
    Compound(RuleId),
    Goal(Atom),
    /// A rule to apply, and what for.
    Apply(RuleId, Atom),
}

/// The index of the top item. Equal stacks have equal indices.
type Stack = Option<usize>;

/// A place in the search, and the choice that led to it.
#[derive(Clone, Copy)]
struct Situation {
    state: StateId,
    stack: Stack,
    /// The steps of the plan so far.
    steps: usize,
    /// Whether it is an alternative, which is reached only by backtracking.
    is_fallback: bool,
}

struct Planner<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    style: Style,
    narrator: Option<&'p Narrator<'p>>,
    walker: Box<dyn Walker + 'p>,
    /// Rates the difficulty of atoms, and the state in which it last did.
    rater: Ff<'p>,
    rated: Option<StateId>,
    states: StateTable,
    stacks: IndexSet<(Item, Stack), FxBuildHasher>,
    plan: Vec<Move>,
}

pub fn plan<'p>(
    problem: &'p Problem,
    style: Style,
    narrator: Option<&'p Narrator<'p>>,
    meter: &mut Meter,
) -> Result<Path<i64>, Ending<i64>> {
    let walker = problem.walker();
    let mut planner = Planner {
        problem,
        relaxation: problem.relaxation(),
        style,
        narrator,
        rater: Ff::new(problem, Weights::Steps),
        rated: None,
        states: StateTable::new(walker.width(), walker.bits()),
        stacks: IndexSet::default(),
        plan: Vec::new(),
        walker,
    };
    for start in planner.walker.starts().to_vec().chunks(planner.walker.width()) {
        if planner.search(start, meter)? {
            let route = Route { start: start.to_vec(), moves: planner.plan };
            return route.path(&mut *planner.walker);
        }
    }
    Err(Ending::GaveUp)
}

impl Planner<'_> {
    /// Depth first, and never twice from one state with one stack.
    fn search(&mut self, start: &[u64], meter: &mut Meter) -> Result<bool, Ending<i64>> {
        self.states.make_room(1, 0, &meter.budget)?;
        let goal = Item::Compound(self.relaxation.achievers[self.relaxation.goal.index()][0]);
        let (state, stack) = (self.states.insert_one(start).0, self.push(goal, None));
        let mut pending = vec![Situation { state, stack, steps: 0, is_fallback: false }];
        let (mut seen, mut backtracks) = (FxHashSet::default(), 0);
        while let Some(now) = pending.pop().filter(|_| backtracks < MOST_BACKTRACKS) {
            backtracks += usize::from(now.is_fallback);
            let held = 48 * (self.stacks.len() + seen.len() + pending.len());
            self.states.make_room(1, held, &meter.budget)?;
            meter.spend(100 + self.walker.effort())?;
            if !seen.insert((now.state, now.stack)) {
                continue;
            }
            self.plan.truncate(now.steps);
            let verdict = self.walker.visit(self.states.state(now.state)).map_err(|trap| {
                Route { start: start.to_vec(), moves: self.plan.clone() }
                    .trapped(&mut *self.walker, trap)
            })?;
            self.narrate(now);
            let Some(top) = now.stack.filter(|_| verdict != Verdict::Illegal) else {
                if verdict == Verdict::Goal {
                    return Ok(true);
                }
                continue;
            };
            let (item, rest) = self.stacks[top];
            if let Item::Apply(rule, _) = item {
                pending.extend(self.apply(
                    rule,
                    Situation { stack: rest, is_fallback: false, ..now },
                    meter,
                ));
                continue;
            }
            let choices = self.choices(item, now, rest, meter);
            let situation = |(at, stack)| Situation { stack, is_fallback: at > 0, ..now };
            pending.extend(choices.into_iter().enumerate().rev().map(situation));
        }
        Ok(false)
    }

    fn push(&mut self, item: Item, onto: Stack) -> Stack {
        Some(self.stacks.insert_full((item, onto)).0)
    }

    fn items(&self, stack: Stack) -> impl Iterator<Item = Item> {
        std::iter::successors(stack, |&at| self.stacks[at].1).map(|at| self.stacks[at].0)
    }

    fn holds(&self, atom: Atom) -> bool {
        atom == self.relaxation.truth || {
            let fact = self.problem.atoms.fact(atom);
            self.walker.values()[fact.var.index()] == fact.value
        }
    }

    fn unmet(&self, rule: RuleId) -> impl Iterator<Item = Atom> {
        self.relaxation.body(rule).iter().copied().filter(|&atom| !self.holds(atom))
    }

    fn apply(&mut self, rule: RuleId, now: Situation, meter: &mut Meter) -> Option<Situation> {
        let Some(step) = self.relaxation.owner(rule) else { return Some(now) };
        let mut next = vec![0; self.walker.width()];
        let applied = self.walker.attempt(self.states.state(now.state), step, &mut next);
        if applied.is_none() {
            self.say(|_| "It cannot be applied.".into());
            return None;
        }
        meter.expanded += 1;
        self.plan.push(step);
        Some(Situation { state: self.states.insert_one(&next).0, steps: now.steps + 1, ..now })
    }

    /// The stacks that a goal on top may give way to, best first.
    fn choices(
        &mut self,
        item: Item,
        now: Situation,
        rest: Stack,
        meter: &mut Meter,
    ) -> Vec<Stack> {
        if self.rated.replace(now.state) != Some(now.state) {
            self.rater.explore(self.walker.values(), None, meter);
        }
        match item {
            Item::Goal(atom) if !self.holds(atom) => self.means(atom, rest, meter),
            Item::Compound(rule) if self.unmet(rule).next().is_some() => {
                let mut unmet: Vec<Atom> = self.unmet(rule).collect();
                meter.add(20 * unmet.len() * unmet.len());
                if self.style == Style::Differences {
                    unmet.sort_by_key(|&atom| {
                        std::cmp::Reverse(self.rater.cost(atom).unwrap_or(u32::MAX))
                    });
                    return unmet
                        .into_iter()
                        .map(|atom| self.push(Item::Goal(atom), now.stack))
                        .collect();
                }
                // Each part in turn gets to be first.
                let rotation = |first: usize| {
                    let order = unmet[first..].iter().chain(&unmet[..first]).rev();
                    order.fold(now.stack, |stack, &atom| self.push(Item::Goal(atom), stack))
                };
                (0..unmet.len().min(64)).map(rotation).collect()
            }
            _ => vec![rest],
        }
    }

    /// A stack for each rule that achieves a goal without needing a goal already being pursued.
    fn means(&mut self, goal: Atom, rest: Stack, meter: &mut Meter) -> Vec<Stack> {
        let purpose = |item| if let Item::Apply(_, atom) = item { Some(atom) } else { None };
        let pursued: FxHashSet<Atom> = self.items(rest).filter_map(purpose).chain([goal]).collect();
        let achievers = &self.relaxation.achievers[goal.index()];
        meter.add(30 * (achievers.len() + pursued.len()));
        let difficulty = |atom| match self.style {
            Style::GoalStack => self.rater.cost(atom).map(|_| 1),
            Style::Differences => self.rater.cost(atom).map(u64::from),
        };
        let rate = |&rule: &RuleId| {
            let parts =
                self.unmet(rule).map(|atom| difficulty(atom).filter(|_| !pursued.contains(&atom)));
            let ties = self.rater.difficulty(rule).unwrap_or((0, self.relaxation.body(rule).len()));
            Some((parts.sum::<Option<u64>>()?, ties, rule))
        };
        let mut rated: Vec<_> = achievers.iter().filter_map(rate).collect();
        rated.sort_unstable();
        if rated.is_empty() {
            self.say(|_| "Nothing achieves it without going in a circle.".into());
        }
        let adopt = |(.., rule): (u64, (u32, usize), RuleId)| {
            let stack = self.push(Item::Apply(rule, goal), rest);
            self.push(Item::Compound(rule), stack)
        };
        rated.into_iter().map(adopt).collect()
    }

    fn say(&self, words: impl Fn(&Narrator<'_>) -> String) {
        if let Some(narrator) = self.narrator {
            (narrator.line)(&words(narrator));
        }
    }

    /// An atom in words. A derived one is spelt out by its axioms, to some depth, if they are few.
    fn words(&self, narrator: &Narrator<'_>, atom: Atom, depth: usize) -> String {
        let (problem, relaxation) = (self.problem, self.relaxation);
        let (fact, rules) = (problem.atoms.fact(atom), &relaxation.achievers[atom.index()]);
        let bodies = || rules.iter().map(|&rule| relaxation.body(rule));
        let atoms = || bodies().flatten();
        if let Some(Implication { excluded, tests: Some(_) }) = problem.implication(fact)
            && let [only] = excluded[..]
            && let Some((name, value)) = (narrator.fact)(only).split_once(" == ")
        {
            return format!("{name} != {value}");
        }
        if !problem.is_derived(fact.var)
            || depth == 0
            || !(1..=8).contains(&atoms().count())
            || atoms().any(|&atom| atom == relaxation.truth)
        {
            return (narrator.fact)(fact);
        }
        let all = |body: &[Atom]| {
            body.iter()
                .map(|&atom| self.words(narrator, atom, depth - 1))
                .collect::<Vec<_>>()
                .join(" and ")
        };
        format!("({})", bodies().map(all).collect::<Vec<_>>().join(" or "))
    }

    /// Says what is about to be done with the top of the stack, indented by the subgoals open.
    fn narrate(&self, now: Situation) {
        let Some(narrator) = self.narrator else { return };
        let fact = |atom: Atom| self.words(narrator, atom, 2);
        let all = |rule: RuleId| {
            let atoms =
                self.relaxation.body(rule).iter().filter(|&&atom| atom != self.relaxation.truth);
            atoms.map(|&atom| fact(atom)).collect::<Vec<_>>().join(" and ")
        };
        let action = |rule| {
            self.relaxation.owner(rule).map(|step| (narrator.action)(self.walker.action(step)))
        };
        let depth = self.items(now.stack).filter(|item| matches!(item, Item::Apply(..))).count();
        let say = |depth: usize, words: String| {
            (narrator.line)(&format!("{}{words}", "  ".repeat(depth)))
        };
        if now.is_fallback {
            say(
                0,
                format!(
                    "Backtrack to the state after {}.",
                    polya_base::count(now.steps as u64, "step")
                ),
            );
        }
        match self.items(now.stack).next() {
            Some(Item::Compound(rule))
                if depth > 0 && action(rule).is_none() && self.unmet(rule).next().is_none() => {}
            Some(Item::Compound(rule)) => {
                let unmet: Vec<String> = self.unmet(rule).map(fact).collect();
                match (self.items(now.stack).nth(1), action(rule)) {
                    (None, _) => say(0, format!("Goal: {}", all(rule))),
                    (_, Some(action)) => say(depth, format!("{action} needs: {}", all(rule))),
                    (_, None) => say(depth, format!("It follows from: {}", all(rule))),
                }
                match self.style {
                    _ if unmet.is_empty() => {}
                    Style::GoalStack => say(depth, format!("Push: {}", unmet.join("; "))),
                    Style::Differences => say(depth, format!("Differences: {}", unmet.join("; "))),
                }
            }
            Some(Item::Goal(atom)) if self.holds(atom) => {
                say(depth, format!("Holds: {}", fact(atom)))
            }
            Some(Item::Goal(atom)) if self.style == Style::GoalStack => {
                say(depth, format!("Achieve: {}", fact(atom)))
            }
            Some(Item::Goal(atom)) => say(depth, format!("Reduce: {}", fact(atom))),
            Some(Item::Apply(rule, _)) => action(rule)
                .into_iter()
                .for_each(|action| say(depth, format!("Step {}: {action}", now.steps + 1))),
            None => {}
        }
    }
}
