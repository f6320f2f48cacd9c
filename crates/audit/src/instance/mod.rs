//! Other instances of a problem: those at its edges, for tests, and those near it, for advice.

mod variant;

use polya_base::{Budget, Limit, Number, Sources};
use polya_model::{Domain, ExprKind, Model, Value};
use polya_notation::{Document, Setting};
use polya_search::Answer;

use crate::searched::{Searched, small_trial, trial};
use crate::tree;
pub(crate) use variant::{Changes, Variant, settings, starting_from};
use variant::{Table, givens};

/// For each kind of edge instance.
const TRIES: usize = 12;
/// Entries of one table that are nudged.
const ENTRIES: usize = 4;

/// A problem, with what it takes to check it again under other settings.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub document: &'a Document,
    pub sources: &'a Sources,
    pub name: &'a str,
    pub settings: &'a [Setting],
    /// What the document makes of `name` and `settings`.
    pub model: &'a Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceKind {
    EqualSizes,
    Zero,
    OneObject,
    UnreachableGoal,
    AlreadySolved,
}

#[derive(Clone, Debug)]
pub struct Instance {
    /// An identifier.
    pub name: String,
    pub kind: InstanceKind,
    /// Each is a line for a `test` block, or a `--set`.
    pub settings: Vec<String>,
    /// Never `Unknown`.
    pub answer: Searched,
    pub model: Model,
}

/// The edge cases that type-check and are small enough to search.
pub fn edge_instances(subject: Subject<'_>, budget: &Budget) -> Result<Vec<Instance>, Limit> {
    use InstanceKind::*;
    let base = subject.original(budget)?;
    let model = &base.model;
    let mut tables = givens(model);
    let in_goal = |table: &Table<'_>| {
        let reads = |kind: &ExprKind| matches!(kind, ExprKind::Given(given, _) if model[*given].signature.name == table.signature.name);
        tree::closure(model, &model.goals).iter().any(|expr| reads(&expr.kind))
    };
    tables.sort_by_key(|table| !in_goal(table));
    let solved = match trial(model, budget)?.answer {
        Answer::Plan { run, .. } if !run.transitions.is_empty() => run.states().last(),
        _ => None,
    };
    let solved = solved.map(|state| ("already_solved".into(), starting_from(model, &state)));
    let beyond =
        tables.iter().filter(|table| in_goal(table)).flat_map(|table| beyond(model, table));
    let unreachable =
        beyond.chain(subject.nearby(&base)).map(|changes| ("unreachable_goal".into(), changes));
    let candidates: [(_, _, Vec<(String, Changes)>); 5] = [
        (EqualSizes, 2, tables.iter().filter_map(|table| equal_sizes(model, table)).collect()),
        (Zero, 2, tables.iter().filter_map(|table| zero(model, table)).collect()),
        (OneObject, 2, one_object(subject, &base, &tables)),
        (UnreachableGoal, 1, unreachable.collect()),
        (AlreadySolved, 1, solved.into_iter().collect()),
    ];
    let mut found = Vec::<Instance>::new();
    for (kind, most, candidates) in candidates {
        let enough = found.len() + most;
        for (name, changes) in candidates.into_iter().take(TRIES) {
            if found.len() == enough || found.iter().any(|instance| instance.name == name) {
                continue;
            }
            let Some(Variant { changes, model }) = subject.vary(&base, changes, budget)? else {
                continue;
            };
            let (answer, settings) =
                (Searched::of(&model, &small_trial(&model, budget)?.answer), settings(&changes));
            let fits = match (kind, &answer) {
                (UnreachableGoal, _) => answer == Searched::Unsolvable,
                (AlreadySolved, _) => {
                    matches!(&answer, Searched::Plan { steps, .. } if steps.is_empty())
                }
                _ => answer != Searched::Unknown,
            };
            if fits && found.iter().all(|instance| instance.settings != settings) {
                found.push(Instance { name, kind, settings, answer, model });
            }
        }
    }
    Ok(found)
}

fn equal_sizes(model: &Model, table: &Table<'_>) -> Option<(String, Changes)> {
    let (mut equal, most) = (table.clone(), table.numbers().map(|entry| entry.1).max()?);
    // A zero often means that there is no such thing, as in a table of what each recipe uses.
    for (at, _) in table.numbers().filter(|entry| !entry.1.is_zero()) {
        equal.entries[at].1 = Value::Number(most);
    }
    let name = format!("equal_{}", table.signature.name);
    (equal.entries != table.entries).then(|| (name, equal.settings(model)))
}

fn zero(model: &Model, table: &Table<'_>) -> Option<(String, Changes)> {
    let (at, _) = table.numbers().find(|entry| !entry.1.is_zero())?;
    Some((format!("zero_{}", table.signature.name), table.with(model, at, Value::number(0))))
}

