//! Values that do not depend on the state, as tables over the variables in scope.

use std::rc::Rc;

use polya_base::{Number, Span};
use polya_model::{Comparison, Expr, ExprKind, Function, LocalId, Stop, Value};

use super::{Case, Leaf, Lifted, Lifter, Unfit};
use crate::export::draft::Values;
use crate::export::formula::{Atom, Formula, Quantity, Term, VarId};

/// The most rows of one table.
const ROWS: usize = 300_000;

#[derive(Clone)]
pub struct Fixed {
    pub vars: Vec<VarId>,
    /// One for each choice of `vars`, the last changing fastest. `None` where the Model would
    /// stop with an error: its own conditions rule those out, so any value will do.
    rows: Rc<[Option<Value>]>,
    /// The given or definition that it is just a use of.
    name: Option<Rc<str>>,
    span: Span,
}

impl PartialEq for Fixed {
    fn eq(&self, other: &Fixed) -> bool {
        self.vars == other.vars && self.rows == other.rows
    }
}

/// A static predicate or function: its name if it has one of its own, and its facts.
pub type Relation = (Option<Rc<str>>, Vec<(Vec<Value>, Option<Number>)>);

impl Fixed {
    pub fn constant(value: Value) -> Fixed {
        Fixed { vars: Vec::new(), rows: [Some(value)].into(), name: None, span: Span::default() }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.rows.iter().flatten()
    }

    pub fn only(&self) -> Option<&Value> {
        self.values().next().filter(|_| self.vars.is_empty())
    }
}

fn local(at: usize, span: Span) -> Expr {
    Expr::new(ExprKind::Local(LocalId::new(at)), span)
}

