//! Adds variables and operators to a copy of a Model.

use polya_base::Span;
use polya_model::{
    Domain, Expr, ExprKind, GivenId, Model, Operator, OperatorId, Parameter, Place, Root,
    Signature, Statement, Target, Value, Variable, VariableId,
};
use rustc_hash::FxHashMap;

use super::rewrite::Rewriter;

pub struct Builder {
    model: Model,
    /// The variable that stands for each draw and reading.
    pub lifted: FxHashMap<GivenId, VariableId>,
}

pub fn assign(variable: VariableId, keys: Vec<Expr>, value: Expr) -> Statement {
    let place = Place { root: Root::State(variable, keys), path: Vec::new(), span: value.span };
    Statement::Assign(Target::Place(place), value)
}

pub fn free(span: Span) -> Statement {
    Statement::Cost(Expr::constant(Value::number(0usize), span))
}

impl Builder {
    pub fn new(model: &Model) -> Builder {
        let (world, expects) = Default::default();
        Builder { model: Model { world, expects, ..model.clone() }, lifted: FxHashMap::default() }
    }

    pub fn model(&mut self) -> &mut Model {
        &mut self.model
    }

    /// A variable with the domain and first value of each entry.
    pub fn variable(
        &mut self,
        signature: Signature,
        entries: impl IntoIterator<Item = (Domain, Value)>,
    ) -> VariableId {
        let first = self.model.slots.len();
        for (domain, value) in entries {
            self.model.slots.push(domain);
            self.model.initial.push(value);
        }
        self.model.variables.push(Variable { signature, slots: first..self.model.slots.len() });
        VariableId::new(self.model.variables.len() - 1)
    }

    /// A variable that holds any one number, at first 0.
    pub fn number(&mut self, name: &str, span: Span) -> VariableId {
        let (keys, domain) = (Vec::new(), Domain::Number(Default::default()));
        let signature = Signature { name: name.into(), keys, domain, span };
        self.variable(signature, [(Domain::Number(Default::default()), Value::number(0usize))])
    }

    pub fn operator(
        &mut self,
        name: &str,
        parameters: &[Parameter],
        body: Vec<Statement>,
        span: Span,
    ) -> OperatorId {
        let (name, parameters, description) = (name.into(), parameters.to_vec(), Vec::new());
        self.push(Operator { name, parameters, description, body, by: None, span })
    }

    pub fn push(&mut self, operator: Operator) -> OperatorId {
        self.model.operators.push(operator);
        OperatorId::new(self.model.operators.len() - 1)
    }

    /// An operator that applies where `condition` holds, and does nothing.
    pub fn test(&mut self, name: &str, parameters: &[Parameter], condition: Expr) -> OperatorId {
        let span = condition.span;
        self.operator(name, parameters, vec![Statement::Require(condition)], span)
    }

    /// An operator of cost 0 that gives one entry a value.
    pub fn setter(&mut self, variable: VariableId, key: &[Value], value: &Value) {
        let Signature { name, span, .. } = self.model[variable].signature.clone();
        let constant = |value: &Value| Expr::constant(value.clone(), span);
        let set = assign(variable, key.iter().map(constant).collect(), constant(value));
        self.operator(&name, &[], vec![set, free(span)], span);
    }

    /// The Model, in which every lifted given is now read from its variable.
    pub fn finish(mut self) -> Model {
        let mut rewriter = Rewriter(|kind: &mut ExprKind| {
            if let ExprKind::Given(given, keys) = kind
                && let Some(&variable) = self.lifted.get(given)
            {
                *kind = ExprKind::State(variable, std::mem::take(keys));
            }
        });
        self.model.defs.iter_mut().for_each(|def| rewriter.expr(&mut def.body));
        for operator in &mut self.model.operators {
            rewriter.statements(&mut operator.body);
            rewriter.description(&mut operator.description);
        }
        self.model
    }
}
