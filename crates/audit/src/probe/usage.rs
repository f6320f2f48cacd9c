//! Probes of what is declared and then not used, or is used in a doubtful way.

use polya_base::{FileId, Sources, Span};
use polya_model::{
    Advice, Comparison, Domain, Expr, ExprKind, Function, Model, Piece, Root, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Strength::Suspicious;
use super::{ProbeKind, Prober, Strength};
use crate::fixed::Fixed;
use crate::tree;

/// Where each name is written, other than as the target of a setting. The Model has only the
/// values of types, defaults and settings, so what those read can be seen only in the text.
fn mentions<'s>(model: &Model, sources: &'s Sources) -> FxHashMap<&'s str, Vec<(FileId, u32)>> {
    let givens = model.givens.iter().map(|given| given.signature.span);
    let spans = givens.chain(model.operators.iter().map(|operator| operator.span));
    let mut files: FxHashSet<FileId> = spans.map(|span| span.file).collect();
    // The problem itself is in the main file, which is read before any that it uses.
    files.extend(model.goals.iter().map(|goal| goal.span.file));
    files.extend((0..files.iter().map(|file| file.0).max().unwrap_or(0)).map(FileId));
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut found: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for file in files {
        let (text, mut at, mut begins_statement) = (sources.text(file), 0, true);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = match first {
                '#' => rest.find('\n'),
                '"' => rest[1..].find(['"', '\n']).map(|end| end + 2),
                _ if is_letter(first) => rest.find(|c| !is_letter(c)),
                _ => Some(first.len_utf8()),
            };
            let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
            if is_letter(first) && !(begins_statement && is_set(after)) {
                found.entry(word).or_default().push((file, at as u32));
            }
            begins_statement =
                matches!(first, '\n' | ';' | '{') || begins_statement && first.is_whitespace();
            at += word.len();
        }
    }
    found
}

/// Whether the text after a name is `= ...` or `[...] = ...`.
fn is_set(after: &str) -> bool {
    let mut rest = after.trim_start();
    while rest.starts_with('[') {
        rest = rest.split_once(']').map_or("", |split| split.1).trim_start();
    }
    rest.starts_with('=') && !rest.starts_with("==")
}

/// Expressions that change no answer: descriptions and advice.
fn aside(model: &Model) -> impl Iterator<Item = &Expr> {
    let pieces = model.operators.iter().flat_map(|operator| &operator.description);
    let described = pieces.filter_map(|piece| match piece {
        Piece::Value(expr, _) => Some(expr),
        Piece::Text(_) => None,
    });
    let advised = model.advice.iter().filter_map(|advice| match advice {
        Advice::AvoidState(expr) | Advice::PreferState(expr) => Some(expr),
        _ => None,
    });
    described.chain(advised).chain(&model.estimate).flat_map(Expr::walk)
}

