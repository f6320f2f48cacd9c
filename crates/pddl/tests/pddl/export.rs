//! An export must allow the same steps as its space, at the same costs, in every state.

use std::collections::BTreeSet;

use polya_base::{Budget, Number};
use polya_model::{Interpreter, Model, Outcome, State, Step, Style};
use polya_pddl::{Export, Refusal, Typing};

use crate::support::{self, seeds, spaces};

/// Walks both at random, side by side. Where the space has an error, anything goes.
fn walk_together(model: &Model, export: &Export, seed: u64) -> Option<()> {
    let (reading, sources) = support::read(&[&export.domain, &export.problem], Typing::Inferred);
    let context = format!("seed {seed}\n{}{}", export.domain, export.problem);
    let bends = |each: &&polya_base::Diagnostic| !each.message.starts_with("no action changes");
    assert!(
        !reading.diagnostics.iter().any(|each| bends(&each)),
        "{}{context}",
        support::rendered(&reading.diagnostics, &sources)
    );
    let (task, budget) = (reading.model.unwrap(), Budget::default());
    let (ours, theirs) = (Interpreter::new(model, &budget), Interpreter::new(&task, &budget));
    let (steps, actions) = (ours.steps().ok()?, theirs.steps().ok()?);
    let step_of = |action: &Step| {
        let (name, objects) =
            (&task[action.operator].name, task.show_arguments(action, Style::Prose));
        export.step(
            model,
            &[name].into_iter().chain(&objects).map(|word| &**word).collect::<Vec<_>>(),
        )
    };
    let successors = |state: &State| {
        let apply = |action: &Step| match theirs.apply(state, action) {
            Ok(Outcome::Applied { state, cost }) => Some((step_of(action), cost, state)),
            _ => None,
        };
        actions.iter().filter_map(apply).collect::<Vec<_>>()
    };
    let (mut rng, starts) = (fastrand::Rng::with_seed(seed), model.starts());
    let start = rng.usize(..starts.len());
    let (mut state, mut twin, mut path) = (starts[start].clone(), task.initial.clone(), Vec::new());
    if starts.len() > 1 {
        let chosen = successors(&twin).swap_remove(start);
        assert_eq!((chosen.0, chosen.1), (None, Number::ZERO), "{context}");
        twin = chosen.2;
    }
    for _ in 0..12 {
        let is_legal = ours.broken_rule(&state).ok()?.is_none();
        let is_goal = is_legal && ours.unmet_goal(&state).ok()?.is_none();
        assert_eq!(theirs.unmet_goal(&twin).ok()?.is_none(), is_goal, "after {path:?}\n{context}");
        let (mut moves, mut unknown) = (Vec::new(), BTreeSet::new());
        for step in steps.iter().filter(|_| is_legal) {
            let longer = [&path[..], std::slice::from_ref(step)].concat();
            let banned = model.illegal_sequences.iter().map(|rule| ours.ends_with(&longer, rule));
            match (banned.collect::<Result<Vec<_>, _>>(), ours.apply(&state, step)) {
                (Ok(banned), _) if banned.contains(&true) => {}
                (Ok(_), Ok(Outcome::Cancelled(_))) => {}
                (Ok(_), Ok(Outcome::Applied { state, cost })) => {
                    moves.push((Some(step.clone()), model.reported_cost(cost)?, state));
                }
                _ => _ = unknown.insert(Some(step.clone())),
            }
        }
        let mut twins = successors(&twin);
        twins.retain(|twin| !unknown.contains(&twin.0));
        let labels = |all: &mut [(Option<Step>, Number, State)]| {
            all.sort();
            all.iter().map(|each| (each.0.clone(), each.1)).collect::<Vec<_>>()
        };
        assert_eq!(labels(&mut twins), labels(&mut moves), "after {path:?}\n{context}");
        let at = rng.choice(0..moves.len())?;
        path.extend(moves[at].0.clone());
        (state, twin) = (moves.swap_remove(at).2, twins.swap_remove(at).2);
    }
    Some(())
}

fn export(text: &str) -> Result<Export, Refusal> {
    let (models, sources) = spaces(text);
    let export = polya_pddl::export(&models[0], &sources, &Budget::default())?;
    (0..4).for_each(|seed| _ = walk_together(&models[0], &export, seed));
    Ok(export)
}

#[test]
fn the_library_and_the_examples_export() {
    let (mut lifted, mut all) = (0, 0);
    for folder in ["../library/spaces", "../../examples"] {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let is_space = path.extension().is_some_and(|extension| extension == "space");
            let Some((models, sources)) = is_space
                .then(|| std::fs::read_to_string(&path).unwrap())
                .and_then(|text| support::try_spaces(&text).ok())
            else {
                continue;
            };
            for model in models.iter().filter(|model| !model.is_hierarchical()) {
                let export = polya_pddl::export(model, &sources, &Budget::default()).unwrap();
                walk_together(model, &export, 0);
                (lifted, all) = (lifted + usize::from(export.is_lifted), all + 1);
            }
        }
    }
    assert!(all >= 30 && lifted * 4 >= all * 3, "{lifted} of {all} are lifted");
}

#[test]
fn random_spaces_export_ground() {
    let mut ground = 0;
    for seed in seeds(150) {
        let text = crate::spaces::space(seed);
        let Ok((models, sources)) = support::try_spaces(&text) else { continue };
        let Ok(export) =
            polya_pddl::export(&models[0], &sources, &Budget::default().with_memory(2 << 20))
        else {
            continue;
        };

        if export.domain.len() < 50_000 {
            let walks =
                || (0..3).for_each(|walk| _ = walk_together(&models[0], &export, seed + walk));
            assert!(
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(walks)).is_ok(),
                "seed {seed}\n{text}"
            );
            ground += u64::from(!export.is_lifted);
        }
    }
    assert!(ground * 2 >= seeds(150).end, "only {ground} are exported ground");
}

