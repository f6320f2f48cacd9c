//! The form does what the machine does: exactly if it says so, and else at least that.

use std::collections::{BTreeSet, HashSet, VecDeque};

use polya_base::{Budget, Number};
use polya_model::Model;
use polya_task::form::{Fact, Form, Linear, Operator};
use polya_task::{ActionId, Compiled, Cost, Machine, StateSpace, Successors, Task, Verdict};

use crate::{generate, model, read, relational, seeds};

const STATES: usize = 150;

/// The form's view of one real state.
struct View<'a> {
    form: &'a Form,
    values: Vec<u32>,
    quantities: Vec<Number>,
}

impl<'a> View<'a> {
    fn new(form: &'a Form, compiled: &Compiled, state: &[u64]) -> View<'a> {
        let (mut values, cells) = (vec![0; form.sizes.len()], compiled.unpack(state).unwrap());
        compiled.reader(form).read(state, &mut values);
        for (meanings, &value) in form.meanings.iter().zip(&values) {
            let holds = |meaning: &Option<_>| {
                meaning.is_some_and(|(cell, number): (polya_task::CellId, _)| {
                    cells[cell.index()] == number
                })
            };
            let expected = meanings[value as usize].is_some().into();
            assert_eq!(meanings.iter().filter(|meaning| holds(meaning)).count(), expected);
            assert!(expected == 0 || holds(&meanings[value as usize]));
        }
        let quantities = form.numeric.quantities.iter().map(|cell| cells[cell.index()]).collect();
        let mut view = View { form, values, quantities };
        let fails = |test: &&polya_task::form::Comparison| {
            let value = view.value(&test.value);
            value < Number::ZERO || test.strict && value.is_zero()
        };
        let failed: Vec<_> = form.numeric.comparisons.iter().filter(fails).map(|t| t.var).collect();
        let layer = |axiom: &polya_task::form::Axiom| {
            form.layers[axiom.head.index() - form.state_variables()]
        };
        assert!(form.axioms.is_sorted_by_key(layer));
        for axioms in form.axioms.chunk_by(|a, b| layer(a) == layer(b)) {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for axiom in axioms.iter().filter(|axiom| !failed.contains(&axiom.head)) {
                    if view.values[axiom.head.index()] == 0 && view.holds(&axiom.body) {
                        (view.values[axiom.head.index()], changed) = (1, true);
                    }
                }
            }
        }
        view
    }

    fn value(&self, linear: &Linear) -> Number {
        linear.terms.iter().fold(linear.constant, |sum, &(quantity, weight)| {
            sum.checked_add(weight.checked_mul(self.quantities[quantity.index()]).unwrap()).unwrap()
        })
    }

    fn holds(&self, facts: &[Fact]) -> bool {
        assert!(facts.windows(2).all(|pair| pair[0].var < pair[1].var), "{facts:?} is not sorted");
        facts.iter().all(|fact| self.values[fact.var.index()] == fact.value)
    }

    /// Whether the operator at `at` can lead to `next`.
    fn leads_to(&self, at: usize, operator: &Operator, next: &View<'_>) -> bool {
        let variable = |var: usize| {
            let mut possible = vec![self.values[var]];
            for effect in operator.effects.iter().filter(|effect| effect.fact.var.index() == var) {
                if self.holds(&effect.conditions) {
                    possible.retain(|_| effect.uncertain);
                    possible.push(effect.fact.value);
                }
            }
            possible.contains(&next.values[var])
        };
        let quantity = |index: usize| {
            let change = next.quantities[index].checked_sub(self.quantities[index]).unwrap();
            let mut updates = self.form.numeric.updates.iter().filter(|update| {
                (update.operator, update.quantity.index()) == (at, index)
                    && self.holds(&update.conditions)
            });
            change.is_zero()
                || updates.any(|update| update.change.iter().all(|c| self.value(c) == change))
        };
        (0..self.form.state_variables()).all(variable) && (0..self.quantities.len()).all(quantity)
    }

    fn same(&self, other: &View<'_>) -> bool {
        (&self.values, &self.quantities) == (&other.values, &other.quantities)
    }
}

