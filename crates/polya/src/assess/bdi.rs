//! polya's BDI agent as a finite controller: each state of mind that a run reaches is one memory.

use std::collections::HashMap;

use polya_assess::{Agent, Attitudes, Controller, Id, Rule, System};
use polya_base::{Limit, Progress};
use polya_bdi::{Control, Percept, Setup, Space};
use polya_logic::Numbering;
use polya_model::Stop;
use polya_world::BodyId;

use super::tabulate::Explored;

/// A plan library is part of the agent's state. Past this many states it is left out.
const WITH_LIBRARY: usize = 20_000;

pub fn unfold(
    explored: &Explored,
    system: &System,
    name: String,
    body: usize,
    control: Control,
    doubts: &mut Vec<String>,
) -> Result<Agent, Stop> {
    let (world, budget) = (explored.world, explored.budget.holding(system.bytes()));
    let task = world.model().world.tasks.first().map(|_| 0);
    let mut space =
        Space::new(world, Setup { body: BodyId::new(body), task, ..Setup::default() }, &budget);
    let mut attempt = |control, most| tabulate(explored, system, body, &mut space, control, most);
    let (controller, attitudes) = match attempt(control, WITH_LIBRARY)? {
        Some(whole) => whole,
        None => {
            doubts.push(format!(
                "The {name} agent has too many states with its plan library, so it is assessed without."
            ));
            attempt(Control { library: 0, ..control }, usize::MAX)?.ok_or(Limit::Memory)?
        }
    };
    if space.ran_out() {
        doubts.push(format!(
            "Some search of the {name} agent gave up, so it may have missed a plan."
        ));
    }
    Ok(Agent { name, body, controller, mind: None, attitudes: Some(attitudes) })
}

/// `None` if there are more than `most` states of mind.
fn tabulate<'w>(
    explored: &Explored,
    system: &System,
    body: usize,
    space: &mut Space<'w>,
    control: Control,
    most: usize,
) -> Result<Option<(Controller, Attitudes)>, Stop> {
    let (world, body, budget) = (explored.world, &system.bodies[body], &explored.budget);
    let mut minds = Numbering::from_iter([polya_bdi::Agent::<Space<'w>>::new(space.beliefs())]);
    let mut situations: Numbering<(Id, Id)> = system.starts().map(|state| (state, 0)).collect();
    let (mut rules, mut done) = (HashMap::<(Id, Id), Rule>::new(), 0);
    // A guess at one state of mind, which holds a few states of the world and a plan.
    let each = 1024 + 128 * world.model().slots.len();
    while let Some(&(state, memory)) = situations.get_index(done) {
        done += 1;
        budget.check()?;
        budget
            .afford(system.bytes() + each * minds.len() + 48 * (situations.len() + rules.len()))?;
        let (done, unit) = (minds.len() as u64, "states of mind");
        budget.report(Progress { phase: "unfolding the agent", done, total: None, unit });
        for &percept in system.seen(body, state) {
            let rule = match rules.get(&(memory, percept)) {
                Some(&rule) => rule,
                None => {
                    let mut mind = minds[memory as usize].clone();
                    let sensed = Percept::Sensed(explored.percept(percept).1.to_vec());
                    mind.step(space, &control, &sensed, &mut ())?;
                    let order = space.order(mind.beliefs()).0;
                    let command =
                        body.effects.iter().position(|effect| effect.1 == order).unwrap_or(0) as Id;
                    let rule =
                        Rule { memory, percept, command, next: minds.insert_full(mind).0 as Id };
                    *rules.entry((memory, percept)).or_insert(rule)
                }
            };
            situations.extend(
                system.after(body, state, rule.command).iter().map(|&next| (next, rule.next)),
            );
        }
        if minds.len() > most {
            return Ok(None);
        }
    }
    let attitudes = Attitudes {
        names: world.desires().iter().map(|desire| desire.name.clone()).collect(),
        desires: minds.iter().map(|mind| mind.desires().map(|id| id.0)).collect(),
        intentions: minds.iter().map(|mind| mind.intentions().map(|id| id.0)).collect(),
        means: minds.iter().map(|mind| Some(world.move_of(mind.beliefs().doing()?)?.0)).collect(),
    };
    Ok(Some((Controller::new(0, rules.into_values().collect(), Vec::new()), attitudes)))
}