/// Random sequences of statements, of the kinds that can be lifted.
#[test]
fn statements_in_any_order_export_lifted() {
    const CONDITIONS: [&str; 14] = [
        "a != b",
        "lit[a]",
        "not lit[b]",
        "on[a] == b",
        "on[b] is None",
        "a in bag",
        "n[a] < n[b]",
        "on[here] != here",
        "bag <= {a, b, here}",
        "any(lit[x] and x != a for x in bag)",
        "sum(lit[x] for x in T) < 2",
        "link[here, a]",
        "len(bag) == 1",
        "weight[here] > weight[a]",
    ];
    const CHANGES: [&str; 24] = [
        "lit[a] = True",
        "lit[b] = False",
        "lit[here] = not lit[a]",
        "on[a] = b",
        "on[b] = None",
        "on[here] = on[a]",
        "here = b",
        "here = after[here]",
        "on[a], on[b] = on[b], on[a]",
        "bag.add(a)",
        "bag.discard(here)",
        "bag = bag ^ {b}",
        "bag -= {a, b}",
        "n[a] += 1",
        "n[b] = n[a]",
        "n[here] = min(n[a], 2)",
        "n[after[a]] -= weight[b]",
        "cost weight[here]",
        "cost 2",
        "for x in T { lit[x] = x in bag }",
        "for x in bag { on[x] = a }",
        "for x in T { if link[a, x] { n[x] += 1 } }",
        "lit[after[b]] = link[a, b]",
        "for x in bag { require lit[x] }",
    ];
    let mut lifted = 0;
    for seed in seeds(80) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut statement = || {
            let [change, other] = [0; 2].map(|_| rng.choice(CHANGES).unwrap());
            let condition = rng.choice(CONDITIONS).unwrap();
            match rng.u8(..8) {
                0 => format!("require {condition}\n"),
                1 => format!("if {condition} {{ {change} }}\n"),
                2 => format!("if {condition} {{ {change} }} else {{ {other} }}\n"),
                _ => format!("{change}\n"),
            }
        };
        let [first, second] =
            [3, 2].map(|length| (0..length).map(|_| statement()).collect::<String>());
        let text = format!(
            "problem p {{
              type T = [r, s, t]
              given link[T, T]: bool = {{(r, s), (s, t), (t, t)}}
              given after[T]: T = [s, t, r]
              given weight[T]: int = [1, 2, 0]
              state lit[T]: bool = {{s}}
              state on[T]: T? = [None, r, t]
              state here: T = one of [r, t]
              state bag: set[T] = {{t}}
              state n[T]: -3..4 = [0, 1, 2]
              operator f(a: T, b: T) {{\n{first}}}
              operator g(a: T, b: T) {{\n{second}}}
              illegal lit[r] and on[t] == s
              goal lit[here]
            }}"
        );
        let export =
            std::panic::catch_unwind(|| export(&text)).unwrap_or_else(|_| panic!("{text}"));
        lifted += u64::from(export.unwrap().is_lifted);
    }
    assert!(lifted * 4 >= seeds(80).end * 3, "only {lifted} are lifted");
}

#[test]
fn an_export_reads_as_a_person_would_write_it() {
    let export = export(
        "problem trip {
          type Town = [ayr, hull, york]
          given road[Town, Town]: time? = None
          road = {(ayr, york): 4 hours, (york, hull): 90 min}
          state at: Town = ayr
          state fuel: 0..5 = 3
          operator drive(from: Town, to: Town) {
            require at == from and road[from, to] is not None and fuel >= 1
            at = to
            fuel -= 1
            cost road[from, to]
          }
          goal at == hull
        }",
    )
    .unwrap();
    let text = export.domain.split_whitespace().collect::<Vec<_>>().join(" ");
    let action = ":parameters (?from - Town ?to - Town) \
        :precondition (and (at ?from) (drive-test ?from ?to) (>= (fuel) 1)) \
        :effect (and (not (at ?from)) (at ?to) (decrease (fuel) 1) \
        (increase (total-cost) (road ?from ?to)))";
    assert!(text.contains(action), "{}", export.domain);
    assert!(text.contains("; for from, to: road[from, to] is not None"), "{}", export.domain);
}

#[test]
fn recursion_becomes_a_derived_predicate() {
    for extra in ["", "state log: list[T, 1] = []"] {
        let text = format!(
            "problem p {{
              type T = [a, b, c]
              state edge[T, T]: bool = False
              {extra}
              def reach(x: T, y: T) = edge[x, y] or any(edge[x, z] and reach(z, y) for z in T)
              operator join(x: T, y: T) {{ require not reach(y, x); edge[x, y] = True }}
              goal reach(a, c) and not edge[a, c]
            }}"
        );
        let export = export(&text).unwrap();
        assert!(export.domain.contains("(:derived") && export.is_lifted == extra.is_empty());
    }
}

#[test]
fn what_pddl_lacks_is_refused_with_its_place() {
    let text = "problem p {\n state x: int = 9\n operator halve() { x = x // 2 }\n operator grow() { x += 7 }\n goal x == 1\n}";
    let Err(Refusal::Inexpressible(diagnostic)) = export(text) else { panic!() };
    assert!(
        text[diagnostic.span.range()].contains("halve") && diagnostic.message.contains("rounding")
    );
    assert!(export(&text.replace("int", "0..99")).is_ok());
}