impl Prober<'_> {
    pub(super) fn unused_names(&mut self) {
        let model = self.model;
        let (mut givens, mut variables) = (FxHashSet::default(), FxHashSet::default());
        for expr in tree::in_force(model) {
            match &expr.kind {
                ExprKind::Given(given, _) => drop(givens.insert(given.index())),
                ExprKind::State(variable, _) => drop(variables.insert(*variable)),
                ExprKind::Pop(place, _) => variables.extend(tree::variable_of(place)),
                _ => {}
            }
        }
        let mentions = mentions(model, self.sources);
        let mentions = |name: &str| mentions.get(name).map_or(&[][..], Vec::as_slice);
        let start = |span: Span| (span.file, span.start);
        let idle: FxHashSet<_> = aside(model).map(|expr| start(expr.span)).collect();
        for (at, given) in model.givens.iter().enumerate() {
            let (name, span) = (&given.signature.name, given.signature.span);
            let counts = |place: &(FileId, u32)| *place != start(span) && !idle.contains(place);
            if !givens.contains(&at) && !mentions(name).iter().any(counts) {
                let message = format!("no operator, rule or goal reads the given `{name}`");
                let help = "write the rule that it is for, or remove it";
                self.report(ProbeKind::GivenUnread, Suspicious, span, message, help);
            }
        }
        let described: Vec<&Expr> = aside(model).collect();
        for (at, def) in model.defs.iter().enumerate() {
            let calls =
                |expr: &&Expr| matches!(expr.kind, ExprKind::Call(def, _) if def.index() == at);
            if mentions(&def.name).len() == 1 && !described.iter().any(calls) {
                let message = format!("nothing uses the definition `{}`", def.name);
                let help = "use it in the rule that it is for, or remove it";
                self.report(ProbeKind::DefUnused, Suspicious, def.body.span, message, help);
            }
        }
        let places = model.operators.iter().flat_map(tree::places);
        let written: FxHashSet<VariableId> = places.filter_map(tree::variable_of).collect();
        for (at, variable) in model.variables.iter().enumerate() {
            let (id, name, span) =
                (VariableId::new(at), &variable.signature.name, variable.signature.span);
            let chosen = model.choices.iter().flat_map(|choice| &choice.slots);
            if !variables.contains(&id) {
                let message = format!("no operator, rule or goal reads the variable `{name}`");
                let help = "write the rule that it is for, or remove it";
                self.report(ProbeKind::StateUnread, Suspicious, span, message, help);
            } else if !written.contains(&id)
                && !chosen.into_iter().any(|s| variable.slots.contains(s))
            {
                let message = format!("no operator changes the variable `{name}`");
                let help = "add the effect that is missing, or make it a `given`";
                self.report(ProbeKind::StateUnchanged, Suspicious, span, message, help);
            }
        }
        self.unused_parameters();
    }

    fn unused_parameters(&mut self) {
        let model = self.model;
        for (at, operator) in model.operators.iter().enumerate() {
            // An illegal sequence may be all that tells its arguments apart.
            let mut patterns = model.illegal_sequences.iter().flat_map(|rule| &rule.steps);
            if patterns.any(|pattern| pattern.operator.index() == at) {
                continue;
            }
            let read = tree::of_operator(operator).flat_map(Expr::walk).filter_map(|expr| {
                if let ExprKind::Local(local) = expr.kind { Some(local.index()) } else { None }
            });
            let changed = tree::places(operator).filter_map(|place| {
                if let Root::Local(local) = place.root { Some(local.index()) } else { None }
            });
            let used: FxHashSet<usize> = read.chain(changed).collect();
            for (_, parameter) in
                operator.parameters.iter().enumerate().filter(|p| !used.contains(&p.0))
            {
                let message =
                    format!("`{}` does not use its parameter `{}`", operator.name, parameter.name);
                let help = "add the requirement or effect that it is for, or remove it";
                self.report(ProbeKind::ParameterUnused, Suspicious, parameter.span, message, help);
            }
        }
    }

    /// "Get 4 litres" may mean in one container or in all together.
    pub(super) fn summed_goals(&mut self) {
        let model = self.model;
        for goal in model.goals.iter().flat_map(Expr::conjuncts) {
            let ExprKind::Compare(left, links) = &goal.kind else { continue };
            let [(Comparison::Equal, right)] = &links[..] else { continue };
            for (sum, total) in [(&**left, right), (right, left)] {
                let ExprKind::Apply(Function::Sum, terms) = &sum.kind else { continue };
                let ExprKind::Comprehension(terms) = &terms[0].kind else { continue };
                let ExprKind::State(variable, _) = terms.element.kind else { continue };
                let (variable, total) =
                    (&model[variable], Fixed::new(model, self.budget).value(total));
                let fits =
                    |domain: &Domain| total.as_ref().is_some_and(|t| domain.contains(model, t));
                let slots = &model.slots[variable.slots.clone()];
                let is_zero = total == Some(polya_model::Value::number(0));
                if slots.len() > 1 && !is_zero && slots.iter().any(fits) {
                    let message = format!(
                        "the goal adds up `{}` over all its entries, though one alone could hold that much",
                        variable.signature.name
                    );
                    let help = "if any one entry is meant, write `any(... == ... for ...)`";
                    self.report(
                        ProbeKind::SummedGoal,
                        Strength::Suspicious,
                        goal.span,
                        message,
                        help,
                    );
                }
            }
        }
    }
}
