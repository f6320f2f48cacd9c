//! The state graph of a small space, or of the part of a large one that is nearest the start.

use polya_audit::{Graph, Until};
use polya_model::{Interpreter, Style};
use serde_json::{Value, json};

use super::scene::Scene;
use super::solve::choices;
use super::work::Subject;
use crate::report::Halt;

const MOST_NODES: usize = 300;
const MOST_EDGES: usize = 5000;
/// In steps tried.
const WORK: usize = 60_000;

pub fn graph(subject: &Subject) -> Value {
    subject.answer(|report| {
        let (loaded, model) = subject.plain_model(report)?;
        let graph = Graph::explore(&model, Until::End, WORK, &loaded.budget)?;
        let Some(first) = graph.nodes.first() else {
            return Err(Halt::error(match graph.complete {
                true => "There is no state to draw, as the initial state is illegal.",
                false => "This space has too many steps or initial states to draw.",
            }));
        };
        let (scene, interpreter) = (Scene::new(&model), Interpreter::new(&model, &loaded.budget));
        let (shown, mut room) = (graph.nodes.len().min(MOST_NODES), MOST_EDGES);
        let mut is_whole = graph.complete && shown == graph.nodes.len();
        let mut nodes = Vec::new();
        for at in 0..shown {
            let (state, parent) = (&graph.nodes[at].state, graph.parents[at].map(|it| it.0));
            let all = graph.edges.get(at);
            let mut edges = Vec::new();
            for edge in all.into_iter().flatten().filter(|edge| edge.to < shown).take(room) {
                let step = &graph.steps[edge.step];
                let (text, line) =
                    (interpreter.describe(state, step), model.show_step(step, Style::Plan));
                edges.push(json!({"to": edge.to, "text": text, "line": line}));
            }
            room -= edges.len();
            let has_more = all.is_none_or(|all| all.len() > edges.len());
            is_whole &= !has_more;
            nodes.push(json!({
                "parent": parent,
                "frame": scene.frame(&first.state, state),
                "start": parent.is_none().then(|| choices(&model, state)),
                "is_goal": graph.goals[at],
                "has_more": has_more,
                "edges": edges,
            }));
        }
        Ok(json!({
            "scene": scene.show(&first.state),
            "nodes": nodes,
            "is_whole": is_whole,
            "has_errors": !graph.errors.is_empty(),
        }))
    })
}
