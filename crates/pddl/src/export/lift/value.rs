//! The cases of an expression.

use polya_base::{Number, Span, deep};
use polya_model::{
    Clause, Comparison, Comprehension, Expr, ExprKind, Function, Gather, LocalId, Pattern, Value,
};

use super::fixed::Fixed;
use super::{Case, Leaf, Lifted, Lifter, Unfit};
use crate::export::formula::{FALSE, Formula, Quantity, TRUE};

/// Past these, an expression is better written ground, where its parts can be shared.
const CASES: usize = 64;
const SIZE: usize = 1500;

pub(super) fn constant(value: Value) -> Case {
    Case::always(Leaf::Fixed(Fixed::constant(value)))
}

/// The cases in which `condition` holds as well.
pub(super) fn only_if<T>(condition: &Formula, cases: Vec<Case<T>>) -> Vec<Case<T>> {
    let narrowed = cases.into_iter().map(|case| Case { when: condition.and(&case.when), ..case });
    narrowed.filter(|case| case.when != FALSE).collect()
}

pub(super) fn of_truth(truth: Formula) -> Vec<Case> {
    let [no, yes] = [false, true].map(|value| vec![constant(Value::Bool(value))]);
    [only_if(&truth, yes), only_if(&!truth, no)].concat()
}

/// Every way to take one case of each operand.
pub(super) fn product<T: Clone>(operands: &[Vec<Case<T>>]) -> Lifted<Vec<Case<Vec<T>>>> {
    let mut rows = vec![Case::always(Vec::new())];
    for cases in operands {
        let longer = |row: &Case<Vec<T>>, case: &Case<T>| {
            row.with(case, row.value.iter().chain([&case.value]).cloned().collect::<Vec<T>>())
        };
        let all = rows.iter().flat_map(|row| cases.iter().map(move |case| longer(row, case)));
        rows = all.filter(|row| row.when != FALSE).take(CASES + 1).collect();
        if rows.len() > CASES || rows.iter().map(|row| row.when.size()).sum::<usize>() > SIZE {
            return Err(Unfit::Construct);
        }
    }
    Ok(rows)
}

pub(super) fn all_fixed(leaves: &[Leaf]) -> Option<Vec<&Fixed>> {
    leaves
        .iter()
        .map(|leaf| if let Leaf::Fixed(table) = leaf { Some(table) } else { None })
        .collect()
}

