//! Units: declaring them, reading them, and choosing the ones that answers are given in.

use std::collections::BTreeSet;
use std::sync::Arc;

use polya_base::{Number, Span, closest};
use polya_model::{Dimension, Expr, ExprKind, Unit, Value};

use super::{Checker, Ty, Typed};
use crate::ast::{Item, Name, UnitDeclaration};
use crate::units;

#[derive(Default)]
pub struct Units {
    /// Each use of a unit, with its place.
    pub written: Vec<(Arc<Unit>, Span)>,
    in_costs: Vec<Arc<Unit>>,
    currency: Option<&'static str>,
}

impl Units {
    /// Notes the units written in the cost at `span`, all of which came after the first `earlier`.
    pub fn note_cost(&mut self, earlier: usize, span: Span) {
        let inside = self.written[earlier..].iter().filter(|(_, place)| covers(span, *place));
        self.in_costs.extend(inside.map(|(unit, _)| unit.clone()));
    }
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// The unit used most; of equals, the first.
fn commonest<'a>(units: impl Iterator<Item = &'a Unit>) -> Option<Unit> {
    let mut tally: Vec<(&Unit, usize)> = Vec::new();
    for unit in units {
        match tally.iter_mut().find(|row| row.0.size == unit.size) {
            Some(row) => row.1 += 1,
            None => tally.push((unit, 1)),
        }
    }
    tally.iter().rev().max_by_key(|row| row.1).map(|row| row.0.clone())
}

