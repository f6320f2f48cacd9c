//! The history of a claim that only compares slots with values, read straight from their changes.

use std::ops::Range;

use polya_model::{Clause, Comparison, Expr, ExprKind, Gather, Model, Pattern, Value};

use super::Timeline;
use crate::formula::{Atom, Formula};
use crate::lexicon::{Case, Sense};
use crate::scene::Scene;

/// A claim with more parts than this is evaluated whole.
const MOST_PARTS: usize = 10_000;

pub struct SlotTest {
    slot: usize,
    value: Value,
    is_equal: bool,
}

/// Tests that all pass just when the formula holds, if it can be put so.
pub fn slot_tests(scene: &Scene, formula: &Formula) -> Option<Vec<SlotTest>> {
    let Formula::Atom(Atom { word, arguments, test: None }) = formula else { return None };
    let (Case { sense: Sense::Def(def), .. }, own) = scene.case(*word, arguments)? else {
        return None;
    };
    let (model, mut tests) = (&scene.model, Vec::new());
    let mut parts = vec![(&model[*def].body, own.to_vec())];
    for _ in 0..MOST_PARTS {
        let Some((part, locals)) = parts.pop() else { return Some(tests) };
        tests.extend(unroll(model, part, &locals, &mut parts)?);
    }
    None
}

/// The expression as a test, or else as more `parts`; `None` if it is neither.
fn unroll<'a>(
    model: &'a Model,
    expr: &'a Expr,
    locals: &[Value],
    parts: &mut Vec<(&'a Expr, Vec<Value>)>,
) -> Option<Option<SlotTest>> {
    let known = |expr: &Expr| match &expr.kind {
        ExprKind::Constant(value, _) => Some(value.clone()),
        ExprKind::Local(local) => locals.get(local.index()).cloned(),
        _ => None,
    };
    let all_known = |all: &[Expr]| all.iter().map(known).collect::<Option<Vec<_>>>();
    match &expr.kind {
        ExprKind::And(all) => parts.extend(all.iter().map(|part| (part, locals.to_vec()))),
        ExprKind::Call(def, arguments) if model[*def].stratum.is_empty() => {
            parts.push((&model[*def].body, all_known(arguments)?));
        }
        ExprKind::Compare(left, links) => {
            let (ExprKind::State(variable, keys), [(comparison, right)]) = (&left.kind, &links[..])
            else {
                return None;
            };
            let is_equal = match comparison {
                Comparison::Equal => true,
                Comparison::NotEqual => false,
                _ => return None,
            };
            let slot = model.slot(*variable, &all_known(keys)?)?;
            return Some(Some(SlotTest { slot, value: known(right)?, is_equal }));
        }
        ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::All) => {
            let [Clause::For(Pattern::Name(local, _), Expr { kind: ExprKind::Members(ty), .. })] =
                &inner.clauses[..]
            else {
                return None;
            };
            let mut locals = locals.to_vec();
            locals.resize(locals.len().max(local.index() + 1), Value::None);
            for member in &model[*ty].members {
                locals[local.index()] = member.clone();
                parts.push((&inner.element, locals.clone()));
            }
        }
        _ => return None,
    }
    Some(None)
}

impl Timeline {
    /// As `sweep`.
    pub(super) fn watch(
        &self,
        tests: &[SlotTest],
        episodes: Range<usize>,
        mut visit: impl FnMut(Option<usize>, bool) -> bool,
    ) -> bool {
        let (mut failing, mut flips) = (0, Vec::new());
        for test in tests {
            let passes = |value: &Value| (*value == test.value) == test.is_equal;
            let mut passed = passes(self.value(test.slot, episodes.start));
            failing += isize::from(!passed);
            for (episode, value) in self.changes(test.slot, &episodes) {
                if passes(value) != passed {
                    passed = !passed;
                    flips.push((*episode, if passed { -1 } else { 1 }));
                }
            }
        }
        flips.sort_unstable();
        visit(None, failing == 0)
            || flips.chunk_by(|a, b| a.0 == b.0).any(|together| {
                let held = failing == 0;
                failing += together.iter().map(|flip| flip.1).sum::<isize>();
                (failing == 0) != held && visit(Some(together[0].0), !held)
            })
    }
}
