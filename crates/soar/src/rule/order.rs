//! The order in which conditions are matched.
//!
//! Greedy: tests before negations, and those before anything that binds a variable. Of the
//! binders, the one that leads soonest to a test goes first, and one that only fetches a value
//! goes last, so that a change to that value redoes no search.
//! The remaining ties are broken the
//! same way in every rule, so that rules share long prefixes of the network.

use rustc_hash::FxHashMap;

use super::colour::{Colours, mix};
use super::{ATTR, Body, Condition, ID, Pattern, Term, VALUE, Var};
use crate::symbols::{Value, known};

/// How many values an attribute is declared to have, by `multi-attributes`.
pub type Fanouts = FxHashMap<Value, u32>;

/// The guess for a set of unknown size.
const MANY: u32 = 8;
/// In a rule with more conditions, finding every duplicate would cost too much.
const RECOLOURED: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Test,
    Negation,
    /// Binds a variable, with about so many matches.
    Binder(u32),
    /// Binds one value of something other than the state, and leads to no test.
    Fetch,
    /// Starts from no known identifier.
    Root,
    Unconnected,
    /// Its identifier is not bound yet, and may never be if it lies on a cycle.
    Adrift,
    NotReady,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// Binds the selected operator. Rules for other operators then fail at once, in one lookup.
    Operator,
    Filter,
    Path,
    Leaf,
}

pub struct Orderer<'a> {
    pub fanouts: &'a Fanouts,
    pub body: &'a Body,
    pub colours: Colours,
    /// When each variable was bound, counting from 1; 0 if it is not.
    pub bound: Vec<u32>,
    pub clock: u32,
}

/// One list of conditions, indexed by variable.
struct Scope<'a> {
    conditions: &'a [Condition],
    uses: Vec<Vec<u32>>,
    /// The variables on either side of a test. Which condition carries the test must not matter.
    tested: Vec<bool>,
    /// For a negation, the variables that must be bound before it.
    needs: Vec<Vec<Var>>,
    /// How many of the conditions have the same identifier and attribute as each.
    siblings: Vec<u32>,
    /// Whether each only binds a value, which at most leads to others that are only bound.
    fetches: Vec<bool>,
    roots: Vec<Var>,
}

impl<'a> Scope<'a> {
    fn new(conditions: &'a [Condition], vars: usize) -> Self {
        let mut bindable = vec![false; vars];
        let mut slots = FxHashMap::<_, u32>::default();
        for pattern in conditions.iter().filter_map(Condition::positive) {
            pattern.vars().for_each(|var| bindable[var.index()] = true);
            *slots
                .entry((pattern.terms[ID], pattern.terms[ATTR], pattern.acceptable))
                .or_default() += 1;
        }
        let (mut uses, mut tested) = (vec![Vec::new(); vars], vec![false; vars]);
        let mut needs = vec![Vec::new(); conditions.len()];
        for (index, condition) in conditions.iter().enumerate() {
            let Some(pattern) = condition.positive() else {
                condition.each_term(&mut |term| {
                    needs[index].extend(term.var().filter(|var| bindable[var.index()]))
                });
                needs[index].iter().for_each(|var| uses[var.index()].push(index as u32));
                continue;
            };
            pattern.vars().for_each(|var| uses[var.index()].push(index as u32));
            for (field, test) in &pattern.tests {
                let sides = test.referent().into_iter().chain([pattern.terms[*field]]);
                sides.filter_map(Term::var).for_each(|var| tested[var.index()] = true);
            }
        }
        let siblings = conditions.iter().map(|condition| {
            condition.positive().map_or(1, |p| slots[&(p.terms[ID], p.terms[ATTR], p.acceptable)])
        });
        let only_binds = |index: usize, below: &dyn Fn(usize) -> bool| {
            let Some(Pattern { terms: [_, Term::Const(_), value @ Term::Var(var)], .. }) =
                conditions[index].positive()
            else {
                return false;
            };
            let leads_to = |user: usize| {
                conditions[user].positive().is_some_and(|p| p.terms[ID] == *value) && below(user)
            };
            !tested[var.index()]
                && uses[var.index()]
                    .iter()
                    .all(|&user| user as usize == index || leads_to(user as usize))
        };
        let is_leaf = |index| only_binds(index, &|_| false);
        let fetches = (0..conditions.len()).map(|index| only_binds(index, &is_leaf)).collect();
        Self {
            conditions,
            fetches,
            uses,
            tested,
            needs,
            siblings: siblings.collect(),
            roots: super::roots(conditions),
        }
    }
}