/// A type with one of its members, or a count of one.
fn one_object(
    subject: Subject<'_>,
    base: &Variant,
    tables: &[Table<'_>],
) -> Vec<(String, Changes)> {
    let mut all = Vec::new();
    for ty in subject.open_types(&base.model).filter(|ty| ty.members.len() > 1) {
        let name = format!("one_{}", ty.name.as_deref().unwrap_or_default().to_lowercase());
        // A goal may name one of them, so each has its turn.
        for member in ty.members.iter().rev().take(ENTRIES) {
            all.push((name.clone(), subject.keeping(base, ty, std::slice::from_ref(member))));
        }
    }
    for table in tables.iter().filter(|table| count(table).is_some()) {
        let name = format!("one_{}", table.signature.name);
        all.push((name, table.with(&base.model, 0, Value::number(1))));
    }
    all
}

/// A whole number above one, which may say how many there are of something.
fn count(table: &Table<'_>) -> Option<Number> {
    table.scalar().filter(|&n| n > Number::ONE && matches!(table.signature.domain, Domain::Int))
}

/// Every amount of the table's dimension that the problem supplies.
fn amounts(model: &Model, table: &Table<'_>) -> Vec<Number> {
    let tables = givens(model).into_iter().chain(variant::variables(model, &model.initial));
    let alike = tables.filter(|other| other.dimension() == table.dimension());
    alike.flat_map(|other| other.numbers().map(|entry| entry.1.abs()).collect::<Vec<_>>()).collect()
}

/// The step by which to nudge a table: one of its unit, or less if the amounts are finer.
fn grain(model: &Model, table: &Table<'_>) -> Option<Number> {
    let unit = model.display_unit(&table.dimension()?).map_or(Number::ONE, |unit| unit.size);
    let amounts = amounts(model, table);
    let common = amounts.iter().try_fold(Number::ZERO, |step, &amount| step.gcd(amount))?;
    // Sizes in hundreds of millilitres are not nudged by one.
    if common.checked_div(unit)? >= Number::from(5) { Some(common) } else { common.gcd(unit) }
}

/// A number that the goal reads, made larger than all the others together.
fn beyond(model: &Model, table: &Table<'_>) -> Option<Changes> {
    table.scalar()?;
    let sum =
        amounts(model, table).into_iter().try_fold(grain(model, table)?, Number::checked_add)?;
    Some(table.with(model, 0, Value::Number(sum)))
}

impl Subject<'_> {
    /// Changes that are likely to leave fewer states: one object less, or a count less by one.
    pub(crate) fn smaller(self, base: &Variant) -> Vec<Changes> {
        let model = &base.model;
        let mut types: Vec<_> = self.open_types(model).filter(|ty| ty.members.len() > 2).collect();
        types.sort_by_key(|ty| std::cmp::Reverse(ty.members.len()));
        let mut all: Vec<(Number, Changes)> = Vec::new();
        for ty in types {
            for gone in ty.members.iter().rev().take(ENTRIES) {
                let kept: Vec<Value> =
                    ty.members.iter().filter(|member| *member != gone).cloned().collect();
                all.push((ty.members.len().into(), self.keeping(base, ty, &kept)));
            }
        }
        for table in givens(model) {
            let Some(count) = count(&table) else { continue };
            // A large count comes down by a third at a time.
            let third = Number::whole((count.numerator() / 3).max(1));
            let fewer = third.and_then(|third| count.checked_sub(third));
            all.extend(fewer.map(|fewer| (count, table.with(model, 0, Value::Number(fewer)))));
        }
        all.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        all.into_iter().map(|(_, changes)| changes).collect()
    }

    /// Changes to one number or one option, the slightest first.
    pub(crate) fn nearby(self, base: &Variant) -> Vec<Changes> {
        let (model, mut all) = (&base.model, Vec::new());
        for table in givens(model) {
            if let [(_, Value::Bool(option))] = table.entries[..] {
                all.push((2, table.with(model, 0, Value::Bool(!option))));
            }
            let Some(grain) = grain(model, &table) else { continue };
            let is_scalar = table.scalar().is_some();
            let reach = if is_scalar { 3 } else { 2 };
            for (at, number) in
                table.numbers().filter(|entry| is_scalar || !entry.1.is_zero()).take(ENTRIES)
            {
                for steps in (1..=reach).flat_map(|steps: i32| [-steps, steps]) {
                    let nudged =
                        grain.checked_mul(steps.into()).and_then(|by| number.checked_add(by));
                    let nudged = nudged.filter(|&new| new > Number::ZERO || number < Number::ZERO);
                    all.extend(
                        nudged.map(|new| (steps.abs(), table.with(model, at, Value::Number(new)))),
                    );
                }
            }
        }
        all.sort_by_key(|(distance, _)| *distance);
        all.into_iter().map(|(_, changes)| changes).collect()
    }
}
