//! What the givens alone decide, whatever the state. `None` is always a safe answer.

use polya_base::{Budget, deep};
use polya_model::{
    Clause, Expr, ExprKind, Function, Gather, Interpreter, LocalId, Model, Pattern, Value,
};

/// Conditions looked at, after which nothing more is decided.
const WORK: usize = 100_000;

pub struct Fixed<'a> {
    model: &'a Model,
    interpreter: Interpreter<'a>,
    /// The locals whose values are known.
    pub locals: Vec<Option<Value>>,
    work: usize,
}

fn names(pattern: &Pattern) -> Vec<LocalId> {
    match pattern {
        Pattern::Name(local, _) => vec![*local],
        Pattern::Tuple(parts) => parts.iter().flat_map(names).collect(),
    }
}

impl<'a> Fixed<'a> {
    pub fn new(model: &'a Model, budget: &'a Budget) -> Self {
        Fixed { model, interpreter: Interpreter::new(model, budget), locals: Vec::new(), work: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.work > WORK
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Option<&Value>) {
        match pattern {
            Pattern::Name(local, _) => {
                if self.locals.len() <= local.index() {
                    self.locals.resize(local.index() + 1, None);
                }
                self.locals[local.index()] = value.cloned();
            }
            Pattern::Tuple(parts) => {
                for (at, part) in parts.iter().enumerate() {
                    self.bind(part, value.and_then(|value| value.items()?.get(at)));
                }
            }
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Option<Value> {
        self.work += 1;
        let mut bound = Vec::new();
        for inner in expr.walk() {
            match &inner.kind {
                ExprKind::State(..) | ExprKind::Pop(..) => return None,
                ExprKind::Comprehension(comprehension) => {
                    for clause in &comprehension.clauses {
                        if let Clause::For(pattern, _) = clause {
                            bound.extend(names(pattern));
                        }
                    }
                }
                ExprKind::Local(local) if !bound.contains(local) => {
                    self.locals.get(local.index())?.as_ref()?;
                }
                _ => {}
            }
        }
        if self.is_spent() || self.model.state_read(expr).is_some() {
            return None;
        }
        let locals: Vec<Value> =
            self.locals.iter().map(|value| value.clone().unwrap_or(Value::None)).collect();
        self.interpreter.evaluate(expr, &[], &locals).ok()
    }

    pub fn truth(&mut self, expr: &Expr) -> Option<bool> {
        if let Some(Value::Bool(truth)) = self.value(expr) {
            return Some(truth);
        }
        if self.is_spent() {
            return None;
        }
        deep(|| match &expr.kind {
            ExprKind::And(operands) => self.some_is(false, operands).map(|found| !found),
            ExprKind::Or(operands) => self.some_is(true, operands),
            ExprKind::Apply(Function::Not, operand) => self.truth(&operand[0]).map(|truth| !truth),
            ExprKind::IfElse(parts) => match self.truth(&parts[0]) {
                Some(truth) => self.truth(&parts[if truth { 1 } else { 2 }]),
                None => self.truth(&parts[1]).filter(|&yes| self.truth(&parts[2]) == Some(yes)),
            },
            ExprKind::Call(def, arguments) if self.model[*def].stratum.is_empty() => {
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
                let outer = std::mem::replace(&mut self.locals, arguments);
                let truth = self.truth(&self.model[*def].body);
                self.locals = outer;
                truth
            }
            ExprKind::Comprehension(inner) => {
                let wanted = match inner.gather {
                    Gather::Any => true,
                    Gather::All => false,
                    _ => return None,
                };
                self.some_binding(wanted, &inner.clauses, &inner.element)
                    .map(|found| found == wanted)
            }
            _ => None,
        })
    }

    fn some_is(&mut self, wanted: bool, operands: &[Expr]) -> Option<bool> {
        any(operands.iter().map(|operand| self.truth(operand).map(|truth| truth == wanted)))
    }

    /// Whether some binding of the clauses gives `element` the truth that is wanted.
    fn some_binding(&mut self, wanted: bool, clauses: &[Clause], element: &Expr) -> Option<bool> {
        let Some((first, rest)) = clauses.split_first() else {
            return self.truth(element).map(|truth| truth == wanted);
        };
        match first {
            Clause::If(condition) => match self.truth(condition) {
                Some(false) => Some(false),
                Some(true) => self.some_binding(wanted, rest, element),
                None => self.some_binding(wanted, rest, element).filter(|found| !found),
            },
            Clause::For(pattern, collection) => match self.value(collection) {
                Some(collection) => any(collection.items()?.iter().map(|item| {
                    self.bind(pattern, Some(item));
                    self.some_binding(wanted, rest, element)
                })),
                None => {
                    self.bind(pattern, None);
                    self.some_binding(wanted, rest, element).filter(|found| !found)
                }
            },
        }
    }
}

/// Kleene's `or`.
fn any(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}
