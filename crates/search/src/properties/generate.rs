//! Small random forms, often made of copies of one part so that they have symmetries.

use fastrand::Rng;
use polya_task::ActionId;
use polya_task::form::{Axiom, Effect, Fact, Form, Operator, VarId};

/// Up to `most` facts of distinct variables, each from `among`.
fn facts(random: &mut Rng, sizes: &[u32], among: &[usize], most: usize) -> Vec<Fact> {
    let fact = |random: &mut Rng| {
        let var = among[random.usize(..among.len())];
        Fact { var: VarId::new(var), value: random.u32(..sizes[var]) }
    };
    tidy((0..random.usize(..=most)).map(|_| fact(random)).collect())
}

fn tidy(mut facts: Vec<Fact>) -> Vec<Fact> {
    facts.sort_by_key(|fact| fact.var);
    facts.dedup_by_key(|fact| fact.var);
    facts
}

pub fn form(seed: u64) -> Form {
    let random = &mut Rng::with_seed(seed);
    let (copies, shared) = (random.usize(1..=3), random.usize(1..=2));
    let own = if copies == 1 { random.usize(2..=4) } else { random.usize(1..=4 - copies) };
    let mut sizes: Vec<u32> =
        (0..shared + own).map(|_| random.u32(2..=4 - (copies as u32) / 3)).collect();
    (1..copies).for_each(|_| sizes.extend_from_within(shared..shared + own));
    let stored = sizes.len();
    let layers: Vec<u32> = (0..if random.u8(..3) == 0 { 3 } else { 0 }).map(|at| at / 2).collect();
    sizes.extend(layers.iter().map(|_| 2));
    let written: Vec<usize> = (0..shared + own).collect();
    let read: Vec<usize> = (0..shared + own).chain(stored..sizes.len()).collect();
    let copied = |fact: Fact, copy: usize| {
        let is_own = (shared..stored).contains(&fact.var.index());
        Fact { var: VarId::new(fact.var.index() + usize::from(is_own) * copy * own), ..fact }
    };
    let all_copied =
        |facts: &[Fact], copy| tidy(facts.iter().map(|&fact| copied(fact, copy)).collect());

    let (conditional, costs) =
        (random.u8(..3) == 0, [[1, 1], [0, 3], [1, 9], [0, 40_000]][random.usize(..4)]);
    let mut operators = Vec::new();
    for _ in 0..random.usize(5..=18) {
        let mut precondition = facts(random, &sizes, &read, 2);
        let mut effects = Vec::new();
        for _ in 0..random.usize(1..=2 + usize::from(conditional)) {
            let var = written[random.usize(..written.len())];
            let fact =
                |random: &mut Rng| Fact { var: VarId::new(var), value: random.u32(..sizes[var]) };
            precondition.extend((random.u8(..4) > 0).then(|| fact(random)));
            let conditions = facts(random, &sizes, &read, if conditional { 2 } else { 0 });
            effects.push(Effect { conditions, fact: fact(random), uncertain: false });
        }
        effects.sort_by_key(|effect| effect.fact.var);
        effects.dedup_by(|a, b| !conditional && a.fact.var == b.fact.var);
        let cost = random.i64(costs[0]..=costs[1]);
        for copy in 0..copies {
            let effect = |effect: &Effect| Effect {
                conditions: all_copied(&effect.conditions, copy),
                fact: copied(effect.fact, copy),
                uncertain: false,
            };
            operators.push(Operator {
                action: ActionId::new(operators.len()),
                precondition: all_copied(&precondition, copy),
                effects: effects.iter().map(effect).collect(),
                cost,
            });
        }
    }
    let mut axioms = Vec::new();
    for (head, &layer) in (stored..).zip(&layers) {
        for _ in 0..random.usize(1..=3) {
            let mut body = facts(random, &sizes, &read, 3);
            body.retain(|fact| {
                let below = fact.var.index().checked_sub(stored).map(|at| layers[at]);
                below.is_none_or(|below| below < layer + fact.value)
            });
            let axiom = |copy| Axiom { body: all_copied(&body, copy), head: VarId::new(head) };
            axioms.extend((0..copies).map(axiom));
        }
    }
    let goal =
        [facts(random, &sizes, &read, 3), facts(random, &sizes, &written[shared..], 3)].concat();
    let goal = tidy((0..copies).flat_map(|copy| all_copied(&goal, copy)).collect());
    let (count, alike) = (1 + usize::from(random.u8(..8) == 0), random.bool());
    let start = |_| {
        let mut values: Vec<u32> = sizes[..stored].iter().map(|&size| random.u32(..size)).collect();
        (shared + own..stored).filter(|_| alike).for_each(|var| values[var] = values[var - own]);
        values
    };
    let starts = (0..count).map(start).collect();
    Form { sizes, layers, operators, axioms, goal, starts, exact: true, ..Form::default() }
}
