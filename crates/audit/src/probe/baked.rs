//! Numbers of the example, written into the general space.

use polya_base::{Number, Sources, Span, join_and};
use polya_model::{Dimension, Expr, ExprKind, Measure, Value};

use super::{ProbeKind, Prober, Strength};
use crate::{quote, tree};

const HELP: &str = "if it belongs to the example, read it from a `given`";

/// Whether the last block to open before `span` is a space.
fn is_general(sources: &Sources, span: Span) -> bool {
    let before = sources.snippet(Span { start: 0, end: span.start, ..span });
    let opening = |line: &str| {
        let mut words = line.split_whitespace();
        let (keyword, name) = (words.next()?, words.next()?);
        let opens = ["space", "problem", "test"].contains(&keyword)
            && name.starts_with(|c: char| c.is_alphabetic() || c == '_');
        opens.then_some(keyword == "space")
    };
    before.rsplit(['\n', '}']).find_map(opening).unwrap_or(false)
}

fn literal(sources: &Sources, expr: &Expr) -> Option<(Number, Dimension)> {
    // The checker also makes constants of its own, which are written nowhere.
    let is_written = || {
        let text = sources.snippet(expr.span);
        text.starts_with(|c: char| c.is_ascii_digit() || "$£€".contains(c))
    };
    match &expr.kind {
        // `1 kg` only adds or drops a unit, and 0, 1 and 2 are part of most rules.
        ExprKind::Quantity(number, unit) if !number.is_zero() && *number != unit.size => {
            Some((*number, unit.dimension.clone()))
        }
        ExprKind::Constant(Value::Number(number), Measure::Pure) if *number > Number::from(2) => {
            Some((*number, Dimension::default()))
        }
        _ => None,
    }
    .filter(|_| is_written())
}

impl Prober<'_> {
    pub(super) fn baked_numbers(&mut self) {
        let (model, sources) = (self.model, self.sources);
        let (mut seen, mut unmatched) = (Vec::new(), Vec::new());
        for expr in tree::in_force(model) {
            let Some(number) = literal(sources, expr) else { continue };
            if seen.contains(&number) || !is_general(sources, expr.span) {
                continue;
            }
            let twins = model.givens.iter().filter(|given| {
                let dimension = match given.signature.domain.measure(model) {
                    Measure::Of(dimension) => dimension,
                    _ => Dimension::default(),
                };
                let mut values = given.entries.values().chain(&given.default);
                dimension == number.1 && values.any(|value| *value == Value::Number(number.0))
            });
            let text = quote(sources, expr.span);
            let is_unread = |span| {
                let mut unread = self.findings.iter().filter(|p| p.kind == ProbeKind::GivenUnread);
                unread.any(|probe| probe.diagnostic.span == span)
            };
            // Among a table's many entries, a match is likely to be chance.
            let twin = twins
                .map(|given| &given.signature)
                .map(|twin| (is_unread(twin.span) || twin.keys.is_empty(), &twin.name))
                .max_by_key(|twin| twin.0);
            match twin {
                Some((telling, name)) => {
                    let message = format!(
                        "the space has {text} written in, which is this problem's `{name}`"
                    );
                    self.report(
                        ProbeKind::BakedNumber,
                        Strength::of(telling),
                        expr.span,
                        message,
                        HELP,
                    );
                }
                None => unmatched.push((expr.span, text)),
            }
            seen.push(number);
        }
        unmatched.sort();
        if let Some(&(span, _)) = unmatched.first() {
            let numbers = join_and(unmatched.iter().map(|found| &found.1));
            let message = format!("the space has {numbers} written in, the same for every problem");
            self.report(ProbeKind::BakedNumber, Strength::Informative, span, message, HELP);
        }
    }
}
