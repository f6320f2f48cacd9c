//! Type inference: which objects can stand where.
//!
//! A Model has a slot for every key of a table and a step for every choice of arguments, so an
//! untyped domain would be mostly waste. This finds, for each argument of each symbol, the objects
//! that can ever stand there in a true atom or a defined value: the least fixpoint of the initial
//! state under the effects. Each variable's range then keeps only the objects that its own
//! conditions could accept.

use polya_base::{Budget, Limit};
use polya_model::LocalId;

use crate::lifted::{Atom, Condition, Effect, Need, Numeric, Objects, Task, Term, Test, Variable};

/// For each symbol and each of its arguments, a set of objects.
pub type Columns = Vec<Vec<Objects>>;

struct Narrower<'t> {
    possible: Columns,
    /// The members of each sort.
    sorts: Vec<&'t Objects>,
    /// The ranges of the variables in scope.
    scope: Vec<Objects>,
    has_grown: bool,
    /// Whether to keep the ranges found.
    keeps: bool,
}

/// The possible arguments. The variables' ranges are narrowed too, if `keeps`.
pub fn infer(task: &mut Task, keeps: bool, budget: &Budget) -> Result<Columns, Limit> {
    let none = Objects::with_capacity(task.objects.len());
    let mut possible: Columns = Vec::new();
    for symbol in &task.symbols {
        let mut columns = vec![none.clone(); symbol.sorts.len()];
        for key in symbol.initial.keys() {
            columns.iter_mut().zip(key).for_each(|(column, object)| column.insert(object.index()));
        }
        possible.push(columns);
    }
    for rule in &task.rules {
        for (column, parameter) in possible[rule.head.index()].iter_mut().zip(&rule.parameters) {
            column.union_with(&parameter.range);
        }
    }
    let sorts = task.sorts.iter().map(|sort| &sort.members).collect();
    let mut narrower = Narrower { possible, sorts, scope: Vec::new(), has_grown: true, keeps };
    while std::mem::take(&mut narrower.has_grown) {
        budget.check()?;
        for action in &mut task.actions {
            narrower.bind(&mut action.parameters, |narrower, local, range| {
                narrower.restrict(&action.precondition, true, local, range);
                for effect in &action.effects {
                    narrower.restrict_to_defined(effect, local, range);
                }
            });
            narrower.condition(&mut action.precondition);
            narrower.effects(&mut action.effects);
            narrower.scope.clear();
        }
    }
    task.rules.iter_mut().for_each(|rule| narrower.condition(&mut rule.body));
    task.goal.iter_mut().for_each(|goal| narrower.condition(goal));
    Ok(narrower.possible)
}

impl Narrower<'_> {
    /// Brings variables into scope, each with what `restrict` leaves of its sort.
    fn bind(
        &mut self,
        variables: &mut [Variable],
        restrict: impl Fn(&Self, LocalId, &mut Objects),
    ) {
        for variable in variables {
            let mut range = self.sorts[variable.sort.index()].clone();
            restrict(self, variable.local, &mut range);
            if self.keeps {
                variable.range.clone_from(&range);
            }
            self.scope.push(range);
        }
    }

    /// Removes objects with which `condition` cannot have this truth.
    fn restrict(&self, condition: &Condition, truth: bool, local: LocalId, range: &mut Objects) {
        match &condition.test {
            Test::Atom(sign, atom) if *sign == truth => self.restrict_by(atom, local, range),
            Test::Compare(_, left, right) if truth => {
                [left, right].iter().for_each(|side| self.restrict_by_all(side, local, range));
            }
            Test::Junction(need, parts) if need.signed(truth) == Need::All => {
                parts.iter().for_each(|part| self.restrict(part, truth, local, range));
            }
            Test::Quantified(need, _, body) if need.signed(truth) == Need::Any => {
                self.restrict(body, truth, local, range);
            }
            _ => {}
        }
    }

    fn restrict_by(&self, atom: &Atom, local: LocalId, range: &mut Objects) {
        for (term, column) in atom.terms.iter().zip(&self.possible[atom.symbol.index()]) {
            if *term == Term::Local(local) {
                range.intersect_with(column);
            }
        }
    }

    fn restrict_by_all(&self, value: &Numeric, local: LocalId, range: &mut Objects) {
        value.reads(&mut |atom| self.restrict_by(atom, local, range));
    }

    /// Removes objects with which an unconditional effect would read an undefined value.
    fn restrict_to_defined(&self, effect: &Effect, local: LocalId, range: &mut Objects) {
        if let Effect::Change(Some(_), target, _) = effect {
            self.restrict_by(target, local, range);
        }
        if let Effect::Change(_, _, value) | Effect::Evaluate(value, _) | Effect::Cost(value, _) =
            effect
        {
            self.restrict_by_all(value, local, range);
        }
    }

    /// Removes objects with which none of `effects` would do anything.
    fn restrict_to_active(&self, effects: &[Effect], local: LocalId, range: &mut Objects) {
        let mut active = Objects::with_capacity(range.len());
        for effect in effects {
            let mut own = range.clone();
            match effect {
                Effect::When(condition, _) => self.restrict(condition, true, local, &mut own),
                Effect::Forall(_, body) => self.restrict_to_active(body, local, &mut own),
                Effect::Set(false, atom) => self.restrict_by(atom, local, &mut own),
                _ => {}
            }
            active.union_with(&own);
        }
        *range = active;
    }

    /// A quantifier needs only the objects that could be its witness or its counterexample.
    fn condition(&mut self, condition: &mut Condition) {
        match &mut condition.test {
            Test::Junction(_, parts) => parts.iter_mut().for_each(|part| self.condition(part)),
            Test::Quantified(need, variables, body) => {
                let outer = self.scope.len();
                self.bind(variables, |narrower, local, range| {
                    narrower.restrict(body, *need == Need::Any, local, range);
                });
                self.condition(body);
                self.scope.truncate(outer);
            }
            _ => {}
        }
    }

    fn effects(&mut self, effects: &mut [Effect]) {
        for effect in effects {
            match effect {
                Effect::Set(true, atom) | Effect::Change(None, atom, _) => self.admit(atom),
                Effect::When(condition, body) => {
                    self.condition(condition);
                    self.effects(body);
                }
                Effect::Forall(variables, body) => {
                    let outer = self.scope.len();
                    self.bind(variables, |narrower, local, range| {
                        narrower.restrict_to_active(body, local, range);
                    });
                    self.effects(body);
                    self.scope.truncate(outer);
                }
                _ => {}
            }
        }
    }

    fn admit(&mut self, atom: &Atom) {
        if self.scope.iter().any(Objects::is_clear) {
            return;
        }
        for (term, column) in atom.terms.iter().zip(&mut self.possible[atom.symbol.index()]) {
            match term {
                Term::Object(object) => self.has_grown |= !column.put(object.index()),
                Term::Local(local) => {
                    self.has_grown |= !self.scope[local.index()].is_subset(column);
                    column.union_with(&self.scope[local.index()]);
                }
            }
        }
    }
}
