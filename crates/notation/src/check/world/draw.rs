//! Weights: of draws, and of initial values.

use polya_base::{Number, Span, closest, count, limits};
use polya_model::{
    Domain, Draw, Expr, Function, Gather, Given, GivenId, Signature, Style, TypeId, Value,
};
use rustc_hash::FxHashSet;

use crate::ast::world::Drawn;
use crate::ast::{self, Brackets, Item, Kind};
use crate::check::declare::{Meaning, Table};
use crate::check::spread::Spread;
use crate::check::table::is_storable;
use crate::check::{Checker, Ty};

type Outcomes = Vec<(Value, Number)>;

enum Weights {
    Uniform,
    /// Of `True`.
    Probability(Expr),
    /// A list of outcomes, each with its weight.
    Pairs(Expr),
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn draw(&mut self, table: &'a ast::Table) -> Meaning {
        let keys = self.bind_keys(&table.keys);
        let domain = self.domain(&table.domain);
        if !is_storable(&domain) {
            let help = "write `list[T, longest]`, or `set[T]` for a type or range T";
            self.error(table.domain.span, "a draw's size must be bounded", help);
        }
        let (entry, span) = (Ty::of(&domain), table.name.span);
        let signature = Signature { name: table.name.text.clone(), keys, domain, span };
        let types: Vec<TypeId> = signature.key_types().collect();
        let default = table.default.as_ref().map(|weights| self.weights(weights, &entry));
        // Each applies to the keys that start as it does, and the last wins.
        let mut layers = vec![(Vec::new(), default.unwrap_or(Weights::Uniform))];
        self.scope.locals.clear();
        for (_, setting) in self.settings.get(&*table.name.text).cloned().unwrap_or_default() {
            let (key, _) = self.fixed_keys(&types, &setting.indices.iter().collect::<Vec<_>>());
            let weights = self.weights(&setting.value, &entry);
            layers.extend(key.map(|key| (key, weights)));
        }
        let mut given = Given { signature, entries: Default::default(), default: None };
        let (mut outcomes, mut total) = (Vec::new(), 0);
        for key in self.all_keys(&types, span) {
            let weights =
                &layers.iter().rfind(|layer| key.starts_with(&layer.0)).unwrap_or(&layers[0]).1;
            let Some(own) = self.outcomes(&given.signature, &key, weights) else { break };
            total += own.len();
            if total > limits::OUTCOMES {
                let most = count(limits::OUTCOMES as u64, "outcome");
                let message = format!("`{}` has more than {most}", table.name.text);
                self.error(span, message, "draw its parts separately");
            }
            given.entries.extend(Draw::likeliest(&own).map(|likeliest| (key, likeliest.clone())));
            outcomes.push(own);
        }
        let (id, is_noise) =
            (GivenId::new(self.model.givens.len()), table.drawn == Some(Drawn::Noise));
        self.model.givens.push(given);
        self.model.world.draws.push(Draw { given: id, is_noise, outcomes });
        Meaning::Table(Table::Given(id), entry)
    }

    fn weights(&mut self, weights: &ast::Expr, entry: &Ty) -> Weights {
        let span = weights.span;
        let expr = match &weights.kind {
            Kind::Dict(pairs) => {
                let mut pair = |(outcome, weight): &(ast::Expr, ast::Expr)| {
                    let parts = [self.expr_as(outcome, entry), self.expr_as(weight, &Ty::pure())];
                    Expr::apply(Function::MakeTuple, parts.map(|part| part.expr), span)
                };
                Expr::apply(
                    Function::MakeList,
                    pairs.iter().map(&mut pair).collect::<Vec<_>>(),
                    span,
                )
            }
            Kind::Comprehension(Brackets::Dict, pair, clauses) => {
                let pairs = self.gather(Gather::List, pair, clauses, span);
                self.convert(pairs, &Ty::Tuple(vec![entry.clone(), Ty::pure()])).expr
            }
            Kind::Error => self.unknown(span).expr,
            Kind::Literal(Value::Bool(_)) | Kind::OneOf(_) | Kind::Weighted(_) => {
                self.not_weights(span)
            }
            _ if *entry == Ty::Bool => {
                let probability = self.expr_as(weights, &Ty::pure()).expr;
                self.is_static(&probability);
                return Weights::Probability(probability);
            }
            _ => self.not_weights(span),
        };
        self.is_static(&expr);
        Weights::Pairs(expr)
    }

    fn not_weights(&mut self, span: Span) -> Expr {
        let help = "write `{outcome: weight, ...}`, or for a `bool` the probability of `True`";
        self.fail(span, "a draw is set by its weights", help).expr
    }

    /// The value of a fixed expression for one key, if nothing has gone wrong so far.
    fn value_at(&mut self, expr: &Expr, key: &[Value]) -> Option<Value> {
        (self.scope.gaps == 0).then(|| self.interpret(|i| i.evaluate(expr, &[], key)))?
    }