impl Orderer<'_> {
    pub fn is_bound(&self, term: Term) -> bool {
        term.var().is_none_or(|var| self.bound[var.index()] != 0)
    }

    fn bind(&mut self, pattern: &Pattern) {
        for var in pattern.vars() {
            if self.bound[var.index()] == 0 {
                self.clock += 1;
                self.bound[var.index()] = self.clock;
            }
        }
    }

    /// Orders `conditions`, and those inside their negations. Variables bound by this list stay
    /// bound, which is harmless because each negation has variables of its own.
    pub fn order(&mut self, conditions: &[Condition]) -> Vec<Condition> {
        let scope = Scope::new(conditions, self.bound.len());
        let mut keys: Vec<_> = (0..conditions.len()).map(|index| self.key(&scope, index)).collect();
        let mut left: Vec<usize> = (0..conditions.len()).collect();
        let mut ordered = Vec::with_capacity(conditions.len());
        while let Some(place) = (0..left.len()).min_by_key(|&place| &keys[left[place]]) {
            let chosen = left.swap_remove(place);
            let condition = &conditions[chosen];
            match condition {
                Condition::NotAll(inner) => ordered.push(Condition::NotAll(self.order(inner))),
                Condition::Absent(_) => ordered.push(condition.clone()),
                Condition::Present(pattern) => {
                    let before = self.clock;
                    self.bind(pattern);
                    if self.clock > before
                        && conditions.len() <= RECOLOURED
                        && left.iter().any(|&other| keys[other] == keys[chosen])
                    {
                        // The choice between look-alikes was free, but it tells their neighbours apart.
                        let start = self.bound.iter().map(|&time| mix(time.into(), 7)).collect();
                        self.colours =
                            Colours::refine(start, &self.body.conditions, &self.body.actions);
                        left.iter().for_each(|&other| keys[other] = self.key(&scope, other));
                    }
                    for var in pattern.vars().filter(|var| self.bound[var.index()] > before) {
                        self.rekey(&scope, var, &mut keys);
                    }
                    ordered.push(condition.clone());
                }
            }
        }
        ordered
    }

    /// A new binding changes the conditions that use it, and the promise of those that lead there.
    fn rekey(&self, scope: &Scope, var: Var, keys: &mut [Key]) {
        for &user in &scope.uses[var.index()] {
            keys[user as usize] = self.key(scope, user as usize);
            let Some(pattern) = scope.conditions[user as usize].positive() else { continue };
            if let Some(id) = pattern.terms[ID].var().filter(|id| self.bound[id.index()] == 0) {
                for &leader in &scope.uses[id.index()] {
                    keys[leader as usize] = self.key(scope, leader as usize);
                }
            }
        }
    }

    fn key(&self, scope: &Scope, index: usize) -> Key {
        let condition = &scope.conditions[index];
        let colour = self.colours.condition(condition);
        let (class, promise, terms) = match condition {
            Condition::Present(pattern) => {
                let class = self.class(scope, index, pattern);
                (class, self.promise(scope, index, pattern), pattern.terms)
            }
            _ => {
                let ready = scope.needs[index].iter().all(|var| self.bound[var.index()] != 0);
                let class = if ready { Class::Negation } else { Class::NotReady };
                match condition {
                    Condition::Absent(pattern) => (class, Promise::Filter, pattern.terms),
                    _ => (class, Promise::Leaf, [Term::Const(Value::reserved(0)); 3]),
                }
            }
        };
        // The latest identifier first: it is the nearest in the token, and its branches die early.
        let place = terms.map(|term| match term {
            Term::Const(value) => u64::from(value.bits()),
            Term::Var(var) => u64::MAX - u64::from(self.bound[var.index()]),
        });
        (class, promise, place, colour)
    }

    fn class(&self, scope: &Scope, index: usize, pattern: &Pattern) -> Class {
        let [id, attr, value] = pattern.terms;
        if !self.is_bound(id) {
            return match id.var() {
                Some(_) if pattern.state => Class::Root,
                Some(var) if scope.roots.contains(&var) => Class::Unconnected,
                _ => Class::Adrift,
            };
        }
        let values = match attr {
            _ if pattern.acceptable => MANY,
            Term::Const(attr) if self.fanouts.contains_key(&attr) => self.fanouts[&attr],
            Term::Const(known::ITEM) => MANY,
            _ => scope.siblings[index],
        };
        match (self.is_bound(attr), self.is_bound(value)) {
            (true, true) => Class::Test,
            (true, false) if values == 1 && !pattern.state && scope.fetches[index] => Class::Fetch,
            (true, false) => Class::Binder(values),
            (false, true) => Class::Binder(2),
            (false, false) => Class::Binder(values.saturating_mul(MANY)),
        }
    }

    fn promise(&self, scope: &Scope, index: usize, pattern: &Pattern) -> Promise {
        let value = pattern.terms[VALUE];
        let Some(var) = value.var().filter(|_| !self.is_bound(value)) else {
            return Promise::Operator;
        };
        let others = scope.uses[var.index()].iter().filter(|&&user| user as usize != index);
        let best = others.map(|&user| match scope.conditions[user as usize].positive() {
            Some(next) if next.terms[ID] == value && self.is_bound(next.terms[VALUE]) => {
                Promise::Filter
            }
            _ => Promise::Path,
        });
        match best.min() {
            Some(Promise::Filter) if pattern.terms[ATTR] == Term::Const(known::OPERATOR) => {
                Promise::Operator
            }
            None if scope.tested[var.index()] => Promise::Path,
            best => best.unwrap_or(Promise::Leaf),
        }
    }
}

type Key = (Class, Promise, [u64; 3], u64);