fn explore<C: Cost>(form: &Form, compiled: &Compiled, mut machine: Machine<'_, C>) {
    let width = machine.width();
    let mut open: VecDeque<Vec<u64>> =
        machine.starts().chunks(width).map(<[u64]>::to_vec).collect();
    for (start, values) in open.iter().zip(&form.starts) {
        assert_eq!(View::new(form, compiled, start).values[..values.len()], values[..]);
    }
    let mut seen: HashSet<Vec<u64>> = open.iter().cloned().collect();
    let small = |number: &Number| number.numerator().abs() < 1000 && number.denominator() < 100;
    for _ in 0..STATES.min(1 + (1 << 18) / (1 + form.bytes())) {
        let Some(state) = open.pop_front() else { break };
        let (view, mut verdicts) = (View::new(form, compiled, &state), Vec::new());
        for group in &form.mutexes {
            assert!(
                group.iter().filter(|&&fact| view.holds(&[fact])).count() <= 1,
                "a false mutex"
            );
        }
        if !compiled.unpack(&state).unwrap().iter().all(small) {
            continue;
        }
        let (mut out, judged) = (Successors::default(), machine.judge(&state, &mut verdicts));
        if judged.is_err()
            || verdicts != [Verdict::Illegal] && machine.expand(&state, &mut out).is_err()
        {
            assert!(form.may_fault && !form.exact, "an error that the form ruled out");
            continue;
        }
        let is_goal = verdicts == [Verdict::Goal];
        assert!(view.holds(&form.goal) == is_goal || !form.exact && !is_goal, "the goal");
        let applicable =
            || form.operators.iter().enumerate().filter(|o| view.holds(&o.1.precondition));
        let actions: Vec<ActionId> = out.edges.iter().map(|edge| edge.action).collect();
        assert!(
            !form.exact || applicable().all(|o| actions.contains(&o.1.action)),
            "a step too many"
        );
        if verdicts != [Verdict::Illegal] {
            let mut found = Vec::new();
            machine.applicable(&state, &mut found).unwrap();
            assert_eq!(found, actions);
        }
        for (edge, next) in out.edges.iter().zip(out.states.chunks(width)) {
            let (mut alone, after) = (vec![0; width], View::new(form, compiled, next));
            assert_eq!(machine.apply(&state, edge.action, &mut alone), Ok(Some(edge.cost)));
            assert_eq!(alone, next);
            let cost = machine.worth(edge.cost).unwrap();
            let fits = |(at, operator): (usize, &Operator)| {
                let bound =
                    Number::whole(operator.cost).unwrap().checked_mul(form.cost_step).unwrap();
                view.leads_to(at, operator, &after)
                    && (bound == cost || bound < cost && !form.exact)
            };
            let own = || applicable().filter(|o| o.1.action == edge.action);
            assert!(own().any(fits) || view.same(&after), "no operator for {edge:?}");
            assert!(!form.exact || own().all(fits), "a wrong operator for {edge:?}");
            open.extend(seen.insert(next.to_vec()).then(|| next.to_vec()));
        }
    }
}