impl Checker<'_> {
    pub(super) fn declare_units(&mut self) {
        let inner = self
            .items()
            .filter_map(|(_, item)| if let Item::Unit(unit) = item { Some(unit) } else { None });
        for UnitDeclaration { name, size } in self.job.units.iter().copied().chain(inner) {
            if self.model.declared_units.iter().any(|unit| unit.name == name.text) {
                self.error(
                    name.span,
                    format!("the unit `{}` is declared twice", name.text),
                    "remove one declaration",
                );
            }
            let (size, dimension) =
                match size.as_ref().map(|size| self.constant(|checker| checker.expr(size))) {
                    None => (Number::ONE, Dimension::base(&name.text)),
                    Some((Some(Value::Number(size)), Ty::Number(Some(dimension))))
                        if size > Number::ZERO =>
                    {
                        (size, dimension)
                    }
                    Some((value, _)) => {
                        if value.is_some() {
                            self.error(
                                name.span,
                                "a unit must be a positive quantity",
                                "write, for example, `unit firkin = 9 gallon`",
                            );
                        }
                        (Number::ONE, Dimension::default())
                    }
                };
            self.model.declared_units.push(Unit { name: name.text.clone(), dimension, size });
        }
        self.units.written.clear();
    }

    fn declared_unit(&self, name: &str) -> Option<Unit> {
        let find = |name: &str| self.model.declared_units.iter().find(|unit| unit.name == name);
        // A single letter has no plural: `ms` is not `m`.
        let singular = |ending| find(name.strip_suffix(ending).filter(|stem| stem.len() > 1)?);
        find(name)
            .or_else(|| singular("s"))
            .or_else(|| singular("es"))
            .map(|unit| Unit { name: name.to_owned(), ..unit.clone() })
    }

    pub(super) fn unit(&self, name: &str) -> Option<Unit> {
        self.declared_unit(name).or_else(|| units::built_in(name))
    }

    pub(super) fn quantity(&mut self, amount: Number, name: &Name, span: Span) -> Typed {
        let Some(unit) = self.unit(&name.text) else {
            let declared = self.model.declared_units.iter().map(|unit| unit.name.as_str());
            let help = match closest(
                &name.text,
                declared.chain(units::names().map(|name| -> &str { name })),
            ) {
                _ if self.declarations.contains_key(name.text.as_str())
                    || self.scope.locals.iter().any(|l| l.name == name.text) =>
                {
                    format!("to multiply, write `{amount} * {}`", name.text)
                }
                Some(other) => {
                    format!("did you mean `{other}`? Or declare it with `unit {}`", name.text)
                }
                None => format!(
                    "drop it, declare it with `unit {}`, or quote the whole if it is a name",
                    name.text
                ),
            };
            return self.fail(name.span, format!("`{}` is not a unit", name.text), help);
        };
        let Some(number) = amount.checked_mul(unit.size) else {
            return self.fail(span, "this quantity does not fit in 64 bits", "use fewer digits");
        };
        self.amount(number, unit, name.span, span)
    }

    /// A `number` of base units, which was written in `unit` at `named`.
    pub(super) fn amount(&mut self, number: Number, unit: Unit, named: Span, span: Span) -> Typed {
        if let Some(currency) =
            units::currency(&unit.name).filter(|_| self.declared_unit(&unit.name).is_none())
        {
            let first = *self.units.currency.get_or_insert(currency);
            if first != currency {
                let help = format!("give a rate, such as `unit {} = 1.25 {first}`", unit.name);
                let message = format!("`{currency}` and `{first}` have no fixed rate");
                return self.fail(named, message, help);
            }
        }
        let unit = Arc::new(unit);
        self.units.written.push((unit.clone(), span));
        Typed {
            ty: Ty::Number(Some(unit.dimension.clone())),
            expr: Expr::new(ExprKind::Quantity(number, unit), span),
        }
    }

    pub(super) fn unit_help(&self, wanted: &Dimension, found: &Dimension) -> String {
        let example = |dimension: &Dimension| {
            let written = self
                .units
                .written
                .iter()
                .map(|(unit, _)| (**unit).clone())
                .find(|unit| unit.dimension == *dimension);
            written
                .or_else(|| units::base_unit(&dimension.to_string()))
                .map_or_else(|| dimension.to_string(), |unit| unit.name)
        };
        if found.is_pure() {
            format!("give it a unit, as in `2 {0}` or `n * 1 {0}`", example(wanted))
        } else if wanted.is_pure() {
            format!("use units on both sides or on neither; `x / 1 {}` drops one", example(found))
        } else if *wanted == Dimension::base("money") && *found == Dimension::base("mass") {
            "`pound` is a mass: write `gbp` or `£`".into()
        } else {
            format!("use a unit of {wanted}, such as `{}`", example(wanted))
        }
    }

    /// Values are shown in the unit that the problem's data uses most, and costs in their own.
    pub(super) fn choose_units(&mut self) {
        let data: BTreeSet<Span> =
            self.settings.values().flatten().map(|(_, setting)| setting.value.span).collect();
        let in_data = |span: &Span| {
            let setting = data.range(..=Span { end: u32::MAX, ..*span }).next_back();
            setting.is_some_and(|setting| covers(*setting, *span))
        };
        self.units.written.sort_by_key(|written| written.1);
        let own = self
            .model
            .declared_units
            .iter()
            .filter(|unit| unit.dimension == Dimension::base(&unit.name))
            .cloned();
        for base in units::DIMENSIONS.into_iter().filter_map(units::base_unit).chain(own) {
            let all =
                || self.units.written.iter().filter(|(unit, _)| unit.dimension == base.dimension);
            let chosen =
                commonest(all().filter(|written| in_data(&written.1)).map(|written| &*written.0));
            self.model.display_units.push(
                chosen
                    .or_else(|| commonest(all().map(|written| &*written.0)))
                    .unwrap_or(base.clone()),
            );
        }
        if let Ty::Number(Some(dimension)) = &self.cost_type
            && !dimension.is_pure()
        {
            let written = commonest(
                self.units
                    .in_costs
                    .iter()
                    .map(|unit| &**unit)
                    .filter(|unit| unit.dimension == *dimension),
            );
            self.model.cost_unit = written.or_else(|| self.model.display_unit(dimension));
        }
    }
}
