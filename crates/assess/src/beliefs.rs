//! Perceptive: the same game as capable, played on the sets of states that the agent may be in
//! (Reif 1984). It is asked only of a body that is capable.

use polya_base::Limit;
use polya_logic::{Lists, Meter, Numbering};

use crate::capable::Effectors;
use crate::game::{Arena, Game};
use crate::{
    Answer, Conflict, Controller, Evidence, Id, Kind, LosingBelief, Reply, Rule, Standing,
};

const WON: Id = 0;
const LOST: Id = 1;

/// A node is a percept and the undecided states that agree with it and with all before it.
struct Beliefs {
    nodes: Numbering<(Id, Vec<Id>)>,
    commands: usize,
    /// At `node * commands + command`, for the nodes that come before the deadline.
    outcomes: Lists,
}

impl Arena for Beliefs {
    fn nodes(&self) -> usize {
        self.nodes.len()
    }

    fn choices(&self) -> usize {
        self.commands
    }

    fn standing(&self, node: Id) -> Standing {
        match node {
            WON => Standing::Won,
            LOST => Standing::Lost,
            _ => Standing::Open,
        }
    }

    fn outcomes(&self, node: Id, command: Id) -> &[Id] {
        let at = node as usize * self.commands + command as usize;
        if at < self.outcomes.len() { self.outcomes.get(at as Id) } else { &[] }
    }
}

/// Whether reaching a state settles the matter. One that even an exact sensor cannot save does,
/// unless the deadline of a keep task may come first.
fn is_doomed(exact: &Game<Effectors>, state: Id) -> bool {
    let task = &exact.arena.system.task;
    match (task.kind, task.deadline) {
        (Kind::Keep, Some(_)) => exact.rank(state) == 0,
        _ => !exact.wins(state, task.deadline),
    }
}

/// The beliefs that follow from being in one of `states`, one for each percept.
fn observe(
    exact: &Game<Effectors>,
    nodes: &mut Numbering<(Id, Vec<Id>)>,
    mut states: Vec<Id>,
    meter: &Meter,
) -> Result<Vec<Id>, Limit> {
    let Effectors { system, body } = exact.arena;
    if states.iter().any(|&state| is_doomed(exact, state)) {
        return Ok(vec![LOST]);
    }
    states.retain(|&state| system.standing(state) == Standing::Open);
    let mut found = Vec::new();
    for belief in system.split(body, &states) {
        let size = belief.1.len();
        let (node, is_new) = nodes.insert_full(belief);
        meter.keep(12 + if is_new { 128 + 4 * size } else { 0 })?;
        found.push(node as Id);
    }
    Ok(if found.is_empty() { vec![WON] } else { found })
}

pub fn perceptive(exact: &Game<Effectors>, meter: &Meter) -> Result<Answer, Limit> {
    let Effectors { system, body } = exact.arena;
    let deadline = system.task.deadline;
    let mut nodes: Numbering<_> = [WON, LOST].into_iter().map(|node| (node, Vec::new())).collect();
    let starts = observe(exact, &mut nodes, system.starts().collect(), meter)?;
    let mut outcomes: Lists = (0..2 * body.effects.len()).map(|_| []).collect();
    let (mut done, mut time) = (2, 0);
    while done < nodes.len() && deadline != Some(time) {
        for node in std::mem::replace(&mut done, nodes.len())..done {
            for command in body.commands() {
                meter.tick(8 + nodes[node].1.len() * system.luck.len() * system.noise.len())?;
                meter.keep(12)?;
                let image = system.image(body, &nodes[node].1, command);
                outcomes.push(observe(exact, &mut nodes, image, meter)?);
            }
        }
        time += 1;
    }
    let beliefs = Beliefs { nodes, commands: body.effects.len(), outcomes };
    let game = Game::solve(beliefs, system.task.kind, meter)?;
    Ok(match starts.iter().find(|&&start| !game.wins(start, deadline)) {
        None => {
            let controller = controller(&game, &starts).simplified();
            Answer::truth(true, Evidence::Controller { controller, exact: false })
        }
        Some(&start) => {
            let (beliefs, conflict) = (defeat(&game, exact, start), conflict(&game, exact, start));
            Answer::truth(false, Evidence::Confusion { beliefs, conflict })
        }
    })
}