impl Lifter<'_> {
    pub(super) fn variable(&self, var: VarId) -> Fixed {
        let rows = self.draft[var].values.iter().cloned().map(Some).collect();
        Fixed { vars: vec![var], rows, name: None, span: Span::default() }
    }

    pub(super) fn of_term(&self, term: &Term) -> Fixed {
        match term {
            Term::Var(var) => self.variable(*var),
            Term::Object(value) => Fixed::constant(value.clone()),
        }
    }

    /// The position of each variable's value in a row.
    fn digits(&self, vars: &[VarId], mut row: usize) -> Vec<usize> {
        let mut digits = vec![0; vars.len()];
        for (digit, &var) in digits.iter_mut().zip(vars).rev() {
            let base = self.draft[var].values.len();
            (*digit, row) = (row % base, row / base);
        }
        digits
    }

    /// The table of `expr`, whose free locals have these tables.
    pub(super) fn tabulate(&self, expr: &Expr, locals: &[(LocalId, &Fixed)]) -> Lifted<Fixed> {
        let mut vars: Vec<VarId> = Vec::new();
        for var in locals.iter().flat_map(|local| &local.1.vars) {
            vars.extend(Some(var).filter(|var| !vars.contains(var)));
        }
        let base = |var: &VarId| self.draft[*var].values.len();
        let count = vars.iter().map(base).fold(1, usize::saturating_mul);
        if count > ROWS {
            return Err(Unfit::Construct);
        }
        let frame_size = locals.iter().map(|local| local.0.index() + 1).max().unwrap_or(0);
        let mut rows = Vec::with_capacity(count);
        for row in 0..count {
            self.budget.check().map_err(Unfit::Limit)?;
            let digits = self.digits(&vars, row);
            let digit =
                |var: &VarId| vars.iter().position(|own| own == var).map_or(0, |at| digits[at]);
            let mut frame = vec![Value::None; frame_size];
            let is_defined = locals.iter().all(|(local, table)| {
                let row = table.vars.iter().fold(0, |row, var| row * base(var) + digit(var));
                table.rows[row].clone().map(|value| frame[local.index()] = value).is_some()
            });
            rows.push(match is_defined.then(|| self.interpreter.evaluate(expr, &[], &frame)) {
                Some(Err(Stop::Limit(limit))) => return Err(Unfit::Limit(limit)),
                result => result.and_then(Result::ok),
            });
        }
        let first = rows.iter().flatten().next().cloned();
        if rows.iter().flatten().all(|value| Some(value) == first.as_ref()) {
            (vars, rows) = (Vec::new(), vec![first]);
        }
        let name = match expr.kind {
            ExprKind::Given(given, _) => Some(self.model[given].signature.name.as_str().into()),
            ExprKind::Call(def, _) => Some(self.model[def].name.as_str().into()),
            _ => None,
        };
        Ok(Fixed { vars, rows: rows.into(), name, span: expr.span })
    }

    /// The table of the expression that `make` builds on these operands.
    pub(super) fn pointwise(
        &self,
        operands: &[&Fixed],
        span: Span,
        make: impl FnOnce(Vec<Expr>) -> ExprKind,
    ) -> Lifted<Fixed> {
        let expr = Expr::new(make((0..operands.len()).map(|at| local(at, span)).collect()), span);
        let locals: Vec<_> =
            operands.iter().enumerate().map(|(at, &table)| (LocalId::new(at), table)).collect();
        self.tabulate(&expr, &locals)
    }

    pub(super) fn part(&self, whole: &Fixed, at: usize, span: Span) -> Lifted<Fixed> {
        let at = Fixed::constant(Value::number(at));
        self.pointwise(&[whole, &at], span, |operands| ExprKind::Apply(Function::Index, operands))
    }

    /// A variable or an object, if the table is just that.
    pub(super) fn as_term(&self, table: &Fixed) -> Option<Term> {
        match table.vars[..] {
            [] => table.only().cloned().map(Term::Object),
            [var] => table.values().eq(self.draft[var].values.iter()).then_some(Term::Var(var)),
            _ => None,
        }
    }

    /// An atom of the static symbol that has a fact wherever `fact` gives one: more arguments,
    /// and a function's value.
    fn relation(
        &mut self,
        table: &Fixed,
        role: &str,
        fact: impl Fn(&Value) -> Option<(Option<Value>, Option<Number>)>,
    ) -> Atom {
        let mut facts = Vec::new();
        for (row, value) in table.rows.iter().enumerate() {
            let Some((last, number)) = value.as_ref().and_then(&fact) else { continue };
            let digits = self.digits(&table.vars, row);
            let key =
                table.vars.iter().zip(digits).map(|(&var, at)| self.draft[var].values[at].clone());
            facts.push((key.chain(last).collect::<Vec<_>>(), number));
        }
        let Lifter { draft, relations, sources, context, .. } = self;
        let symbol =
            relations.entry((table.name.clone(), facts)).or_insert_with_key(|(name, facts)| {
                let is_function = facts[0].1.is_some();
                let symbol = draft
                    .symbol(name.as_deref().unwrap_or(&format!("{context}-{role}")), is_function);
                if name.is_none() {
                    let names: Vec<_> =
                        table.vars.iter().map(|&var| draft[var].name.as_str()).collect();
                    let remark =
                        format!("for {}: {}", names.join(", "), sources.snippet(table.span));
                    draft.symbols[symbol.index()].remark = Some(remark);
                }
                draft
                    .facts
                    .extend(facts.iter().map(|(key, number)| (symbol, key.clone(), *number)));
                symbol
            });
        Atom { symbol: *symbol, terms: table.vars.iter().copied().map(Term::Var).collect() }
    }

    pub(super) fn holds(&mut self, table: &Fixed) -> Formula {
        let is_true = |value: &Value| *value == Value::Bool(true);
        if table.vars.is_empty() || !table.values().any(is_true) {
            return table.values().any(is_true).into();
        }
        Formula::Atom(self.relation(table, "test", |value| is_true(value).then_some((None, None))))
    }

    pub(super) fn relate(
        &mut self,
        left: &Fixed,
        relation: Comparison,
        right: &Fixed,
        span: Span,
    ) -> Lifted<Formula> {
        if matches!(relation, Comparison::Equal | Comparison::NotEqual)
            && let (Some(a), Some(b)) = (self.as_term(left), self.as_term(right))
        {
            let values: Values = Values::new(left.values().cloned().collect());
            let may_be = right.values().any(|value| values.contains(value));
            let same = if may_be { Formula::same(a, b) } else { false.into() };
            return Ok(if relation == Comparison::Equal { same } else { !same });
        }
        let mut table = self.compared(left, relation, right, span)?;
        if relation == Comparison::In {
            let collection: String = self.sources.snippet(span).chars().take(30).collect();
            table.name = Some(format!("in-{collection}").into());
        }
        Ok(self.holds(&table))
    }

    pub(super) fn compared(
        &self,
        left: &Fixed,
        relation: Comparison,
        right: &Fixed,
        span: Span,
    ) -> Lifted<Fixed> {
        let compare = |mut sides: Vec<Expr>| {
            ExprKind::Compare(sides.remove(0).into(), vec![(relation, sides.remove(0))])
        };
        self.pointwise(&[left, right], span, compare)
    }

    /// The value as a term, or `None` if it is never one of `allowed`.
    pub(super) fn term(&mut self, table: &Fixed, allowed: &Values) -> Option<Case<Term>> {
        table.values().find(|value| allowed.contains(*value))?;
        if let Some(term) = self.as_term(table) {
            return Some(Case::always(term));
        }
        let name = table.name.as_deref().unwrap_or("value");
        let var = self.draft.var(name, allowed.clone(), true);
        let mut atom = self.relation(table, "value", |value| {
            allowed.contains(value).then(|| (Some(value.clone()), None))
        });
        atom.terms.push(Term::Var(var));
        Some(Case { vars: vec![var], when: Formula::Atom(atom), value: Term::Var(var) })
    }

    /// The value as a number in units of `scale`, or `None` if it is never a number.
    pub(super) fn quantity(&mut self, leaf: &Leaf, scale: Number) -> Lifted<Option<Quantity>> {
        let table = match leaf {
            Leaf::Number(quantity) => {
                return Ok(Some(Quantity::binary(
                    '/',
                    quantity.clone(),
                    Quantity::Constant(scale),
                )));
            }
            Leaf::Fixed(table) => table,
        };
        let number = |value: &Value| match value {
            Value::Number(number) => number.checked_div(scale),
            Value::Bool(truth) => Number::from(*truth).checked_div(scale),
            _ => None,
        };
        let first = table.values().find_map(number);
        if first.is_none() || table.vars.is_empty() {
            return Ok(first.map(Quantity::Constant));
        }
        // An initial state has only decimals.
        if table.values().filter_map(number).any(|number| number.decimal().is_none()) {
            return Err(Unfit::Construct);
        }
        Ok(Some(Quantity::Read(
            self.relation(table, "amount", |value| Some((None, Some(number(value)?)))),
        )))
    }
}
