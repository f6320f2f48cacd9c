//! The normal form of a rule: conditions in matching order, each test at the first place where it
//! can be made, and variables numbered as they appear. Duplicate rules have equal normal forms.

use super::colour::{Colours, mix};
use super::order::{Fanouts, Orderer};
use super::{Action, Body, Condition, Expr, ID, Pattern, Term, Test, VALUE, Var, VarName};

/// Why a body is not a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NoPositiveCondition,
    /// The conditions form a cycle that starts from no state.
    NoRoot,
    /// An action needs this variable, which nothing binds.
    Ungrounded(Var),
    /// A negation compares with this variable, which nothing binds.
    UnboundInNegation(Var),
}

pub struct Normal {
    pub body: Body,
    /// What each variable was in the body as given.
    pub origins: Vec<Var>,
    /// Variables of the body as given that nothing binds: tests against them were dropped.
    pub unbound: Vec<Var>,
}

/// The identifiers that no positive condition leads to.
pub fn roots(conditions: &[Condition]) -> Vec<Var> {
    let positives = || conditions.iter().filter_map(Condition::positive);
    let mut values: Vec<Var> = positives().filter_map(|p| p.terms[VALUE].var()).collect();
    values.sort_unstable();
    let ids = positives().filter_map(|pattern| pattern.terms[ID].var());
    let mut roots: Vec<Var> = ids.filter(|id| values.binary_search(id).is_err()).collect();
    roots.sort_unstable();
    roots.dedup();
    roots
}

pub fn normalise(body: &Body, fanouts: &Fanouts) -> Result<Normal, Flaw> {
    let (mut apart, first_origins) = renumber(&body.conditions, &body.actions, &body.vars);
    let origin = |var: Var| first_origins[var.index()];
    mark_states(&mut apart.conditions)?;
    apart.actions = order_actions(&apart).map_err(|var| Flaw::Ungrounded(origin(var)))?;

    let colours = Colours::refine(vec![0; apart.vars.len()], &apart.conditions, &apart.actions);
    let bound = vec![0; apart.vars.len()];
    let mut conditions =
        Orderer { fanouts, body: &apart, colours, bound, clock: 0 }.order(&apart.conditions);
    let mut placer = Placer { bound: vec![false; apart.vars.len()], unbound: Vec::new() };
    placer.place(&mut conditions).map_err(|var| Flaw::UnboundInNegation(origin(var)))?;

    let (mut body, origins) = renumber(&conditions, &apart.actions, &apart.vars);
    tidy(&mut body.conditions);
    Ok(Normal {
        body,
        origins: origins.into_iter().map(origin).collect(),
        unbound: placer.unbound.into_iter().map(origin).collect(),
    })
}

/// As in Soar, `state` is tested only where matching starts.
fn mark_states(conditions: &mut [Condition]) -> Result<(), Flaw> {
    let positives = || conditions.iter().filter_map(Condition::positive);
    positives().next().ok_or(Flaw::NoPositiveCondition)?;
    let mut states: Vec<Term> = positives().filter(|p| p.state).map(|p| p.terms[ID]).collect();
    let roots = roots(conditions);
    if roots.is_empty() {
        states.first().ok_or(Flaw::NoRoot)?;
        states.truncate(1);
    } else {
        states.retain(|state| state.var().is_some_and(|var| roots.contains(&var)));
    }
    for condition in conditions {
        if let Condition::Present(pattern) = condition {
            pattern.state = states.contains(&pattern.terms[ID]);
        }
    }
    Ok(())
}

/// Numbers variables in order of appearance, giving each negation its own. Also returns what each
/// new variable was.
fn renumber(conditions: &[Condition], actions: &[Action], names: &[VarName]) -> (Body, Vec<Var>) {
    let mut numbering = Numbering { new: vec![None; names.len()], origins: Vec::new() };
    let conditions = numbering.scope(conditions);
    let actions = actions.iter().map(|action| action.map(&mut |t| numbering.term(t))).collect();
    let vars = numbering.origins.iter().map(|var| names[var.index()]).collect();
    (Body { conditions, actions, vars }, numbering.origins)
}

struct Numbering {
    new: Vec<Option<Var>>,
    origins: Vec<Var>,
}

impl Numbering {
    fn term(&mut self, term: Term) -> Term {
        let Some(var) = term.var() else { return term };
        Term::Var(*self.new[var.index()].get_or_insert_with(|| {
            self.origins.push(var);
            Var::new(self.origins.len() - 1)
        }))
    }

    fn scope(&mut self, conditions: &[Condition]) -> Vec<Condition> {
        for pattern in conditions.iter().filter_map(Condition::positive) {
            pattern.terms.into_iter().for_each(|term| _ = self.term(term));
        }
        let scoped = conditions.iter().map(|condition| {
            let outer = self.origins.len();
            let condition = match condition {
                Condition::NotAll(inner) => Condition::NotAll(self.scope(inner)),
                simple => simple.map(&mut |term| self.term(term)),
            };
            for local in &self.origins[outer..] {
                self.new[local.index()] = None;
            }
            condition
        });
        scoped.collect()
    }
}

