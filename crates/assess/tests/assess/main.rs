//! Verdicts against known answers and a brute-force oracle, with every piece of evidence replayed.

mod formulas;
mod generate;
mod oracle;
mod refusals;
mod replay;

use polya_assess::*;
use polya_base::Budget;
use serde_json::{Value as Table, json};

pub fn cases() -> impl Iterator<Item = Table> {
    include_str!("../cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

pub fn case(id: &str) -> Table {
    cases().find(|case| case["id"] == id).unwrap()
}

pub fn read(table: &Table) -> Result<System<'static>, Refusal> {
    read_table(&Json::parse_all(&table.to_string())?[0], &Budget::default())
}

/// The verdicts, once each has been put in words and its evidence replayed.
fn assess(system: &System, budget: &Budget) -> Table {
    let (all, survey) = (Assessment::new(system, budget), Survey::new(system, &[]).unwrap());
    all.settle(&survey.questions(system));
    for question in survey.questions(system) {
        if let Ok(answer) = all.answer(question) {
            replay::check(&all, question, &answer);
            assert!(!words::evidence(&all, question, &answer).is_empty());
        }
    }
    (0..system.agents.len()).for_each(|agent| drop(words::diagnosis(&all, agent)));
    let task = Survey::values(&all, &survey.task);
    json!({"task": task, "agents": survey.of_agents(&all), "at_least_as": survey.at_least_as(&all)})
}

#[test]
fn the_known_cases_have_their_answers() {
    for case in cases() {
        assert_eq!(
            assess(&read(&case).unwrap(), &Budget::default()),
            case["expect"],
            "{}",
            case["id"]
        );
    }
}

#[test]
fn random_systems_agree_with_the_oracle() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(250, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let table = generate::table(seed);
        let system = read(&table).unwrap();
        println!("seed {seed}: {table}");
        assert_eq!(assess(&system, &Budget::default()), oracle::verdicts(&system));
    }
}

/// Whether `partial` is `whole` but for some unknowns, which it counts.
fn unknowns(partial: &Table, whole: &Table) -> usize {
    match partial {
        Table::Object(parts) => parts.iter().map(|(key, part)| unknowns(part, &whole[key])).sum(),
        _ if partial == "unknown" => 1,
        _ => (0, assert_eq!(partial, whole)).0,
    }
}

#[test]
fn a_small_budget_gives_unknowns_and_never_a_guess() {
    let mut count = 0;
    for case in cases() {
        let system = read(&case).unwrap();
        let memories =
            [0, 600, 3000].map(|bytes| Budget::default().with_memory(system.bytes() + bytes));
        for budget in
            [0, 20, 100, 400].map(|work| Budget::default().with_work(work)).iter().chain(&memories)
        {
            count += unknowns(&assess(&system, budget), &case["expect"]);
        }
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn a_hopeless_question_leaves_the_others_their_answers() {
    let mut table = case("tiger");
    table["horizon"] = 1_000_000_000.into();
    table["task"]["deadline"] = 1_000_000_000.into();
    let verdicts = assess(&read(&table).unwrap(), &Budget::default().with_work(20_000));
    let twice = &verdicts["agents"]["twice"];
    assert_eq!((&twice["capable"], &twice["perceptive"]), (&json!(true), &json!(false)));
    assert_eq!(twice["expected_perceptiveness"], "unknown");
}

#[test]
fn a_long_count_needs_all_its_memories_and_no_more() {
    let mut table = case("call-the-coin");
    let row = |at: usize| {
        let cell =
            json!([if at % 12 == 11 { "other" } else { "null" }, format!("m{}", (at + 1) % 36)]);
        (format!("m{at}"), json!({"play": cell, "won": cell}))
    };
    let rows: serde_json::Map<_, _> = (0..36).map(row).collect();
    table["agents"] =
        json!({"counts": {"body": "caller", "controller": {"start": "m0", "table": rows}}});
    let verdicts = assess(&read(&table).unwrap(), &Budget::default());
    assert_eq!(verdicts["agents"]["counts"]["min_memory"], 12);
}

#[test]
fn the_diagnosis_says_what_to_change() {
    for (id, agent, expected) in [
        ("fork", 1, "Change the controller."),
        (
            "fork",
            2,
            "cannot tell `L` and `R` apart, and they need different commands (left; right)",
        ),
        ("fork", 3, "Change the effectors."),
        ("supernova", 0, "change the world or the task."),
        ("too-far", 0, "the task is inconsistent"),
        ("door", 2, "Not rational: it drops the plan full for barge"),
        ("door", 3, "does not know that enter in `shut` can lead to `shut`"),
    ] {
        let system = read(&case(id)).unwrap();
        let all = Assessment::new(&system, &Budget::default());
        Survey::new(&system, &[])
            .unwrap()
            .questions(&system)
            .iter()
            .for_each(|&q| drop(all.answer(q)));
        let words = words::diagnosis(&all, agent).0;
        assert!(words.contains(expected), "{words}");
    }
}

#[test]
fn a_diagram_has_the_covers_and_the_unknowns() {
    let (t, f) = (Some(true), Some(false));
    let table =
        [[t, f, f, f, f], [t, t, t, t, t], [t, f, t, t, f], [t, f, t, t, f], [t, f, None, f, t]];
    let diagram = Diagram::new("<order>", &["low", "top", "a", "b", "c"], &table.map(Vec::from));
    assert_eq!(diagram.chains(), ["top > a = b > low", "top > c > low", "unknown: c >= a"]);
    let picture = svg(&[diagram]);
    assert_eq!((picture.matches("<path").count(), picture.matches("&lt;order>").count()), (4, 1));
}
