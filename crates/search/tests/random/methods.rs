//! Every method claims only what Dijkstra's algorithm over the interpreter bears out.

use polya_base::{Budget, Number};
use polya_model::Model;
use polya_search::{Answer, Method, solve};
use polya_task::Verdict;

use crate::reference::{Node, Reference};
use crate::{Tally, for_random_spaces};

#[test]
fn the_methods_agree_with_dijkstra() {
    let tally = for_random_spaces(200, agree);
    tally.at_least("plans of several steps", 8);
    tally.at_least("no plan", 10);
    tally.at_least("errors", 4);
    tally.at_least("dearer plans", 2);
}

pub fn agree(model: &Model, tally: &mut Tally) {
    let reference = Reference::explore(model);
    if !reference.complete {
        return;
    }
    let nodes = reference.by_distance();
    let least = nodes.iter().find(|(_, node)| node.verdict == Some(Verdict::Goal)).map(|n| n.0);
    let has_fault = reference.nodes.iter().any(Node::has_fault);
    // A step with an error has no cost, so it is surely in the way only if the dearest would be.
    let dearest = reference.edges().map(|edge| edge.cost).max().unwrap_or(Number::ZERO);
    let in_the_way = |&(distance, node): &(Number, &Node)| match node.verdict {
        None => Some(distance) < least,
        Some(_) => node.has_fault() && distance.checked_add(dearest) < least,
    };
    // Grounding takes most of the time, so each seed tries a third of the named methods.
    let every = if tally.seeds.is_empty() { 1 } else { 3 };
    let named =
        Method::NAMED.map(|row| row.1).into_iter().skip(tally.seed as usize % 3).step_by(every);
    for method in [Method::Cheapest, Method::Any, Method::Explore].into_iter().chain(named) {
        match solve(model, method, &Budget::default()).answer {
            Answer::Plan { run, optimal, .. } => {
                assert!(optimal || !method.is_optimal(), "{method:?} gave no proof");
                assert!(least.is_some_and(|least| least <= run.cost), "{method:?} beat Dijkstra");
                if optimal {
                    assert_eq!(Some(run.cost), least, "{method:?} claims the least cost");
                    assert!(!nodes.iter().any(in_the_way), "{method:?} stepped over an error");
                }
                tally.note("plans of several steps", optimal && run.transitions.len() > 2);
                tally.note("dearer plans", Some(run.cost) > least);
            }
            Answer::Exhausted { .. } => {
                assert!(!has_fault, "{method:?} stepped over an error");
                assert!(least.is_none() || method == Method::Explore, "{method:?} missed a plan");
                tally.note("no plan", least.is_none());
            }
            Answer::Error { diagnostic, .. } => {
                assert!(has_fault, "{method:?} met a false error: {}", diagnostic.message);
                tally.note("errors", true);
            }
            Answer::GaveUp if !method.is_complete() => {}
            answer => panic!("{method:?} answered {answer:?}"),
        }
    }
}