    fn outcomes(
        &mut self,
        signature: &Signature,
        key: &[Value],
        weights: &Weights,
    ) -> Option<Outcomes> {
        let (pairs, span): (Vec<(Value, Value)>, _) = match weights {
            Weights::Uniform => {
                let domain = (self.scope.gaps == 0)
                    .then(|| self.interpret(|i| i.resolve(&signature.domain, key)))??;
                let listed = Some(&domain).filter(|domain| domain.is_finite());
                let Some(values) = listed.and_then(|domain| domain.values(&self.model)) else {
                    let message =
                        format!("`{}` has too many outcomes to be drawn evenly", signature.name);
                    self.error(signature.span, message, "list them: `= {outcome: weight, ...}`");
                    return None;
                };
                (
                    values.into_iter().map(|value| (value, Value::number(1usize))).collect(),
                    signature.span,
                )
            }
            Weights::Probability(expr) => {
                let unit = Domain::Range(Number::ZERO, Number::ONE, Default::default());
                let value = self.value_at(expr, key)?;
                let (Value::Number(yes), true) = (&value, unit.contains(&self.model, &value))
                else {
                    let help = "write a fraction such as `1/10`, or weights: `{True: 1, False: 9}`";
                    self.error(expr.span, "a probability must be between 0 and 1", help);
                    return None;
                };
                let no = Value::Number(Number::ONE.checked_sub(*yes)?);
                (vec![(Value::Bool(false), no), (Value::Bool(true), value)], expr.span)
            }
            Weights::Pairs(expr) => (pairs(&self.value_at(expr, key)?), expr.span),
        };
        let mut seen = FxHashSet::default();
        for (outcome, _) in &pairs {
            let domain = self.admit(signature, key, outcome, span)?;
            if !seen.insert(outcome) {
                let outcome = self.model.show(outcome, &domain.measure(&self.model), Style::Code);
                self.error(
                    span,
                    format!("the outcome `{outcome}` is listed twice"),
                    "add its weights up",
                );
            }
        }
        self.probabilities(pairs, span)
    }

    /// Scales weights to add up to 1, and drops what has none.
    fn probabilities<T>(&mut self, pairs: Vec<(T, Value)>, span: Span) -> Option<Vec<(T, Number)>> {
        let mut kept = Vec::new();
        for (outcome, weight) in pairs {
            match weight {
                Value::Number(weight) if weight.is_zero() => {}
                Value::Number(weight) if weight > Number::ZERO => kept.push((outcome, weight)),
                _ => {
                    self.error(span, "a weight must be 0 or more", "correct the weights");
                    return None;
                }
            }
        }
        if kept.is_empty() {
            self.error(span, "no outcome is possible here", "give one a weight above 0");
            return None;
        }
        let total = kept.iter().try_fold(Number::ZERO, |sum, pair| sum.checked_add(pair.1));
        let scaled =
            kept.into_iter().map(|(outcome, weight)| Some((outcome, weight.checked_div(total?)?)));
        let scaled: Option<Vec<_>> = scaled.collect();
        if scaled.is_none() {
            self.error(span, "these weights do not fit in 64 bits", "use rounder numbers");
        }
        scaled
    }

    /// The alternatives of `one of {value: weight}` for the entries under `prefix`, and their
    /// probabilities. After an error there are none.
    pub(in crate::check) fn weighted_starts(
        &mut self,
        weights: &ast::Expr,
        prefix: &[Value],
        rest: &[TypeId],
        entry: &Ty,
    ) -> (Vec<Spread>, Vec<Number>) {
        let (span, mut options) = (weights.span, Vec::new());
        match &weights.kind {
            Kind::Dict(all) => {
                for (value, weight) in all {
                    let weight = self.expr_as(weight, &Ty::pure()).expr;
                    self.is_static(&weight);
                    let (spread, weight) =
                        (self.spread(value, rest, entry), self.value_at(&weight, prefix));
                    options.extend(weight.map(|weight| (spread, weight)));
                }
            }
            Kind::Comprehension(_, pair, clauses) => {
                let all = self.gather(Gather::List, pair, clauses, span);
                let types = self.unpacked(&all.ty, 2, span);
                self.unify(&Ty::pure(), &types[1], true, span);
                self.is_static(&all.expr);
                for (value, weight) in self.value_at(&all.expr, prefix).iter().flat_map(pairs) {
                    options.push((self.spread_value(&value, &types[0], rest, entry, span), weight));
                }
            }
            _ => {}
        }
        let sound = (self.scope.gaps == 0).then(|| self.probabilities(options, span));
        sound.flatten().unwrap_or_default().into_iter().unzip()
    }

    /// The entries that `assume name[keys] = value` speaks of, each with its value.
    pub(super) fn assumption(
        &mut self,
        setting: &ast::Setting,
    ) -> Vec<(GivenId, Vec<Value>, Value)> {
        let name = &setting.name;
        let (id, entry) = match self.resolve(&name.text, name.span) {
            Some(Meaning::Table(Table::Given(id), entry))
                if self.model.world.draw(id).is_some() =>
            {
                (id, entry)
            }
            Some(Meaning::Broken) => return Vec::new(),
            _ => {
                let draws = self.items().filter_map(|(_, item)| match item {
                    Item::Given(table) if table.drawn.is_some() => Some(table.name.text.as_str()),
                    _ => None,
                });
                let help = closest(&name.text, draws)
                    .map_or("name a `chance` or a `noise`".into(), |other| {
                        format!("did you mean `{other}`?")
                    });
                self.error(name.span, format!("there is no draw called `{}`", name.text), help);
                return Vec::new();
            }
        };
        let signature = self.model[id].signature.clone();
        let types: Vec<TypeId> = signature.key_types().collect();
        let (prefix, _) = self.fixed_keys(&types, &setting.indices.iter().collect::<Vec<_>>());
        let (value, _) = self.constant(|checker| checker.expr_as(&setting.value, &entry));
        let (Some(prefix), Some(value)) = (prefix, value) else { return Vec::new() };
        let mut keys = self.all_keys(&types, name.span);
        keys.retain(|key| key.starts_with(&prefix));
        keys.iter().for_each(|key| drop(self.admit(&signature, key, &value, setting.value.span)));
        keys.into_iter().map(|key| (id, key, value.clone())).collect()
    }
}

fn pairs(list: &Value) -> Vec<(Value, Value)> {
    let pair = |pair: &Value| match pair.items()? {
        [outcome, weight] => Some((outcome.clone(), weight.clone())),
        _ => None,
    };
    list.items().unwrap_or_default().iter().filter_map(pair).collect()
}