/// Its memory is the list of beliefs that the next percept will choose from.
fn controller(game: &Game<Beliefs>, starts: &[Id]) -> Controller {
    let (mut memories, mut rules) = (Numbering::from_iter([starts]), Vec::new());
    let mut memory = 0;
    while let Some(&beliefs) = memories.get_index(memory as usize) {
        for &node in beliefs.iter().filter(|&&node| node > LOST) {
            let (percept, command) = (game.arena.nodes[node as usize].0, game.best(node));
            match game.arena.outcomes(node, command) {
                [] => {}
                [WON | LOST] => rules.push(Rule { memory, percept, command, next: memory }),
                outcomes => {
                    let next = memories.insert_full(outcomes).0 as Id;
                    rules.push(Rule { memory, percept, command, next });
                }
            }
        }
        memory += 1;
    }
    Controller::new(0, rules, Vec::new())
}

/// The losing beliefs that the worst outcomes lead to from `start`.
fn defeat(game: &Game<Beliefs>, exact: &Game<Effectors>, start: Id) -> Vec<LosingBelief> {
    let Effectors { system, body } = exact.arena;
    let (mut nodes, mut beliefs) = (Numbering::from_iter([start]), Vec::new());
    let (mut time, mut layer_end) = (0, 1);
    while let Some(&node) = nodes.get_index(beliefs.len()) {
        if beliefs.len() == layer_end {
            (time, layer_end) = (time + 1, nodes.len());
        }
        let in_time = system.task.deadline != Some(time);
        let (percept, states) = game.arena.nodes[node as usize].clone();
        let reply = |command| match game.worst(node, command)?.1 {
            LOST => states.iter().find_map(|&state| {
                let mut outcomes = system.after(body, state, command).iter();
                let luck = outcomes.position(|&next| is_doomed(exact, next))? as Id;
                Some(Reply::Loses { state, luck })
            }),
            next => Some(Reply::Belief(nodes.insert_full(next).0)),
        };
        let replies = body.commands().filter(|_| in_time).filter_map(reply).collect();
        beliefs.push(LosingBelief { percept, states, replies });
    }
    beliefs
}

/// Follows commands that are good for every state of a losing belief, which must come to an end.
fn conflict(game: &Game<Beliefs>, exact: &Game<Effectors>, start: Id) -> Option<Conflict> {
    let Effectors { system, body } = exact.arena;
    let (mut node, mut history) = (start, Vec::new());
    while history.len() <= game.arena.nodes() + system.states.count {
        let left = system.task.deadline.map(|all| all.saturating_sub(history.len() as u32 + 1));
        let is_good = |state: Id, command: Id| {
            exact.worst(state, command).is_some_and(|(_, next)| match system.task.kind {
                Kind::Reach => exact.rank(next) < exact.rank(state),
                Kind::Keep => exact.wins(next, left),
            })
        };
        let (percept, states) = &game.arena.nodes[node as usize];
        let good = |&state: &Id| (state, body.commands().filter(|&c| is_good(state, c)).collect());
        let states: Vec<(Id, Vec<Id>)> = states.iter().map(good).collect();
        let Some(command) = common(states.iter().map(|state| &state.1[..])).first().copied() else {
            let states = at_odds(states, |state| &state.1);
            return Some(Conflict { history, percept: *percept, states });
        };
        history.push((*percept, command));
        node = game.worst(node, command)?.1;
    }
    None
}

/// What all the lists have.
pub fn common<'a>(mut lists: impl Iterator<Item = &'a [Id]>) -> Vec<Id> {
    let mut common = lists.next().unwrap_or_default().to_vec();
    lists.for_each(|list| common.retain(|item| list.contains(item)));
    common
}

/// Of items whose lists have nothing in common, a few of which that is still true, and none of
/// which can be spared.
pub fn at_odds<T>(items: Vec<T>, list: impl Fn(&T) -> &[Id]) -> Vec<T> {
    let shared = |items: &[T], but: usize| {
        common(items.iter().enumerate().filter(|item| item.0 != but).map(|item| list(item.1)))
    };
    let mut kept: Vec<T> = Vec::new();
    for item in items {
        if kept.is_empty() || shared(&kept, usize::MAX).iter().any(|x| !list(&item).contains(x)) {
            kept.push(item);
        }
    }
    for at in (0..kept.len()).rev() {
        if kept.len() > 1 && shared(&kept, at).is_empty() {
            kept.remove(at);
        }
    }
    kept
}