impl Lifter<'_> {
    /// The locals in sight that `expr` uses, in the order of their first use.
    pub(super) fn free_locals(&self, expr: &Expr) -> Vec<LocalId> {
        let mut found = Vec::new();
        for part in expr.walk() {
            if let ExprKind::Local(local) = part.kind
                && self.locals.contains_key(&local)
                && !found.contains(&local)
            {
                found.push(local);
            }
        }
        found
    }

    /// The cases of an expression that reads no state, unless through a local that holds a fluent.
    pub(super) fn stateless(&mut self, expr: &Expr) -> Lifted<Option<Vec<Case>>> {
        if self.model.state_read(expr).is_some() {
            return Ok(None);
        }
        let locals = self.free_locals(expr);
        let operands: Vec<_> = locals.iter().map(|local| self.locals[local].clone()).collect();
        let mut cases = Vec::new();
        for row in product(&operands)? {
            let Some(tables) = all_fixed(&row.value) else { return Ok(None) };
            let table =
                self.tabulate(expr, &locals.iter().copied().zip(tables).collect::<Vec<_>>())?;
            cases.push(row.map(|_| Leaf::Fixed(table)));
        }
        Ok(Some(cases))
    }

    pub(super) fn operands(&mut self, exprs: &[Expr]) -> Lifted<Vec<Vec<Case>>> {
        exprs.iter().map(|expr| self.cases(expr)).collect()
    }

    pub(super) fn cases(&mut self, expr: &Expr) -> Lifted<Vec<Case>> {
        let span = expr.span;
        if let ExprKind::Local(local) = expr.kind {
            return self.locals.get(&local).cloned().ok_or(Unfit::Construct);
        }
        if let Some(cases) = self.stateless(expr)? {
            return Ok(cases);
        }
        deep(|| match &expr.kind {
            ExprKind::State(variable, keys) => {
                let keys = self.operands(keys)?;
                self.read(*variable, &keys, span)
            }
            ExprKind::IfElse(parts) => {
                let condition = self.condition(&parts[0])?;
                let mut cases = Vec::new();
                for (when, branch) in [(condition.clone(), &parts[1]), (!condition, &parts[2])] {
                    if when != FALSE {
                        cases.extend(only_if(&when, self.cases(branch)?));
                    }
                }
                Ok(cases)
            }
            ExprKind::Call(def, arguments) if self.model[*def].stratum.is_empty() => {
                self.inline(*def, arguments, Self::cases)
            }
            ExprKind::Given(given, keys) => {
                let keys = self.operands(keys)?;
                self.each_fixed(&keys, span, |keys| ExprKind::Given(*given, keys))
            }
            ExprKind::Apply(function, arguments) if *function != Function::Not => {
                self.application(*function, arguments, span)
            }
            ExprKind::Pop(..) => Err(Unfit::Construct),
            ExprKind::Comprehension(inner)
                if !matches!(inner.gather, Gather::Any | Gather::All) =>
            {
                Err(Unfit::Construct)
            }
            _ => Ok(of_truth(self.condition(expr)?)),
        })
    }

    fn each_fixed(
        &mut self,
        operands: &[Vec<Case>],
        span: Span,
        make: impl Fn(Vec<Expr>) -> ExprKind,
    ) -> Lifted<Vec<Case>> {
        let apply = |row: Case<Vec<Leaf>>| {
            let table =
                self.pointwise(&all_fixed(&row.value).ok_or(Unfit::Construct)?, span, &make)?;
            Ok(row.map(|_| Leaf::Fixed(table)))
        };
        product(operands)?.into_iter().map(apply).collect()
    }

    fn application(
        &mut self,
        function: Function,
        arguments: &[Expr],
        span: Span,
    ) -> Lifted<Vec<Case>> {
        let zero = vec![constant(Value::number(0))];
        match (function, arguments) {
            (Function::Sum, [all]) => {
                let mut sum = zero;
                for term in self.elements(all, Some(&Value::number(0)))? {
                    sum = self.arithmetic(Function::Add, sum, term, span)?;
                }
                Ok(sum)
            }
            (Function::Len, [set]) if self.universe(set)?.is_some() => {
                let mut sum = zero;
                for member in self.candidates(set)? {
                    let term = of_truth(self.member(&Fixed::constant(member), set)?);
                    sum = self.arithmetic(Function::Add, sum, term, span)?;
                }
                Ok(sum)
            }
            (Function::Min | Function::Max, [all]) => {
                let mut elements = self.elements(all, None)?.into_iter();
                let first = elements.next().ok_or(Unfit::Construct)?;
                elements.try_fold(first, |best, next| self.arithmetic(function, best, next, span))
            }
            (Function::Negate | Function::Abs, [inner]) => {
                let inner = self.cases(inner)?;
                let negated = self.arithmetic(Function::Subtract, zero, inner.clone(), span)?;
                if function == Function::Negate {
                    return Ok(negated);
                }
                self.arithmetic(Function::Max, inner, negated, span)
            }
            (
                Function::Add | Function::Subtract | Function::Multiply | Function::Divide,
                [a, b],
            ) => {
                let (a, b) = (self.cases(a)?, self.cases(b)?);
                self.arithmetic(function, a, b, span)
            }
            _ => {
                let operands = self.operands(arguments)?;
                self.each_fixed(&operands, span, |operands| ExprKind::Apply(function, operands))
            }
        }
    }

    /// One of the four operations, or the `Min` or `Max` of two.
    pub(super) fn arithmetic(
        &mut self,
        function: Function,
        left: Vec<Case>,
        right: Vec<Case>,
        span: Span,
    ) -> Lifted<Vec<Case>> {
        let mut cases = Vec::new();
        let picks = matches!(function, Function::Min | Function::Max);
        for row in product(&[left, right])? {
            if let Some(tables) = all_fixed(&row.value) {
                let table = self.pointwise(&tables, span, |pair| match picks {
                    true => {
                        ExprKind::Apply(function, vec![Expr::apply(Function::MakeList, pair, span)])
                    }
                    false => ExprKind::Apply(function, pair),
                })?;
                cases.push(row.map(|_| Leaf::Fixed(table)));
                continue;
            }
            let Some((a, b)) = self.quantities(&row.value)? else { continue };
            let operator = match function {
                Function::Add => '+',
                Function::Subtract => '-',
                Function::Multiply => '*',
                Function::Divide => '/',
                _ if picks => {
                    let relation = if function == Function::Min {
                        Comparison::LessEqual
                    } else {
                        Comparison::GreaterEqual
                    };
                    let first = Formula::compare(relation, a, b);
                    for (at, when) in [first.clone(), !first].iter().enumerate() {
                        cases.extend(only_if(when, vec![row.clone().map(|pair| pair[at].clone())]));
                    }
                    continue;
                }
                _ => return Err(Unfit::Construct),
            };
            match Quantity::binary(operator, a, b) {
                result if result.size() > SIZE / 8 => return Err(Unfit::Construct),
                result => cases.push(row.map(|_| Leaf::Number(result))),
            }
        }
        Ok(self.merge(cases))
    }

    pub(super) fn quantities(&mut self, pair: &[Leaf]) -> Lifted<Option<(Quantity, Quantity)>> {
        Ok(self.quantity(&pair[0], Number::ONE)?.zip(self.quantity(&pair[1], Number::ONE)?))
    }

    /// Joins the cases that have one value, so that counting `n` things takes `n + 1` cases.
    fn merge(&self, cases: Vec<Case>) -> Vec<Case> {
        let mut merged: Vec<Case> = Vec::new();
        for case in cases.into_iter().map(|case| self.close(case)) {
            let is_twin = |other: &&mut Case| {
                other.value == case.value && other.vars.is_empty() && case.vars.is_empty()
            };
            match merged.iter_mut().find(is_twin) {
                Some(twin) => twin.when = Formula::any([twin.when.clone(), case.when]),
                None => merged.push(case),
            }
        }
        merged
    }

    /// Moves the variables into `when` if the value has no use for them.
    pub(super) fn close(&self, case: Case) -> Case {
        let is_used = |var| match &case.value {
            Leaf::Fixed(table) => table.vars.contains(var),
            Leaf::Number(quantity) => quantity.mentions(*var),
        };
        if case.vars.iter().any(is_used) {
            return case;
        }
        Case { vars: Vec::new(), when: self.draft.exists(&case.vars, case.when), ..case }
    }

    /// The cases of each element of a list that is written out, or goes through a fixed one. An
    /// element that may be left out is then `absent`.
    pub(super) fn elements(
        &mut self,
        list: &Expr,
        absent: Option<&Value>,
    ) -> Lifted<Vec<Vec<Case>>> {
        match &list.kind {
            ExprKind::Apply(Function::MakeList | Function::MakeTuple, all) => self.operands(all),
            ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::List) => {
                let mut all = Vec::new();
                self.scoped(|lifter| lifter.unroll(inner, 0, &TRUE, absent, &mut all))?;
                Ok(all)
            }
            _ => Err(Unfit::Construct),
        }
    }

    fn unroll(
        &mut self,
        list: &Comprehension,
        clause: usize,
        present: &Formula,
        absent: Option<&Value>,
        all: &mut Vec<Vec<Case>>,
    ) -> Lifted<()> {
        match list.clauses.get(clause) {
            _ if *present == FALSE => {}
            _ if all.len() > SIZE => return Err(Unfit::Construct),
            Some(Clause::If(condition)) => {
                let present = present.and(&self.condition(condition)?);
                self.unroll(list, clause + 1, &present, absent, all)?;
            }
            Some(Clause::For(pattern, collection)) => {
                for item in self.candidates(collection)? {
                    self.budget.check().map_err(Unfit::Limit)?;
                    let item = Fixed::constant(item);
                    let present = present.and(&self.member(&item, collection)?);
                    self.scoped(|lifter| {
                        lifter.bind(
                            pattern,
                            vec![Case::always(Leaf::Fixed(item))],
                            collection.span,
                        )?;
                        lifter.unroll(list, clause + 1, &present, absent, all)
                    })?;
                }
            }
            None => {
                let mut cases = only_if(present, self.cases(&list.element)?);
                if *present != TRUE {
                    let absent = absent.ok_or(Unfit::Construct)?;
                    cases.extend(only_if(&!present.clone(), vec![constant(absent.clone())]));
                }
                all.push(cases);
            }
        }
        Ok(())
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, cases: Vec<Case>, span: Span) -> Lifted<()> {
        match pattern {
            Pattern::Name(local, _) => _ = self.locals.insert(*local, cases),
            Pattern::Tuple(parts) => {
                for (at, pattern) in parts.iter().enumerate() {
                    let part = self.parts(&cases, at, span)?;
                    self.bind(pattern, part, span)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn parts(&self, cases: &[Case], at: usize, span: Span) -> Lifted<Vec<Case>> {
        let part = |case: &Case| {
            let Leaf::Fixed(whole) = &case.value else { return Err(Unfit::Construct) };
            let part = self.part(whole, at, span)?;
            Ok(case.clone().map(|_| Leaf::Fixed(part)))
        };
        cases.iter().map(part).collect()
    }
}
