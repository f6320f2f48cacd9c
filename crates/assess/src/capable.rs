//! Capable: the game against luck, with the state in full view.

use polya_base::Limit;
use polya_logic::Meter;

use crate::game::{Arena, Game};
use crate::{Answer, Body, Controller, CounterStrategy, Evidence, Id, Standing, System};

/// Nodes are states, choices are commands and outcomes are by luck.
pub struct Effectors<'a> {
    pub system: &'a System<'a>,
    pub body: &'a Body,
}

impl Arena for Effectors<'_> {
    fn nodes(&self) -> usize {
        self.system.states.count
    }

    fn choices(&self) -> usize {
        self.body.effects.len()
    }

    fn standing(&self, state: Id) -> Standing {
        self.system.standing(state)
    }

    #[inline]
    fn outcomes(&self, state: Id, command: Id) -> &[Id] {
        self.system.after(self.body, state, command)
    }
}

/// Visits, breadth first and once each, the open states that can be met before the deadline.
/// `visit` adds those that may follow.
fn spread(
    system: &System,
    mut layer: Vec<Id>,
    meter: &Meter,
    mut visit: impl FnMut(Id, &mut Vec<Id>),
) -> Result<(), Limit> {
    let (mut seen, mut time) = (vec![false; system.states.count], 0);
    while !layer.is_empty() && system.task.deadline != Some(time) {
        meter.tick(layer.len())?;
        for state in std::mem::take(&mut layer) {
            let is_new = !std::mem::replace(&mut seen[state as usize], true);
            if is_new && system.standing(state) == Standing::Open {
                visit(state, &mut layer);
            }
        }
        time += 1;
    }
    Ok(())
}

pub fn capable(game: &Game<Effectors>, meter: &Meter) -> Result<Answer, Limit> {
    let Effectors { system, body } = game.arena;
    if let Some(start) = system.starts().find(|&state| !game.wins(state, system.task.deadline)) {
        let mut replies = Vec::new();
        spread(system, vec![start], meter, |state, next| {
            let worst = body.commands().filter_map(|command| game.worst(state, command));
            replies.push((state, worst.map(|(luck, to)| (luck, next.push(to)).0).collect()));
        })?;
        let strategy = CounterStrategy { start, replies };
        return Ok(Answer::truth(false, Evidence::CounterStrategy(strategy)));
    }
    let mut policy = Vec::new();
    spread(system, system.starts().collect(), meter, |state, next| {
        let command = game.best(state);
        policy.push((state, command));
        next.extend(system.after(body, state, command));
    })?;
    let controller = Controller::reflex(policy);
    Ok(Answer::truth(true, Evidence::Controller { controller, exact: true }))
}
