//! Rewriting a form in terms of new variables.

use polya_base::Number;

use super::condition::{Conjunction, settle};
use super::{Effect, Fact, Form, Operator, VarId};
use crate::CellId;

#[derive(Clone, Copy, PartialEq)]
pub enum Renamed {
    Never,
    Always,
    To(Fact),
}

/// New state variables must be added before new derived ones.
pub struct Renaming {
    offsets: Vec<u32>,
    facts: Vec<Renamed>,
    sizes: Vec<u32>,
    layers: Vec<u32>,
    meanings: Vec<Vec<Option<(CellId, Number)>>>,
}

impl Renaming {
    /// At first, no fact ever holds.
    pub fn new(form: &Form) -> Renaming {
        let offsets = form.offsets();
        let facts = vec![Renamed::Never; offsets[form.sizes.len()] as usize];
        Renaming { offsets, facts, sizes: Vec::new(), layers: Vec::new(), meanings: Vec::new() }
    }

    pub fn set(&mut self, fact: Fact, renamed: Renamed) {
        self.facts[(self.offsets[fact.var.index()] + fact.value) as usize] = renamed;
    }

    #[inline]
    fn get(&self, fact: Fact) -> Renamed {
        self.facts[(self.offsets[fact.var.index()] + fact.value) as usize]
    }

    fn fact(&self, fact: Fact) -> Option<Fact> {
        if let Renamed::To(new) = self.get(fact) { Some(new) } else { None }
    }

    pub fn derived(&self, var: VarId) -> Option<VarId> {
        self.fact(Fact::new(var, 1)).map(|fact| fact.var)
    }

    pub fn add_variable(&mut self, meanings: Vec<Option<(CellId, Number)>>) -> VarId {
        self.sizes.push(meanings.len() as u32);
        self.meanings.push(meanings);
        VarId::new(self.sizes.len() - 1)
    }

    /// Keeps a variable with just its `possible` values. If there is one, it always holds.
    pub fn keep(&mut self, form: &Form, var: VarId, possible: impl Fn(u32) -> bool) {
        let values: Vec<u32> = (0..form.sizes[var.index()]).filter(|&v| possible(v)).collect();
        if let [only] = values[..] {
            return self.set(Fact::new(var, only), Renamed::Always);
        }
        let new = VarId::new(self.sizes.len());
        match form.meanings.get(var.index()) {
            Some(all) => _ = self.add_variable(values.iter().map(|&v| all[v as usize]).collect()),
            None => {
                self.sizes.push(2);
                self.layers.push(form.layers[var.index() - form.state_variables()]);
            }
        }
        for (value, &old) in (0..).zip(&values) {
            self.set(Fact::new(var, old), Renamed::To(Fact::new(new, value)));
        }
    }

    /// Whether the conjunction can still hold.
    fn conjunction(&self, facts: &mut Conjunction) -> bool {
        let mut possible = true;
        facts.retain_mut(|fact| match self.get(*fact) {
            Renamed::To(new) => {
                *fact = new;
                true
            }
            other => {
                possible &= other == Renamed::Always;
                false
            }
        });
        possible && (facts.len() < 2 || settle(facts))
    }

    /// Renames conditions, less those that the precondition decides.
    fn conditions(&self, facts: &mut Conjunction, precondition: &[Fact]) -> bool {
        if facts.is_empty() {
            return true;
        }
        let mut possible = self.conjunction(facts);
        facts.retain(|fact| {
            let known = precondition.binary_search_by_key(&fact.var, |known| known.var);
            possible &= known.is_err() || known.is_ok_and(|at| precondition[at] == *fact);
            known.is_err()
        });
        possible
    }

    fn operator(&self, operator: &mut Operator) -> bool {
        let Operator { precondition, effects, .. } = operator;
        if !self.conjunction(precondition) {
            return false;
        }
        effects.retain_mut(|effect| {
            self.fact(effect.fact).map(|new| effect.fact = new).is_some()
                && self.conditions(&mut effect.conditions, precondition)
        });
        effects.sort_by_key(|effect| effect.fact.var);
        drop_idle(effects, precondition);
        true
    }

    pub fn apply(self, form: &mut Form) {
        let mut updates = std::mem::take(&mut form.numeric.updates).into_iter().peekable();
        let (mut old, mut new) = (0, 0);
        form.operators.retain_mut(|operator| {
            let (possible, before) = (self.operator(operator), form.numeric.updates.len());
            while let Some(mut update) = updates.next_if(|update| update.operator == old) {
                if possible && self.conditions(&mut update.conditions, &operator.precondition) {
                    update.operator = new;
                    form.numeric.updates.push(update);
                }
            }
            let acts = !operator.effects.is_empty() || form.numeric.updates.len() > before;
            (old, new) = (old + 1, new + usize::from(possible && acts));
            possible && acts
        });
        form.axioms.retain_mut(|axiom| {
            self.derived(axiom.head).map(|head| axiom.head = head).is_some()
                && self.conjunction(&mut axiom.body)
        });
        form.numeric.comparisons.retain_mut(|comparison| {
            self.derived(comparison.var).map(|var| comparison.var = var).is_some()
        });
        form.mutexes.retain_mut(|group| {
            *group = group.iter().filter_map(|&fact| self.fact(fact)).collect();
            group.sort_unstable();
            group.iter().any(|fact| fact.var != group[0].var)
        });
        for start in &mut form.starts {
            // Of the atoms of a merged variable, the false ones all name its last value.
            let mut values = vec![u32::MAX; self.meanings.len()];
            for (var, &value) in start.iter().enumerate() {
                if let Some(fact) = self.fact(Fact::new(VarId::new(var), value)) {
                    values[fact.var.index()] = values[fact.var.index()].min(fact.value);
                }
            }
            *start = values;
        }
        let reachable = self.conjunction(&mut form.goal);
        (form.sizes, form.layers, form.meanings) = (self.sizes, self.layers, self.meanings);
        if !reachable {
            form.goal = vec![Fact::new(VarId::new(form.sizes.len()), 1)];
            form.sizes.push(2);
            form.layers.push(0);
        }
    }
}

/// Drops the effects that a later one always overrides, and those that change nothing.
fn drop_idle(effects: &mut Vec<Effect>, precondition: &[Fact]) {
    let mut kept = 0;
    for at in 0..effects.len() {
        let (earlier, rest) = effects.split_at(at);
        let (effect, var) = (&rest[0], rest[0].fact.var);
        let mut later = rest[1..].iter().take_while(|other| other.fact.var == var).take(16);
        let overridden = later.any(|other| {
            !other.uncertain && other.conditions.iter().all(|fact| effect.conditions.contains(fact))
        });
        let first = earlier[..kept].last().is_none_or(|other| other.fact.var != var);
        let holds = precondition.contains(&effect.fact) || effect.conditions.contains(&effect.fact);
        if !(overridden || first && holds) {
            effects.swap(kept, at);
            kept += 1;
        }
    }
    effects.truncate(kept);
}
