//! Ruling a step out, wherever it would pose the same sub-problem.

use std::collections::{BTreeMap, BTreeSet};

use polya_base::Budget;
use polya_model::{
    Comparison, Expr, ExprKind, Function, Interpreter, LocalId, Model, OperatorId, Statement, Step,
    Value, VariableId,
};

/// The values of all that a step's `by` can read. Comparing these cannot meet an error, as
/// evaluating the `by` ahead of the operator's requirements could.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Exclusion {
    operator: OperatorId,
    arguments: BTreeMap<usize, Value>,
    slots: BTreeMap<usize, (VariableId, Value)>,
}

/// The slots that the step's `by` can read in this state.
pub fn slots_read(model: &Model, state: &[Value], step: &Step, budget: &Budget) -> Vec<usize> {
    Exclusion::of(model, state, step, budget).slots.into_keys().collect()
}

impl Exclusion {
    pub fn of(model: &Model, state: &[Value], step: &Step, budget: &Budget) -> Exclusion {
        let (mut arguments, mut slots) = (BTreeMap::new(), BTreeMap::new());
        let by = model[step.operator].by.iter().flat_map(|by| by.expressions());
        // Each with the locals that are known: inside a definition, none.
        let mut pending: Vec<(&Expr, &[Value])> = by.map(|e| (e, &step.arguments[..])).collect();
        let mut defs = BTreeSet::new();
        while let Some((whole, locals)) = pending.pop() {
            let key = |key: &Expr| {
                let is_open =
                    |e: &Expr| matches!(e.kind, ExprKind::Local(id) if id.index() >= locals.len());
                let evaluate = || Interpreter::new(model, budget).evaluate(key, state, locals).ok();
                (!key.walk().any(is_open)).then(evaluate)?
            };
            for expr in whole.walk() {
                match &expr.kind {
                    ExprKind::Local(id) if id.index() < locals.len() => {
                        arguments.insert(id.index(), locals[id.index()].clone());
                    }
                    ExprKind::Call(def, _) if defs.insert(*def) => {
                        pending.push((&model[*def].body, &[]));
                    }
                    ExprKind::State(variable, keys) => {
                        let keys: Option<Vec<Value>> = keys.iter().map(key).collect();
                        let slot = keys.and_then(|keys| model.slot(*variable, &keys));
                        let read = slot.map_or(model[*variable].slots.clone(), |at| at..at + 1);
                        slots.extend(read.map(|at| (at, (*variable, state[at].clone()))));
                    }
                    _ => {}
                }
            }
        }
        Exclusion { operator: step.operator, arguments, slots }
    }

    /// Puts a requirement at the head of the operator, in the place of its `by`.
    pub fn impose(self, model: &mut Model) {
        let operator = &model[self.operator];
        let span = operator.by.as_ref().map_or(operator.span, |by| by.span);
        let constant = |value| Expr::constant(value, span);
        let equals = |read, value| {
            let link = (Comparison::Equal, constant(value));
            Expr::new(ExprKind::Compare(Expr::new(read, span).into(), vec![link]), span)
        };
        let argument = |(at, value)| equals(ExprKind::Local(LocalId::new(at)), value);
        let slot = |(at, (variable, value))| {
            let keys = model.entry(at).1.into_iter().map(constant).collect();
            equals(ExprKind::State(variable, keys), value)
        };
        let mut all = vec![constant(Value::Bool(true))];
        all.extend(
            self.arguments.into_iter().map(argument).chain(self.slots.into_iter().map(slot)),
        );
        let differs = Expr::apply(Function::Not, [Expr::new(ExprKind::And(all), span)], span);
        model.operators[self.operator.index()].body.insert(0, Statement::Require(differs));
    }
}