/// Keeps the order as written, except that an action waits for the identifiers it needs.
fn order_actions(body: &Body) -> Result<Vec<Action>, Var> {
    let mut bound = vec![false; body.vars.len()];
    body.positives().flat_map(Pattern::vars).for_each(|var| bound[var.index()] = true);
    let missing = |action: &Action, bound: &[bool]| {
        let mut missing = None;
        let mut need = |term: Term| missing = missing.or(term.var().filter(|v| !bound[v.index()]));
        match action {
            Action::Call(call) => call.each_term(&mut need),
            Action::Make(make) => {
                need(make.id);
                let calls = make.exprs().filter(|expr| matches!(expr, Expr::Call(..)));
                calls.for_each(|call| call.each_term(&mut need));
            }
        }
        missing
    };
    let mut left: std::collections::VecDeque<&Action> = body.actions.iter().collect();
    let mut ordered = Vec::with_capacity(left.len());
    while let Some(place) = left.iter().position(|action| missing(action, &bound).is_none()) {
        ordered.extend(left.remove(place).cloned());
        ordered[ordered.len() - 1].each_term(&mut |term| {
            term.var().into_iter().for_each(|var| bound[var.index()] = true);
        });
    }
    left.front().and_then(|action| missing(action, &bound)).map_or(Ok(ordered), Err)
}

struct Placer {
    bound: Vec<bool>,
    unbound: Vec<Var>,
}

impl Placer {
    fn is_bound(&self, term: Term) -> bool {
        term.var().is_none_or(|var| self.bound[var.index()])
    }

    /// Moves each test of a positive condition to the first field where both sides are known.
    fn place(&mut self, conditions: &mut [Condition]) -> Result<(), Var> {
        let mut waiting = Vec::new();
        for condition in &mut *conditions {
            if let Condition::Present(pattern) = condition {
                let terms = pattern.terms;
                waiting.extend(pattern.tests.drain(..).map(|(field, test)| (terms[field], test)));
            }
        }
        let mut states = Vec::new();
        for condition in conditions {
            match condition {
                Condition::NotAll(inner) => self.place(inner)?,
                Condition::Absent(pattern) => {
                    pattern.vars().for_each(|var| self.bound[var.index()] = true);
                    let referents = pattern.tests.iter().filter_map(|(_, test)| test.referent());
                    if let Some(var) = referents.filter(|&t| !self.is_bound(t)).find_map(Term::var)
                    {
                        return Err(var);
                    }
                }
                Condition::Present(pattern) => {
                    pattern.state &= !states.contains(&pattern.terms[ID]);
                    states.extend(pattern.state.then_some(pattern.terms[ID]));
                    self.attach(pattern, &mut waiting);
                }
            }
        }
        self.unbound.extend(waiting.iter().filter_map(|(_, test)| test.referent()?.var()));
        Ok(())
    }

    fn attach(&mut self, pattern: &mut Pattern, waiting: &mut Vec<(Term, Test)>) {
        for (field, term) in pattern.terms.into_iter().enumerate() {
            term.var().into_iter().for_each(|var| self.bound[var.index()] = true);
            waiting.retain(|(subject, test)| {
                let placed = match *test {
                    Test::Compare(relation, referent) if referent == term && *subject == term => {
                        Test::Compare(relation.min(relation.converse()), term)
                    }
                    Test::Compare(relation, referent)
                        if referent == term && term.var().is_some() && self.is_bound(*subject) =>
                    {
                        Test::Compare(relation.converse(), *subject)
                    }
                    _ if *subject == term && test.referent().is_none_or(|t| self.is_bound(t)) => {
                        test.clone()
                    }
                    _ => return true,
                };
                pattern.tests.push((field, placed));
                false
            });
        }
    }
}

/// Sorts tests, drops repeated ones, and makes one disjunction of several on the same field.
fn tidy(conditions: &mut Vec<Condition>) {
    for condition in &mut *conditions {
        match condition {
            Condition::NotAll(inner) => tidy(inner),
            Condition::Present(pattern) | Condition::Absent(pattern) => {
                pattern.tests.sort();
                pattern.tests.dedup_by(|later, earlier| match (later, earlier) {
                    ((a, Test::OneOf(later)), (b, Test::OneOf(earlier))) if a == b => {
                        earlier.retain(|value| later.contains(value));
                        true
                    }
                    (later, earlier) => later == earlier,
                });
            }
        }
    }
}

/// The actions of a normal body in an order that does not depend on how they were written.
pub fn unordered_actions(body: &Body) -> Vec<Action> {
    let mut start = vec![0; body.vars.len()];
    let mut numbering = Numbering { new: vec![None; body.vars.len()], origins: Vec::new() };
    for var in body.positives().flat_map(Pattern::vars) {
        start[var.index()] = mix(u64::from(var.0), 6);
        numbering.term(Term::Var(var));
    }
    let colours = Colours::refine(start, &[], &body.actions);
    let mut actions: Vec<&Action> = body.actions.iter().collect();
    actions.sort_by_cached_key(|action| colours.action(action));
    actions.iter().map(|action| action.map(&mut |term| numbering.term(term))).collect()
}
