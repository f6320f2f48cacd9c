//! Grounding by joins loses nothing that the interpreter can do, from any start.

use std::collections::{BTreeMap, HashSet, VecDeque};

use polya_base::Budget;
use polya_model::{Interpreter, Model, Outcome, State, Value};
use polya_task::{Machine, StateSpace, Successors, Task, Verdict};

use crate::{ground, model, read, relational, seeds};

/// Walks the machine and the interpreter together, and counts the steps that they agreed on.
fn agree(model: &Model, task: &mut Task<'_>, start: State) -> usize {
    let budget = Budget::default();
    let interpreter = Interpreter::new(model, &budget);
    let query = task.query(std::slice::from_ref(&start), &model.goals, None, &budget).unwrap();
    let compiled = task.compile(&query, &budget).unwrap();
    let mut machine = Machine::<i64>::new(&compiled).unwrap();
    let decode = |words: &[u64]| task.decode(&compiled.unpack(words).unwrap());
    assert_eq!(decode(machine.starts()), start);
    let (steps, mut agreed) = (interpreter.steps().unwrap(), 0);
    let (mut open, mut seen) = (VecDeque::from([machine.starts().to_vec()]), HashSet::new());
    for _ in 0..1 + 1500 / steps.len() {
        // Newest first, to get far from the start.
        let Some(words) = open.pop_back() else { break };
        let (state, mut out, mut verdicts) = (decode(&words), Successors::default(), Vec::new());
        machine.judge(&words, &mut verdicts).unwrap();
        assert_eq!(verdicts == [Verdict::Goal], interpreter.unmet_goal(&state).unwrap().is_none());
        machine.expand(&words, &mut out).unwrap();
        let successors = || out.edges.iter().zip(out.states.chunks(words.len()));
        let found: BTreeMap<_, _> = successors()
            .map(|(edge, next)| {
                (task.step(edge.action), (decode(next), machine.worth(edge.cost).unwrap()))
            })
            .collect();
        assert_eq!(found.len(), out.edges.len(), "a repeated step");
        for step in &steps {
            let expected = match interpreter.apply(&state, step).unwrap() {
                Outcome::Applied { state, cost } => Some((state, cost)),
                Outcome::Cancelled(_) => None,
            };
            assert_eq!(found.get(step), expected.as_ref(), "{step:?} from {state:?}");
        }
        agreed += found.len();
        open.extend(successors().map(|(_, next)| next.to_vec()).filter(|n| seen.insert(n.clone())));
    }
    agreed
}

#[test]
fn relational_spaces_agree_with_the_interpreter_from_any_start() {
    let (mut lively, mut widened) = (0, 0);
    for seed in seeds(150) {
        let text = relational::space(seed);
        let model = read(&text, "random").unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut flip = |value: &Value| match value {
            Value::Bool(truth) => Value::Bool(truth ^ (random.u8(..12) == 0)),
            other => other.clone(),
        };
        let elsewhere: State = model.initial.iter().map(&mut flip).collect();
        let trial = std::panic::AssertUnwindSafe(|| {
            let mut task = ground(&model);
            let (steps, cells) =
                (agree(&model, &mut task, model.initial.clone()), task.cells.len());
            lively += usize::from(steps + agree(&model, &mut task, elsewhere) > 20);
            widened += usize::from(task.cells.len() > cells);
        });
        std::panic::catch_unwind(trial).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
    }
    let count = seeds(150).count();
    assert!(count < 100 || lively * 2 > count && widened * 2 > count, "{lively} and {widened}");
}

const TWO_RINGS: &str = "
    type Place = 1..1000
    given road[Place, Place]: bool = {(p, (p + 1) % 1000 + 1) for p in Place}
    state at[p: Place]: bool = p == 1
    operator hop(a: Place, b: Place, c: Place, d: Place) {
      require road[c, d] and road[a, b] and at[a] and road[b, c]
      together { at[a] = False; at[d] = True }
    }
    goal at[3]";

#[test]
fn only_what_can_be_reached_is_ground() {
    let model = model(TWO_RINGS);
    let task = ground(&model);
    assert_eq!((task.actions.len(), task.cells.len()), (500, 500));
}

#[test]
fn a_start_out_of_reach_grounds_again_and_voids_earlier_queries() {
    let (model, budget) = (model(TWO_RINGS), Budget::default());
    let mut task = ground(&model);
    let first = task.problem(&budget).unwrap();
    let at = |place: usize| [(1..=1000).map(|p| Value::Bool(p == place)).collect()];
    task.query(&at(7), &model.goals, None, &budget).unwrap();
    assert!(task.holds(&first));
    let other = task.query(&at(8), &model.goals, None, &budget).unwrap();
    assert!(!task.holds(&first));
    assert_eq!((task.actions.len(), other.actions.len()), (1000, 500));
}

#[test]
fn a_recursive_definition_is_ground_only_where_it_is_read() {
    let model = model(
        "type Place = 1..1000
         given road[Place, Place]: bool = {(p, p + 1) for p in 1..999}
         state open[Place]: bool = False
         def path(a: Place, b: Place) = a == b or any(road[a, c] and open[c] and path(c, b) for c in Place)
         operator unlock(p: Place) { together { open[p] = True } }
         goal path(1, 10)",
    );
    let mut task = ground(&model);
    let query = task.problem(&Budget::default()).unwrap();
    assert!(task.graph.cone([query.goal[0].node()]).len() < 10_000);
}

#[test]
fn a_plan_gives_its_causal_links() {
    let model = model(
        "state key: bool = False
         state lamp: bool = False
         state open: bool = False
         operator fetch() { require not open; key = True }
         operator light() { lamp = True }
         operator unlock() { require key; open = True }
         goal open and lamp",
    );
    let (mut task, budget) = (ground(&model), Budget::default());
    let (query, interpreter) = (task.problem(&budget).unwrap(), Interpreter::new(&model, &budget));
    let run = interpreter.replay(&model.initial, &interpreter.steps().unwrap(), true).unwrap();
    let links = task.causal_links(&query, &run).unwrap();
    let named =
        |link: &polya_task::Link| (link.producer, link.consumer, model.slot_name(link.slot));
    let expected = [
        (None, Some(0), "open"),
        (Some(0), Some(2), "key"),
        (Some(1), None, "lamp"),
        (Some(2), None, "open"),
    ];
    assert_eq!(
        Vec::from_iter(links.iter().map(named)),
        expected.map(|(a, b, name)| (a, b, name.into()))
    );
}