/// The cost of a cheapest plan, or that there is none; `Err` if that is not soon known.
fn cheapest<C: Cost>(mut machine: Machine<'_, C>) -> Result<Option<Number>, ()> {
    let width = machine.width();
    let mut open: BTreeSet<_> =
        machine.starts().chunks(width).map(|s| (C::ZERO, s.to_vec())).collect();
    let (mut closed, mut out) = (HashSet::new(), Successors::default());
    while let Some((cost, state)) = open.pop_first() {
        let mut verdicts = Vec::new();
        machine.judge(&state, &mut verdicts).map_err(drop)?;
        match verdicts[0] {
            Verdict::Goal => return machine.worth(cost).map(Some).ok_or(()),
            Verdict::Open if closed.len() > 4 * STATES => return Err(()),
            Verdict::Open if closed.insert(state.clone()) => {
                machine.expand(&state, &mut out).map_err(drop)?;
                for (edge, next) in out.edges.iter().zip(out.states.chunks(width)) {
                    open.insert((cost.plus(edge.cost).ok_or(())?, next.to_vec()));
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Checks the form of the whole query and of the focused one, and gives the former.
fn agree(model: &Model) -> Form {
    let budget = Budget::default();
    let mut task = Task::ground(model, &budget).unwrap();
    let mut query = task.problem(&budget).unwrap();
    let check = |query: &polya_task::Query| {
        let (form, compiled) =
            (task.form(query, &budget).unwrap(), task.compile(query, &budget).unwrap());
        assert!(compiled.cost_step().is_none_or(|step| step == form.cost_step));
        let cost = if let Some(machine) = Machine::<i64>::new(&compiled) {
            explore(&form, &compiled, machine);
            cheapest(Machine::<i64>::new(&compiled).unwrap())
        } else {
            explore(&form, &compiled, Machine::<Number>::new(&compiled).unwrap());
            cheapest(Machine::<Number>::new(&compiled).unwrap())
        };
        (form, cost)
    };
    let (form, whole) = check(&query);
    task.focus(&mut query);
    let (_, focused) = check(&query);
    assert!(whole == focused || whole.is_err() || focused.is_err(), "{whole:?} became {focused:?}");
    form
}

fn forms(space: fn(u64) -> String, usual: u64) -> Vec<Form> {
    let form = |seed| {
        let (text, model) = (space(seed), read(&space(seed), "random").ok()?);
        let form = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| agree(&model)));
        Some(form.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")))
    };
    seeds(usual).filter_map(form).collect()
}

#[track_caller]
fn at_least(percent: usize, forms: &[Form], feature: impl Fn(&Form) -> bool) {
    let found = forms.iter().filter(|form| !form.operators.is_empty() && feature(form)).count();
    assert!(
        forms.len() < 100 || found * 100 >= forms.len() * percent,
        "{found} of {}",
        forms.len()
    );
}

#[test]
fn the_forms_of_random_spaces_agree_with_the_machine() {
    let forms = forms(generate::space, 100);
    at_least(10, &forms, |form| form.exact);
    at_least(10, &forms, |form| !form.axioms.is_empty());
    at_least(2, &forms, |form| !form.numeric.is_empty());
    at_least(2, &forms, |form| form.operators.iter().flat_map(|o| &o.effects).any(|e| e.uncertain));
}

#[test]
fn the_forms_of_relational_spaces_agree_with_the_machine() {
    let forms = forms(relational::space, 300);
    at_least(30, &forms, |form| form.exact);
    at_least(5, &forms, |form| form.sizes.iter().any(|&size| size > 2));
}

#[test]
fn the_forms_of_numeric_spaces_agree_with_the_machine() {
    let forms = forms(crate::numeric::space, 150);
    at_least(70, &forms, |form| !form.numeric.is_empty());
}

#[test]
fn sliding_tiles_are_split_into_plain_operators() {
    let form = agree(&model(
        "state board[1..4]: 0..3 = [1, 2, 0, 3]
         operator slide(a: 1..4, b: 1..4) {
           require abs(a - b) == 1 and board[b] == 0
           board[b] = board[a]; board[a] = 0
         }
         goal board[1] == 0",
    ));
    assert!(form.exact && form.axioms.is_empty());
    assert!(form.operators.iter().flat_map(|o| &o.effects).all(|e| e.conditions.is_empty()));
}

#[test]
fn a_quantified_condition_is_shared_between_operators() {
    let form = agree(&model(
        "type Block = 1..12
         state on[Block]: Block? = None
         def clear(b: Block) = all(on[other] != b for other in Block)
         operator move(b: Block, to: Block) { require b != to and clear(b) and clear(to); on[b] = to }
         goal on[1] == 2",
    ));
    assert!(form.exact && form.operators.len() == 12 * 11);
    assert!(form.operators.iter().all(|operator| operator.precondition.len() <= 4));
}

#[test]
fn numbers_without_declared_bounds_are_packed_by_their_requirements() {
    let model = model(
        "state x: number = 0
         state y: number = 0
         operator fill() { require x <= 10; x += 1 }
         operator pour() { require x + y <= 40; y += x; x = 0 }
         operator spill() { require y >= 3; y -= 3 }
         goal y == 31",
    );
    assert_eq!(agree(&model).numeric.quantities.len(), 2);
    let (mut task, budget) = (crate::ground(&model), Budget::default());
    let mut query = task.problem(&budget).unwrap();
    task.focus(&mut query);
    let compiled = task.compile(&query, &budget).unwrap();
    let machine = Machine::<i64>::new(&compiled).unwrap();
    assert_eq!((machine.width(), machine.bits()), (1, 4 + 6));
}

#[test]
fn a_negated_recursion_is_read_from_a_lower_layer() {
    let form = agree(&model(
        "type Place = 1..4
         state open[Place, Place]: bool = {(1, 2), (2, 3), (3, 1), (3, 4)}
         def wet(p: Place) = p == 1 or any(open[q, p] and wet(q) for q in Place)
         operator shut(a: Place, b: Place) { together { open[a, b] = False } }
         goal (wet(3) and not wet(4)) or (wet(2) and not wet(3))",
    ));
    assert!(form.exact && form.layers.contains(&1));
}

#[test]
fn a_table_of_wide_cells_does_not_list_every_value() {
    let model = model(
        "state x[1..400]: 0..100000 = 0
         operator set(i: 1..400) { x[i] = 99999 }
         goal x == 99999",
    );
    let (mut task, budget) = (crate::ground(&model), Budget::default());
    let query = task.problem(&budget).unwrap();
    assert!(task.form(&query, &budget).unwrap().bytes() < 64 << 20);
}

#[test]
fn exclusive_atoms_become_one_variable() {
    let form = agree(&model(
        "type Place = 1..5
         state at[p: Place]: bool = p == 1
         state held: bool = False
         operator take(p: Place) { require at[p]; at[p] = False; held = True }
         operator put(p: Place) { require held; held = False; at[p] = True }
         goal at[5]",
    ));
    assert_eq!(form.sizes, [6]);
}
