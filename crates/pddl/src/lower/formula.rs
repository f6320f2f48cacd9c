//! Conditions and effects as the Model's expressions and statements.
//!
//! In PDDL an atom outside a table is just false, and an undefined number stops an action; in the
//! Model both would be errors. So each use comes with the *guards* under which it is safe.

use polya_base::{Number, Span, deep};
use polya_model::{
    Clause, Comparison, Comprehension, Domain, Expr, ExprKind, Function, Gather, Pattern, Place,
    Root, Statement, Target, Value,
};

use super::{Lowerer, Table};
use crate::lifted::{Atom, Condition, Effect, Need, Numeric, Term, Test, Variable};

fn truth(value: bool, span: Span) -> Expr {
    Expr::constant(Value::Bool(value), span)
}

pub fn compare(left: Expr, relation: Comparison, right: Expr, span: Span) -> Expr {
    Expr::new(ExprKind::Compare(left.into(), vec![(relation, right)]), span)
}

fn term(term: Term, span: Span) -> Expr {
    match term {
        Term::Local(local) => Expr::new(ExprKind::Local(local), span),
        Term::Object(object) => Expr::constant(Value::Object(object), span),
    }
}

/// `and` or `or`, without the operands that cannot matter.
pub fn junction(need: Need, mut parts: Vec<Expr>, span: Span) -> Expr {
    let is = |part: &Expr, truth| matches!(part.kind, ExprKind::Constant(Value::Bool(own), _) if own == truth);
    let neutral = need == Need::All;
    parts.retain(|part| !is(part, neutral));
    if parts.is_empty() || parts.iter().any(|part| is(part, !neutral)) {
        return truth(parts.is_empty() == neutral, span);
    }
    match <[Expr; 1]>::try_from(parts) {
        Ok([only]) => Expr { span, ..only },
        Err(parts) if neutral => Expr::new(ExprKind::And(parts), span),
        Err(parts) => Expr::new(ExprKind::Or(parts), span),
    }
}

/// What must hold, in order, before an expression is evaluated.
type Guards = Vec<Expr>;

impl<'t, 'a> Lowerer<'t, 'a> {
    /// The keys of an atom, or `None` if its table has no such entry.
    fn keys(&mut self, atom: &Atom, guards: &mut Guards) -> Option<Vec<Expr>> {
        let (symbol, span) = (atom.symbol.index(), atom.span);
        for (at, &argument) in atom.terms.iter().enumerate() {
            let key = &self.keys[symbol][at];
            match argument {
                Term::Object(object) if key.contains(object.index()) => {}
                Term::Local(local) if !self.scope[local.index()].is_disjoint(key) => {
                    if !self.scope[local.index()].is_subset(key) {
                        let ty = self.ty(self.task.symbols[symbol].sorts[at], &key.clone());
                        let members = Expr::new(ExprKind::Members(ty), span);
                        guards.push(compare(term(argument, span), Comparison::In, members, span));
                    }
                }
                _ => return None,
            }
        }
        Some(atom.terms.iter().map(|&argument| term(argument, span)).collect())
    }

    fn read(&mut self, atom: &Atom, guards: &mut Guards) -> Option<Expr> {
        let keys = self.keys(atom, guards)?;
        let (kind, signature) = match self.tables[atom.symbol.index()] {
            Table::Given(id) => (ExprKind::Given(id, keys), Some(&self.model[id].signature)),
            Table::State(id) => (ExprKind::State(id, keys), Some(&self.model[id].signature)),
            Table::Def(id) => (ExprKind::Call(id, keys), None),
            Table::Absent => return None,
        };
        let (read, span) = (Expr::new(kind, atom.span), atom.span);
        if signature.is_some_and(|signature| matches!(signature.domain, Domain::Optional(_))) {
            guards.push(compare(
                read.clone(),
                Comparison::NotEqual,
                Expr::constant(Value::None, span),
                span,
            ));
        }
        Some(read)
    }

    fn numeric(&mut self, value: &Numeric, span: Span, guards: &mut Guards) -> Option<Expr> {
        Some(match value {
            Numeric::Constant(number) => Expr::constant(Value::Number(*number), span),
            Numeric::Read(atom) => self.read(atom, guards)?,
            Numeric::Binary(function, sides) => {
                let left = deep(|| self.numeric(&sides[0], span, guards))?;
                let right = deep(|| self.operand(Some(*function), &sides[1], span, guards))?;
                Expr::apply(*function, [left, right], span)
            }
        })
    }

    /// The right operand of `function`, which must not be zero if that divides.
    fn operand(
        &mut self,
        function: Option<Function>,
        value: &Numeric,
        span: Span,
        guards: &mut Guards,
    ) -> Option<Expr> {
        let operand = self.numeric(value, span, guards)?;
        match value.evaluate(&|_| None) {
            _ if function != Some(Function::Divide) => {}
            Some(Number::ZERO) => return None,
            Some(_) => {}
            None => {
                let zero = Expr::constant(Value::number(0), span);
                guards.push(compare(operand.clone(), Comparison::NotEqual, zero, span));
            }
        }
        Some(operand)
    }

    /// `test` under its guards, all at one place so that a failed guard quotes the whole test.
    fn guarded(
        &mut self,
        span: Span,
        test: impl FnOnce(&mut Self, &mut Guards) -> Option<Expr>,
    ) -> Expr {
        let mut parts = Guards::new();
        let Some(test) = test(self, &mut parts) else { return truth(false, span) };
        parts.push(test);
        parts.iter_mut().for_each(|part| part.span = span);
        junction(Need::All, parts, span)
    }

