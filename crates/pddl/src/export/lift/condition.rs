//! Conditions, sets and definitions as formulas.

use polya_base::{Span, deep};
use polya_model::{
    Clause, Comparison, DefId, Expr, ExprKind, Function, Gather, LocalId, Pattern, Value,
};

use super::fixed::Fixed;
use super::state::Encoding;
use super::value::{all_fixed, product};
use super::{Case, Leaf, Lifted, Lifter, Unfit};
use crate::export::draft::{Rule, Values};
use crate::export::formula::{Atom, FALSE, Formula, SymbolId, TRUE, VarId};

fn is_sometimes_none(leaf: &Leaf) -> bool {
    matches!(leaf, Leaf::Fixed(table) if table.only().is_none() && table.values().any(|value| *value == Value::None))
}

impl Lifter<'_> {
    pub(super) fn conditions(&mut self, exprs: &[Expr]) -> Lifted<Vec<Formula>> {
        exprs.iter().map(|expr| self.condition(expr)).collect()
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Lifted<Formula> {
        let formula = deep(|| match &expr.kind {
            ExprKind::And(parts) => self.until(&FALSE, parts).map(Formula::all),
            ExprKind::Or(parts) => self.until(&TRUE, parts).map(Formula::any),
            ExprKind::Apply(Function::Not, inner) => Ok(!self.condition(&inner[0])?),
            ExprKind::Compare(first, links) => {
                let lefts = [&**first].into_iter().chain(links.iter().map(|link| &link.1));
                let links = lefts
                    .zip(links)
                    .map(|(left, (relation, right))| self.link(left, *relation, right));
                links.collect::<Lifted<Vec<_>>>().map(Formula::all)
            }
            ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::Any | Gather::All) => {
                let is_all = matches!(inner.gather, Gather::All);
                let found =
                    self.scoped(|lifter| lifter.search(&inner.clauses, &inner.element, !is_all))?;
                Ok(if is_all { !found } else { found })
            }
            ExprKind::Call(def, arguments) if self.model.state_read(expr).is_some() => {
                match self.model[*def].stratum.is_empty() {
                    true => self.inline(*def, arguments, Self::condition),
                    false => self.derived_atom(*def, arguments),
                }
            }
            ExprKind::Call(def, arguments) if !self.model[*def].stratum.is_empty() => {
                self.derived_atom(*def, arguments)
            }
            _ => {
                let cases = self.cases(expr)?;
                self.truth(cases)
            }
        })?;
        Ok(formula.given(&self.known))
    }

    /// Leaves out what follows a part that settles the matter: it may not be expressible.
    fn until(&mut self, settled: &Formula, parts: &[Expr]) -> Lifted<Vec<Formula>> {
        let mut all = Vec::new();
        for part in parts {
            if all.last() != Some(settled) {
                all.push(self.condition(part)?);
            }
        }
        Ok(all)
    }

    pub(super) fn truth(&mut self, cases: Vec<Case>) -> Lifted<Formula> {
        self.in_some(cases, |lifter, leaf| match leaf {
            Leaf::Fixed(table) => Ok(lifter.holds(&table)),
            Leaf::Number(_) => Err(Unfit::Construct),
        })
    }

    /// That `test` holds in the case at hand.
    fn in_some<T>(
        &mut self,
        cases: Vec<Case<T>>,
        mut test: impl FnMut(&mut Self, T) -> Lifted<Formula>,
    ) -> Lifted<Formula> {
        let mut ways = Vec::new();
        for Case { vars, when, value } in cases {
            let body = when.and(&test(self, value)?);
            ways.push(self.draft.exists(&vars, body));
        }
        Ok(Formula::any(ways))
    }

    fn link(&mut self, left: &Expr, relation: Comparison, right: &Expr) -> Lifted<Formula> {
        use Comparison::*;
        let span = left.span.to(right.span);
        if let In | NotIn = relation {
            let found = self.contains(right, left)?;
            return Ok(if relation == In { found } else { !found });
        }
        if self.universe(left)?.is_some() || self.universe(right)?.is_some() {
            let (small, large) = if matches!(relation, Greater | GreaterEqual) {
                (right, left)
            } else {
                (left, right)
            };
            let within = self.subset(small, large)?;
            return Ok(match relation {
                LessEqual | GreaterEqual => within,
                Equal => within.and(&self.subset(large, small)?),
                NotEqual => !within.and(&self.subset(large, small)?),
                _ => within.and(&!self.subset(large, small)?),
            });
        }
        let (left, right) = (self.cases(left)?, self.cases(right)?);
        self.compare(left, relation, right, span)
    }

    fn contains(&mut self, collection: &Expr, item: &Expr) -> Lifted<Formula> {
        let items = self.cases(item)?;
        if let ExprKind::Comprehension(_) = collection.kind
            && self.model.state_read(collection).is_some()
        {
            let mut ways = Vec::new();
            for element in self.elements(collection, None)? {
                ways.push(self.compare(
                    items.clone(),
                    Comparison::Equal,
                    element,
                    item.span.to(collection.span),
                )?);
            }
            return Ok(Formula::any(ways));
        }
        self.in_some(items, |lifter, leaf| match leaf {
            Leaf::Fixed(item) => lifter.member(&item, collection),
            Leaf::Number(_) => Err(Unfit::Construct),
        })
    }

    pub(super) fn compare(
        &mut self,
        left: Vec<Case>,
        relation: Comparison,
        right: Vec<Case>,
        span: Span,
    ) -> Lifted<Formula> {
        // `!=` is denied equality, since an equality can settle a variable.
        let signed =
            |formula: Formula| if relation == Comparison::NotEqual { !formula } else { formula };
        let is_equality = matches!(relation, Comparison::Equal | Comparison::NotEqual);
        let holds =
            self.in_some(product(&[left, right])?, |lifter, pair| match all_fixed(&pair) {
                Some(tables) => lifter.relate(tables[0], relation, tables[1], span).map(signed),
                // Under a negation, an undefined function is not just unequal.
                None if is_equality && pair.iter().any(is_sometimes_none) => Err(Unfit::Construct),
                None => Ok(lifter
                    .quantities(&pair)?
                    .map_or(FALSE, |(a, b)| signed(Formula::compare(relation, a, b)))),
            })?;
        Ok(signed(holds))
    }

    /// Whether some binding of the clauses gives `element` this truth.
    fn search(&mut self, clauses: &[Clause], element: &Expr, truth: bool) -> Lifted<Formula> {
        let (mut vars, mut parts) = (Vec::new(), Vec::new());
        for clause in clauses {
            parts.push(match clause {
                Clause::If(condition) => self.condition(condition)?,
                Clause::For(pattern, collection) => {
                    let Some((var, present)) = self.range_over(pattern, collection)? else {
                        return Ok(FALSE);
                    };
                    vars.push(var);
                    present
                }
            });
        }
        let element = self.condition(element)?;
        parts.push(if truth { element } else { !element });
        Ok(self.draft.exists(&vars, Formula::all(parts)))
    }

    /// A variable for whatever `collection` may hold, and when it does hold it.
    pub(super) fn some_member(
        &mut self,
        name: &str,
        collection: &Expr,
    ) -> Lifted<Option<(VarId, Formula)>> {
        let candidates = self.candidates(collection)?;
        if candidates.is_empty() {
            return Ok(None);
        }
        let var = self.draft.var(name, self.values(Some(candidates))?, false);
        Ok(Some((var, self.member(&self.variable(var), collection)?)))
    }

    pub(super) fn range_over(
        &mut self,
        pattern: &Pattern,
        collection: &Expr,
    ) -> Lifted<Option<(VarId, Formula)>> {
        let name = if let Pattern::Name(_, name) = pattern { name } else { "item" };
        let found = self.some_member(name, collection)?;
        if let Some((var, _)) = found {
            self.bind(
                pattern,
                vec![Case::always(Leaf::Fixed(self.variable(var)))],
                collection.span,
            )?;
        }
        Ok(found)
    }

    /// Whatever a collection may hold. It must never hold anything twice.
    pub(super) fn candidates(&mut self, collection: &Expr) -> Lifted<Vec<Value>> {
        if let Some(universe) = self.universe(collection)? {
            return Ok(universe.iter().cloned().collect());
        }
        let mut all = indexmap::IndexSet::<Value, rustc_hash::FxBuildHasher>::default();
        for case in self.cases(collection)? {
            let Leaf::Fixed(table) = case.value else { return Err(Unfit::Construct) };
            for items in table.values().filter_map(Value::items) {
                if Value::set(items.iter().cloned()).items().map(<[_]>::len) != Some(items.len()) {
                    return Err(Unfit::Construct);
                }
                all.extend(items.iter().cloned());
            }
        }
        Ok(all.into_iter().collect())
    }

    /// The possible members of a set that is made from sets of the state; else `None`.
    pub(super) fn universe(&mut self, set: &Expr) -> Lifted<Option<Values>> {
        use Function::*;
        match &set.kind {
            ExprKind::State(variable, _) => match &self.encodings[variable.index()].1 {
                Encoding::Set(members) => Ok(Some(members.clone())),
                _ => Ok(None),
            },
            ExprKind::Apply(InOrder(_) | ToSet, inner) => self.universe(&inner[0]),
            ExprKind::Apply(Union | Intersection | Difference | SymmetricDifference, sides) => {
                let (left, right) = (self.universe(&sides[0])?, self.universe(&sides[1])?);
                if left.is_none() && right.is_none() {
                    return Ok(None);
                }
                let mut all = Vec::new();
                for (known, side) in [left, right].into_iter().zip(sides) {
                    match known {
                        Some(known) => all.extend(known.iter().cloned()),
                        None => all.extend(self.candidates(side)?),
                    }
                }
                self.values(Some(all)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn member(&mut self, item: &Fixed, collection: &Expr) -> Lifted<Formula> {
        let (span, is_state) = (collection.span, self.universe(collection)?.is_some());
        let leaf = || Leaf::Fixed(item.clone());
        match &collection.kind {
            ExprKind::State(variable, keys) if is_state => {
                let mut keys = self.operands(keys)?;
                keys.push(vec![Case::always(leaf())]);
                let cases = self.read(*variable, &keys, span)?;
                self.truth(cases)
            }
            ExprKind::Apply(function, sides) if is_state => {
                let first = self.member(item, &sides[0])?;
                let Some(second) = sides.get(1) else { return Ok(first) };
                let second = self.member(item, second)?;
                Ok(match function {
                    Function::Union => Formula::any([first, second]),
                    Function::Intersection => first.and(&second),
                    Function::Difference => first.and(&!second),
                    _ => Formula::any([first.and(&!second.clone()), second.and(&!first)]),
                })
            }
            ExprKind::Apply(Function::MakeSet | Function::MakeList | Function::MakeTuple, all) => {
                let mut ways = Vec::new();
                for cases in self.operands(all)? {
                    ways.push(self.related(item, Comparison::Equal, cases, span)?);
                }
                Ok(Formula::any(ways))
            }
            _ => {
                let cases = self.cases(collection)?;
                self.related(item, Comparison::In, cases, span)
            }
        }
    }

    fn related(
        &mut self,
        item: &Fixed,
        relation: Comparison,
        cases: Vec<Case>,
        span: Span,
    ) -> Lifted<Formula> {
        self.in_some(cases, |lifter, leaf| match leaf {
            Leaf::Fixed(other) => lifter.relate(item, relation, &other, span),
            Leaf::Number(_) => Err(Unfit::Construct),
        })
    }

    fn subset(&mut self, small: &Expr, large: &Expr) -> Lifted<Formula> {
        let Some((var, present)) = self.some_member("member", small)? else { return Ok(TRUE) };
        let body = Formula::any([!present, self.member(&self.variable(var), large)?]);
        Ok(self.draft.forall(&[var], body))
    }

    pub(super) fn inline<T>(
        &mut self,
        def: DefId,
        arguments: &[Expr],
        translate: fn(&mut Self, &Expr) -> Lifted<T>,
    ) -> Lifted<T> {
        self.budget.check().map_err(Unfit::Limit)?;
        let (arguments, model) = (self.operands(arguments)?, self.model);
        self.scoped(|lifter| {
            lifter.locals = arguments
                .into_iter()
                .enumerate()
                .map(|(at, cases)| (LocalId::new(at), cases))
                .collect();
            translate(lifter, &model[def].body)
        })
    }

    fn derived_atom(&mut self, def: DefId, arguments: &[Expr]) -> Lifted<Formula> {
        if self.visible.unwrap_or(self.writes.len()) > 0 {
            return Err(Unfit::Construct);
        }
        let (symbol, columns) = self.derived_symbol(def)?;
        let arguments = self.operands(arguments)?;
        let keys = self.keys(&arguments, &columns)?;
        self.in_some(keys, |_, keys| {
            Ok(Formula::Atom(Atom { symbol, terms: keys.into_iter().map(|key| key.1).collect() }))
        })
    }

    /// A recursive definition's predicate, and the values of its parameters.
    fn derived_symbol(&mut self, id: DefId) -> Lifted<(SymbolId, Vec<Values>)> {
        if let Some(known) = self.derived.get(&id) {
            return Ok(known.clone());
        }
        let def = &self.model[id];
        let outer = (std::mem::take(&mut self.known), self.visible.replace(0));
        let rule = self.scoped(|lifter| {
            let parameters = lifter.bind_parameters(&def.parameters)?.ok_or(Unfit::Construct)?;
            let head = lifter.draft.symbol(&def.name, false);
            let columns = parameters.iter().map(|&var| lifter.draft[var].values.clone()).collect();
            lifter.derived.insert(id, (head, columns));
            Ok::<_, Unfit>(Rule { head, parameters, body: lifter.condition(&def.body)? })
        })?;
        (self.known, self.visible) = outer;
        self.draft.rules.push(rule);
        Ok(self.derived[&id].clone())
    }
}
