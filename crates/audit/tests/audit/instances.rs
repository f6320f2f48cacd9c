use polya_audit::InstanceKind::*;
use polya_audit::{Instance, Searched, edge_instances};
use polya_base::Budget;
use polya_search::{Answer, Method, solve};

use crate::{Fixture, jugs};

fn edges(fixture: &Fixture) -> Vec<Instance> {
    edge_instances(fixture.subject(), &Budget::default()).unwrap()
}

#[test]
fn jugs_have_every_kind_of_edge() {
    let all =
        edges(&Fixture::new(&jugs([3, 5], 4, "expect illegal pour(jar, jar) then fill(pot)")));
    let rows: Vec<_> = all
        .iter()
        .map(|edge| (edge.kind, edge.settings.join("; "), edge.answer.to_string()))
        .collect();
    let wanted = [
        (EqualSizes, "capacity = 5 litre", "no plan"),
        (Zero, "target = 0 litre", "a plan costing 0"),
        (Zero, "capacity[jar] = 0 litre", "no plan"),
        (OneObject, "Jug = [pot]; capacity = 5 litre", "no plan"),
        (UnreachableGoal, "target = 13 litre", "no plan"),
        (AlreadySolved, "amount = {jar: 3 litre, pot: 4 litre}", "a plan costing 0"),
    ];
    assert_eq!(
        rows,
        wanted.map(|(kind, settings, answer)| (kind, settings.to_owned(), answer.to_owned()))
    );
}

#[test]
fn settings_from_outside_are_carried_along() {
    let all = edges(&Fixture::with(&jugs([3, 5], 4, ""), &["target = 5 litre", "drain = False"]));
    assert_eq!(all[0].settings, ["target = 5 litre", "drain = False", "capacity = 5 litre"]);
    assert_eq!(all[1].settings, ["drain = False", "target = 0 litre"]);
}

#[test]
fn each_instance_of_the_library_works_as_a_test_block() {
    let mut tested = 0;
    for entry in polya_library::Library::built_in().entries() {
        let fixture = Fixture::new(&entry.space);
        for edge in edges(&fixture) {
            let (base, lines) = (&fixture.model.problem, edge.settings.join("\n"));
            let (_, document) =
                crate::mutate::read(&format!("{}\ntest edge: {base} {{\n{lines}\n}}", entry.space));
            let model =
                document.model("edge", &[], &Budget::default()).unwrap().model.expect(&lines);
            match (solve(&model, Method::Cheapest, &Budget::default()).answer, edge.answer) {
                (Answer::Plan { run, .. }, Searched::Plan { cost, .. }) => {
                    assert_eq!(run.cost, cost)
                }
                (Answer::Exhausted { .. }, Searched::Unsolvable) => {}
                other => panic!("{lines}: {other:?}"),
            }
            tested += 1;
        }
    }
    assert!(tested > 40, "{tested}");
}
