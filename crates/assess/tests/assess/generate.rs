//! Small random tables.

use fastrand::Rng;
use serde_json::{Map, Value, json};

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|at| format!("{prefix}{at}")).collect()
}

fn each(keys: &[String], mut value: impl FnMut(&String) -> Value) -> Value {
    keys.iter().map(|key| (key.clone(), value(key))).collect::<Map<_, _>>().into()
}

fn pick(rng: &mut Rng, names: &[String]) -> Value {
    names[rng.usize(..names.len())].clone().into()
}

/// One of `values`, or sometimes one for each draw.
fn drawn(rng: &mut Rng, draws: &[String], values: &[String]) -> Value {
    if rng.u8(..3) > 0 { pick(rng, values) } else { each(draws, |_| pick(rng, values)) }
}

/// The truth as a list, or rarely something else.
fn believed(rng: &mut Rng, truth: &Value, values: &[String], errs: u8) -> Value {
    match truth {
        _ if rng.u8(..30) < errs => (0..rng.usize(..3)).map(|_| pick(rng, values)).collect(),
        Value::Object(by_draw) => by_draw.values().cloned().collect(),
        one => json!([one]),
    }
}

fn controller(
    rng: &mut Rng,
    memories: &[String],
    percepts: &[String],
    commands: &[String],
) -> Value {
    let table =
        each(memories, |_| each(percepts, |_| json!([pick(rng, commands), pick(rng, memories)])));
    json!({"start": pick(rng, memories), "table": table})
}

pub fn table(seed: u64) -> Value {
    let rng = &mut Rng::with_seed(seed);
    let (states, moves) = (names("s", rng.usize(3..7)), names("v", rng.usize(2..4)));
    let (lucks, noises) = (names("l", rng.usize(1..3)), names("n", rng.usize(1..3)));
    let (percepts, commands) = (names("p", 2), ["null", "other"].map(String::from));
    let next = each(&states, |_| each(&moves, |_| drawn(rng, &lucks, &states)));
    let (mut effects, mut see, mut bodies) = (Value::Null, Value::Null, Map::new());
    for name in names("b", rng.usize(1..4)) {
        if effects.is_null() || rng.bool() {
            effects = each(&commands, |_| pick(rng, &moves));
        }
        if see.is_null() || rng.u8(..4) > 0 {
            see = each(&states, |_| drawn(rng, &noises, &percepts));
        }
        bodies.insert(name, json!({"effects": effects, "see": see}));
    }
    let agents = each(&names("a", 3), |_| {
        let (name, body) = bodies.iter().nth(rng.usize(..bodies.len())).unwrap();
        let memories = names("m", rng.usize(1..5));
        let mut agent =
            json!({"body": name, "controller": controller(rng, &memories, &percepts, &commands)});
        let (errs, plans) = (rng.u8(..4), names("plan", 2));
        let truth = |state: &String, command: &String| {
            &next[state][body["effects"][command].as_str().unwrap()]
        };
        if rng.u8(..4) > 0 {
            agent["mind"] = json!({
                "project": each(&states, |s| each(&commands, |c| believed(rng, truth(s, c), &states, errs))),
                "interpret": each(&states, |s| believed(rng, &body["see"][s], &percepts, errs)),
                "plans": each(&plans, |_| controller(rng, &names("q", 2), &percepts, &commands)),
                "holds": each(&memories, |_| pick(rng, &plans)),
            });
        }
        agent
    });
    let (last, reach) = (states.len() - 1, rng.bool());
    let goal = if reach { &states[last..] } else { &[] };
    let avoid = if !reach || rng.bool() { &states[last - 1..last] } else { &[] };
    let deadline = rng.bool().then(|| rng.u32(..5));
    let starts = &states[..rng.usize(1..3)];
    json!({
        "states": states, "moves": moves, "next": next, "bodies": bodies, "agents": agents,
        "init": each(starts, |_| rng.u32(1..4).into()),
        "luck": each(&lucks, |_| rng.u32(1..4).into()),
        "noise": each(&noises, |_| rng.u32(1..4).into()),
        "task": {"kind": if reach { "reach" } else { "keep" }, "goal": goal, "avoid": avoid, "deadline": deadline},
        "reward": each(&states, |_| rng.i32(-3..4).into()),
        "horizon": rng.u32(..if lucks.len() * noises.len() == 1 { 4 } else { 3 }),
    })
}
