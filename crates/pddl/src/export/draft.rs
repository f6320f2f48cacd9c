//! A PDDL task on its way out: it has no types yet, and its names are only wishes.

use std::rc::Rc;

use indexmap::IndexSet;
use polya_base::Number;
use polya_model::{OperatorId, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::formula::{Atom, FALSE, Formula, Quantity, SymbolId, TRUE, Term, VarId};

pub type Values = Rc<IndexSet<Value, FxBuildHasher>>;

/// A true atom, or a function's entry with its value.
pub type Fact = (SymbolId, Vec<Value>, Option<Number>);

pub struct Draft {
    pub vars: Vec<Var>,
    pub symbols: Vec<Symbol>,
    pub rules: Vec<Rule>,
    pub actions: Vec<Action>,
    pub facts: Vec<Fact>,
    pub goal: Formula,
}

pub struct Var {
    pub name: String,
    /// At least one.
    pub values: Values,
    /// Whether an atom that holds for just one value always goes with it. A wider type then does
    /// no harm.
    pub is_witness: bool,
    /// That atom, if it gives the value of an entry of the state.
    pub entry: Option<Atom>,
}

pub struct Symbol {
    pub name: String,

    pub is_function: bool,
    /// What it stands for, if the name does not say.
    pub remark: Option<String>,
}

pub struct Rule {
    pub head: SymbolId,
    pub parameters: Vec<VarId>,
    pub body: Formula,
}

#[derive(Clone)]
pub struct Action {
    pub name: String,
    /// The operator and its first arguments; the action's first parameters are the rest.
    pub origin: Option<(OperatorId, Vec<Value>)>,
    pub parameters: Vec<VarId>,
    pub precondition: Formula,
    pub effects: Vec<Effect>,
    pub cost: Quantity,
}

#[derive(Clone)]
pub struct Effect {
    pub vars: Vec<VarId>,
    pub when: Formula,
    pub atom: Atom,
    pub change: Change,
}

#[derive(Clone)]
pub enum Change {
    Set(bool),
    Assign(Quantity),
}

impl Effect {
    pub fn plain(atom: Atom, change: Change) -> Effect {
        Effect { vars: Vec::new(), when: TRUE, atom, change }
    }
}

pub fn ground(symbol: SymbolId, values: &[Value]) -> Atom {
    Atom { symbol, terms: values.iter().cloned().map(Term::Object).collect() }
}

impl Default for Draft {
    fn default() -> Draft {
        let (vars, symbols, rules, actions, facts) = Default::default();
        Draft { vars, symbols, rules, actions, facts, goal: TRUE }
    }
}

impl std::ops::Index<VarId> for Draft {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.vars[id.index()]
    }
}

impl Draft {
    pub fn var(&mut self, name: &str, values: Values, is_witness: bool) -> VarId {
        self.vars.push(Var { name: name.into(), values, is_witness, entry: None });
        VarId::new(self.vars.len() - 1)
    }

    pub fn symbol(&mut self, name: &str, is_function: bool) -> SymbolId {
        self.symbols.push(Symbol { name: name.into(), is_function, remark: None });
        SymbolId::new(self.symbols.len() - 1)
    }

    /// `exists`, without the variables that are unused or that an equality settles.
    pub fn exists(&self, vars: &[VarId], mut body: Formula) -> Formula {
        let mut kept = Vec::new();
        for &var in vars {
            let settles = |part: &Formula| match part {
                Formula::Same(own, term) | Formula::Same(term, own) if *own == Term::Var(var) => {
                    let fits = match term {
                        Term::Object(value) => self[var].values.contains(value),
                        Term::Var(other) => self[*other].values.is_subset(&*self[var].values),
                    };
                    (fits || self[var].is_witness).then(|| term.clone())
                }
                _ => None,
            };
            match body.clone().into_conjuncts().iter().find_map(settles) {
                Some(term) => body = body.replace(var, &term),
                None => kept.push(var),
            }
        }
        let mut parts = body.into_conjuncts();
        // An entry of the state always has some value.
        for &var in kept.iter().rev() {
            let mut uses = (0..parts.len()).filter(|&at| parts[at].mentions(var));
            if let (Some(at), None) = (uses.next(), uses.next())
                && matches!(&parts[at], Formula::Atom(atom) if self[var].entry.as_ref() == Some(atom))
            {
                parts.remove(at);
            }
        }
        kept.retain(|&var| parts.iter().any(|part| part.mentions(var)));
        let (inside, mut outside): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| kept.iter().any(|&var| part.mentions(var)));
        if !kept.is_empty() {
            outside.push(Formula::Exists(kept, Formula::all(inside).into()));
        }
        Formula::all(outside)
    }

    pub fn forall(&self, vars: &[VarId], body: Formula) -> Formula {
        !self.exists(vars, !body)
    }

    /// Adds `action` once for each way that it may be priced: planners want a cost that does not
    /// depend on the state. Each price has more parameters, a condition and an amount.
    pub fn add_priced(&mut self, action: &Action, prices: Vec<(Vec<VarId>, Formula, Quantity)>) {
        let known = action.precondition.clone().into_conjuncts();
        for (vars, when, cost) in prices {
            let precondition = action.precondition.and(&when.given(&known));
            if precondition != FALSE {
                let parameters = [&action.parameters[..], &vars].concat();
                self.actions.push(Action { parameters, precondition, cost, ..action.clone() });
            }
        }
    }

    /// Sets the initial state. If there are several, a first step chooses one at no cost.
    pub fn start_from(&mut self, starts: Vec<Vec<Fact>>) {
        let mut shared: FxHashSet<&Fact> = starts.iter().take(1).flatten().collect();
        for start in &starts {
            shared = start.iter().filter(|fact| shared.contains(fact)).collect();
        }
        let initial = starts.iter().take(1).flatten();
        self.facts
            .extend(initial.filter(|fact| shared.contains(fact) || fact.2.is_some()).cloned());
        if starts.len() == 1 {
            return;
        }
        let started = ground(self.symbol("started", false), &[]);
        let has_started = Formula::Atom(started.clone());
        self.goal = has_started.and(&self.goal);
        for action in &mut self.actions {
            action.precondition = has_started.and(&action.precondition);
        }
        for (at, start) in starts.iter().enumerate() {
            let set = |(symbol, values, number): &Fact| {
                let change =
                    number.map_or(Change::Set(true), |n| Change::Assign(Quantity::Constant(n)));
                Effect::plain(ground(*symbol, values), change)
            };
            let own = start.iter().filter(|fact| !shared.contains(fact)).map(set);
            self.actions.push(Action {
                name: format!("start-{}", at + 1),
                origin: None,
                parameters: Vec::new(),
                precondition: !has_started.clone(),
                effects: own.chain([Effect::plain(started.clone(), Change::Set(true))]).collect(),
                cost: Quantity::Constant(Number::ZERO),
            });
        }
    }
}