    pub(super) fn condition(&mut self, condition: &'t Condition<'a>) -> Expr {
        let span = condition.span;
        match &condition.test {
            Test::Atom(sign, atom) => {
                let atom = self.guarded(span, |lowerer, guards| lowerer.read(atom, guards));
                match atom.kind {
                    _ if *sign => atom,
                    ExprKind::Constant(..) => truth(true, span),
                    _ => Expr::apply(Function::Not, [atom], span),
                }
            }
            Test::Same(sign, left, right) => {
                let range = |term: &Term| match *term {
                    Term::Local(local) => self.scope[local.index()].clone(),
                    Term::Object(object) => [object.index()].into_iter().collect(),
                };
                if left == right || range(left).is_disjoint(&range(right)) {
                    return truth((left == right) == *sign, span);
                }
                let relation = if *sign { Comparison::Equal } else { Comparison::NotEqual };
                compare(term(*left, span), relation, term(*right, span), span)
            }
            Test::Compare(relation, left, right) => self.guarded(span, |lowerer, guards| {
                let left = lowerer.numeric(left, span, guards)?;
                Some(compare(left, *relation, lowerer.numeric(right, span, guards)?, span))
            }),
            Test::Junction(need, parts) => {
                let parts = parts.iter().map(|part| deep(|| self.condition(part))).collect();
                junction(*need, parts, span)
            }
            Test::Quantified(need, variables, body) => {
                if variables.iter().any(|variable| variable.range.is_clear()) {
                    return truth(*need == Need::All, span);
                }
                let (loops, element) = self.looping(variables, |lowerer| lowerer.condition(body));
                if loops.is_empty() {
                    return element;
                }
                let gather = if *need == Need::All { Gather::All } else { Gather::Any };
                let clauses = loops.into_iter().map(|(name, all)| Clause::For(name, all)).collect();
                Expr::new(
                    ExprKind::Comprehension(Comprehension { gather, element, clauses }.into()),
                    span,
                )
            }
        }
    }

    /// The name and the values of each variable, and what `inner` makes with them in scope.
    fn looping<T>(
        &mut self,
        variables: &'t [Variable<'a>],
        inner: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<(Pattern, Expr)>, T) {
        let outer = self.scope.len();
        let mut loops = Vec::new();
        for Variable { name, local, sort, range, span } in variables {
            let members = Expr::new(ExprKind::Members(self.ty(*sort, range)), *span);
            loops.push((Pattern::Name(*local, (*name).into()), members));
            self.scope.push(range.clone());
        }
        let inner = deep(|| inner(self));
        self.scope.truncate(outer);
        (loops, inner)
    }

    pub(super) fn effects(&mut self, effects: &'t [Effect<'a>]) -> Vec<Statement> {
        let mut statements = Vec::new();
        effects.iter().for_each(|effect| deep(|| self.effect(effect, &mut statements)));
        statements
    }

    fn effect(&mut self, effect: &'t Effect<'a>, out: &mut Vec<Statement>) {
        let mut guards = Guards::new();
        let (span, made) = match effect {
            // An atom outside its table is false already, and no step that applies can add it.
            Effect::Set(value, atom) => {
                let Some(place) = self.place(atom, &mut guards) else { return };
                let set = Statement::Assign(Target::Place(place), truth(*value, atom.span));
                return when(junction(Need::All, guards, atom.span), vec![set], out);
            }
            Effect::When(condition, body) => {
                let (condition, body) = (self.condition(condition), self.effects(body));
                return when(condition, body, out);
            }
            Effect::Forall(variables, _) if variables.iter().any(|v| v.range.is_clear()) => return,
            Effect::Forall(variables, body) => {
                let (loops, body) = self.looping(variables, |lowerer| lowerer.effects(body));
                let wrap = |body, (name, all)| vec![Statement::For(name, all, body)];
                return out.extend(
                    (!body.is_empty())
                        .then(|| loops.into_iter().rev().fold(body, wrap))
                        .into_iter()
                        .flatten(),
                );
            }
            Effect::Change(how, target, value) => {
                (target.span, self.change(*how, target, value, &mut guards).map(Some))
            }
            Effect::Evaluate(value, span) => {
                (*span, self.numeric(value, *span, &mut guards).map(|_| None))
            }
            Effect::Cost(value, span) => {
                // The change that this cost comes from has the same guards.
                return out.extend(self.numeric(value, *span, &mut guards).map(Statement::Cost));
            }
        };
        match made {
            Some(statement) => {
                out.extend(guards.into_iter().map(Statement::Require).chain(statement))
            }
            None => out.push(Statement::Require(truth(false, span))),
        }
    }

    fn place(&mut self, atom: &Atom, guards: &mut Guards) -> Option<Place> {
        let Table::State(variable) = self.tables[atom.symbol.index()] else { return None };
        let root = Root::State(variable, self.keys(atom, guards)?);
        Some(Place { root, path: Vec::new(), span: atom.span })
    }

    fn change(
        &mut self,
        how: Option<Function>,
        target: &Atom,
        value: &Numeric,
        guards: &mut Guards,
    ) -> Option<Statement> {
        let value = self.operand(how, value, target.span, guards)?;
        let Some(function) = how else {
            return Some(Statement::Assign(Target::Place(self.place(target, guards)?), value));
        };
        self.read(target, guards)?;
        Some(Statement::Update(self.place(target, &mut Guards::new())?, function, vec![value]))
    }
}

fn when(condition: Expr, mut body: Vec<Statement>, out: &mut Vec<Statement>) {
    match condition.kind {
        ExprKind::Constant(Value::Bool(true), _) => out.append(&mut body),
        ExprKind::Constant(..) => {}
        _ if body.is_empty() => {}
        _ => out.push(Statement::If(condition, body, Vec::new())),
    }
}
