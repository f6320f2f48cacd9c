//! Playing a problem by hand. The page keeps the moves, and the interpreter judges them all anew.

use polya_audit::{Move, Node, Walker, explain, quote};
use polya_model::{Step, Style};
use serde::Deserialize;
use serde_json::{Value, json};

use super::scene::Scene;
use super::solve::choices;
use super::work::{Subject, halt};
use crate::Report;
use crate::report::Halt;

/// The most that are listed of the legal moves, of the illegal ones, and of initial states.
const LISTED: usize = 120;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Game {
    /// Which of the initial states.
    start: usize,
    /// Positions among all the Model's steps. The game ends before the first that is illegal.
    moves: Vec<usize>,
    /// Words that a listed move must have.
    filter: String,
}

impl Game {
    pub fn play(&self, subject: &Subject) -> Value {
        subject.answer(|report| self.position(subject, report))
    }

    fn position(&self, subject: &Subject, report: &mut Report) -> Result<Value, Halt> {
        let (loaded, model) = subject.plain_model(report)?;
        let (walker, sources, starts) =
            (Walker::new(&model, &loaded.budget), &loaded.sources, model.starts());
        let interpreter = walker.interpreter;
        let all = interpreter.steps().map_err(|stop| halt(stop, &loaded, report))?;
        let steps: Option<Vec<Step>> = self.moves.iter().map(|&at| all.get(at).cloned()).collect();
        let (Some(start), Some(steps)) = (starts.get(self.start), steps) else {
            return Err(Halt::error("These moves are not of this problem. Start again."));
        };
        let run = interpreter.replay(start, &steps, false)?;
        let refusal = run.broken.as_ref().map(|broken| {
            let why = explain(&model, sources, &steps, broken);
            let place = sources.place(why.span);
            json!({"message": why.message, "file": place.file, "line": place.line})
        });
        let states: Vec<_> = run.states().collect();
        let made = &steps[..run.transitions.len()];
        let history =
            made.iter().zip(&states).map(|(step, state)| interpreter.describe(state, step));
        let node = Node { state: states[made.len()].clone(), recent: made.to_vec() };
        let unmet =
            interpreter.unmet_goal(&node.state).map_err(|stop| halt(stop, &loaded, report))?;

        // No plan leads out of an illegal start, so nothing is offered there.
        let is_over = run.broken.as_ref().is_some_and(|broken| broken.step.is_none());
        let (filter, mut lists) = (self.filter.to_lowercase(), [Vec::new(), Vec::new()]);
        let mut counts = [0, 0];
        for (at, step) in all.iter().enumerate().filter(|_| !is_over) {
            loaded.budget.check()?;
            let is_legal = matches!(walker.take(&node, step)?, Move::Legal(..));
            let code = model.show_step(step, Style::Prose);
            let text = is_legal.then(|| interpreter.describe(&node.state, step));
            let words = format!("{code} {}", text.as_deref().unwrap_or("")).to_lowercase();
            if filter.split_whitespace().all(|word| words.contains(word)) {
                let side = usize::from(!is_legal);
                counts[side] += 1;
                if lists[side].len() < LISTED {
                    lists[side].push(json!({"at": at, "text": text.unwrap_or(code)}));
                }
            }
        }
        let scene = Scene::new(&model);
        let starts = starts.iter().take(LISTED).map(|start| choices(&model, start).join(", "));
        let before = &states[made.len().saturating_sub(1)];
        Ok(json!({
            "scene": scene.show(before),
            "frame": scene.frame(before, &node.state),
            "history": history.collect::<Vec<_>>(),
            "cost": model.show_cost(run.cost),
            "refusal": refusal,
            "unmet": unmet.map(|goal| quote(sources, goal)),
            "is_won": unmet.is_none() && !is_over,
            "legal": {"moves": lists[0], "count": counts[0]},
            "illegal": {"moves": lists[1], "count": counts[1]},
            "starts": starts.collect::<Vec<_>>(),
        }))
    }
}
