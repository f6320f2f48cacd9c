//! Reflexive, and the least memory that gives the same run on every tape.

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use polya_base::Limit;
use polya_logic::{Meter, Numbering};
use rustc_hash::FxHashMap;

use crate::beliefs::at_odds;
use crate::situations::Runs;
use crate::system::sorted;
use crate::{Answer, Controller, Evidence, Id, Moment, Rule, Value};

/// With more situations than this, comparing them in pairs would cost more than it saves.
const PAIRWISE: usize = 2000;

/// Whether `other` does what the agent's own command does, under every luck.
fn serves<'a>(runs: &'a Runs, situation: Id, percept: Id) -> impl Fn(&Id) -> bool + 'a {
    let (system, state) = (runs.situations.system, runs.situations.state(situation));
    let own = system.after(runs.body, state, runs.react(situation, percept).0);
    move |&other| system.after(runs.body, state, other) == own
}

pub fn reflexive(runs: &Runs, meter: &Meter) -> Result<Answer, Limit> {
    let (all, width) = (&runs.situations, runs.body.effects.len());
    meter.afford(all.system.percepts.count * (width + 4))?;
    // By percept and command, whether some situation forbids it.
    let mut forbidden = vec![false; all.system.percepts.count * width];
    let mut table = vec![None; all.system.percepts.count];
    for situation in 0..all.len() as Id {
        meter.tick(width * runs.percepts(situation).len())?;
        for &percept in runs.percepts(situation) {
            let row = &mut forbidden[percept as usize * width..][..width];
            let serves = serves(runs, situation, percept);
            runs.body.commands().for_each(|command| row[command as usize] |= !serves(&command));
            table[percept as usize] = runs.body.commands().find(|&command| !row[command as usize]);
            if table[percept as usize].is_none() {
                return Ok(Answer::truth(false, Evidence::Clash(clash(runs, situation, percept))));
            }
        }
    }
    let table = (0..).zip(table).filter_map(|(percept, command)| Some((percept, command?)));
    let controller = Controller::reflex(table);
    Ok(Answer::truth(true, Evidence::Controller { controller, exact: false }))
}

fn clash(runs: &Runs, last: Id, percept: Id) -> Vec<Moment> {
    let commands = |at| runs.body.commands().filter(serves(runs, at, percept)).collect::<Vec<_>>();
    let alike = (0..=last).filter(|&situation| runs.percepts(situation).contains(&percept));
    let few = at_odds(alike.map(|at| (at, commands(at))).collect(), |item| &item.1);
    let tape = |situation| runs.tape(&runs.situations.way_to(situation), None);
    few.into_iter().map(|(at, commands)| Moment { tape: tape(at), percept, commands }).collect()
}

/// What any equivalent controller must do in one situation on one percept.
struct Demand {
    percept: Id,
    commands: Vec<Id>,
    next: Vec<Id>,
}

/// Of an agent that is not reflexive.
pub fn min_memory(runs: &Runs, meter: &Meter) -> Result<Answer, Limit> {
    let answer = |controller: Controller| Answer {
        value: Value::Count(controller.memories()),
        evidence: Evidence::Controller { controller, exact: false },
    };
    let own = trimmed(runs, meter)?;
    if own.memories() > 2 {
        let demands = demands(runs, meter)?;
        let apart = clique(&demands, meter)?;
        for size in apart.len().max(2)..own.memories() {
            if let Some(controller) = fit(runs, &demands, &apart, size, meter)? {
                return Ok(answer(controller));
            }
        }
    }
    Ok(answer(own))
}

/// The agent's own controller, without what no run reaches.
fn trimmed(runs: &Runs, meter: &Meter) -> Result<Controller, Limit> {
    let all = &runs.situations;
    let memories: Numbering<Id> = all.pairs.all.iter().map(|pair| pair.1).collect();
    let number = |memory: Id| memories.get_index_of(&memory).unwrap_or(0) as Id;
    meter.afford(16 * all.len() * all.system.noise.len())?;
    let mut rules = Vec::new();
    for situation in 0..all.len() as Id {
        meter.tick(runs.percepts(situation).len())?;
        for &percept in runs.percepts(situation) {
            let memory = all.memory(situation);
            let (command, next) = runs.body.act(runs.controller, memory, percept);
            rules.push(Rule { memory: number(memory), percept, command, next: number(next) });
        }
    }
    Ok(Controller::new(0, rules, Vec::new()))
}

/// By situation.
fn demands(runs: &Runs, meter: &Meter) -> Result<Vec<Vec<Demand>>, Limit> {
    let of = |situation: Id| {
        let demand = |percept| Demand {
            percept,
            commands: runs.body.commands().filter(serves(runs, situation, percept)).collect(),
            next: sorted(runs.react(situation, percept).1),
        };
        let percepts = sorted(runs.percepts(situation).iter().copied());
        meter.tick(16 * percepts.len())?;
        meter.keep(160 * percepts.len())?;
        Ok(percepts.into_iter().map(demand).collect())
    };
    (0..runs.situations.len() as Id).map(of).collect()
}

/// Situations of which no two can share a memory. They bound the answer from below, and giving
/// each its own memory spares the solver from trying the same table under other names.
fn clique(demands: &[Vec<Demand>], meter: &Meter) -> Result<Vec<usize>, Limit> {
    let count = demands.len().min(PAIRWISE);
    let mut apart = vec![vec![false; count]; count];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for a in (0..count).rev() {
            meter.tick(4 * a)?;
            for b in 0..a {
                let is_apart = |a: Id, b: Id| {
                    apart.get(a as usize).and_then(|row| row.get(b as usize)) == Some(&true)
                };
                let differ = |x: &Demand, y: &Demand| {
                    !x.commands.iter().any(|command| y.commands.contains(command))
                        || x.next.iter().any(|&a| y.next.iter().any(|&b| is_apart(a, b)))
                };
                let clashes =
                    |x: &Demand| demands[b].iter().any(|y| x.percept == y.percept && differ(x, y));
                if !apart[a][b] && demands[a].iter().any(clashes) {
                    (apart[a][b], apart[b][a], changed) = (true, true, true);
                }
            }
        }
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&a| apart[a].iter().filter(|&&is_apart| !is_apart).count());
    let grow = |&first: &usize| {
        order.iter().fold(vec![first], |mut clique, &a| {
            if clique.iter().all(|&b| apart[a][b]) {
                clique.push(a);
            }
            clique
        })
    };
    Ok(order.iter().take(32).map(grow).max_by_key(Vec::len).unwrap_or_default())
}

/// An equivalent controller with `size` memories, if there is one.
fn fit(
    runs: &Runs,
    demands: &[Vec<Demand>],
    apart: &[usize],
    size: usize,
    meter: &Meter,
) -> Result<Option<Controller>, Limit> {
    let edges: usize = demands.iter().flatten().map(|demand| 1 + demand.next.len()).sum();
    meter.afford(edges.saturating_mul(size * size).saturating_mul(96))?;
    let mut solver = BasicSolver::default();
    let budget = meter.budget().clone();
    solver.cb_mut().set_stop(move || budget.check().is_err());
    let fresh = |solver: &mut BasicSolver, count: usize| -> Vec<Lit> {
        (0..count).map(|_| Lit::new(solver.new_var_default(), true)).collect()
    };
    // Of several that are true any will do, so "at least one" is enough.
    let choice = |solver: &mut BasicSolver, count: usize| {
        let options = fresh(solver, count);
        solver.add_clause_reuse(&mut options.clone());
        options
    };
    // By situation and memory, whether the new controller may be in that memory there.
    let meets: Vec<Vec<Lit>> = demands.iter().map(|_| fresh(&mut solver, size)).collect();
    let start = choice(&mut solver, size);
    for (memory, &situation) in apart.iter().enumerate() {
        solver.add_clause_reuse(&mut vec![meets[situation][memory]]);
    }
    // By memory and percept, the choice of command and the choice of next memory.
    let mut entries = FxHashMap::default();
    for (situation, demands) in demands.iter().enumerate() {
        for (memory, &here) in meets[situation].iter().enumerate() {
            if runs.situations.starts().contains(&(situation as Id)) {
                solver.add_clause_reuse(&mut vec![!start[memory], here]);
            }
            for demand in demands {
                meter.tick(8 * size * demand.next.len())?;
                let [commands, next] =
                    &*entries.entry((memory, demand.percept)).or_insert_with(|| {
                        [runs.body.effects.len(), size].map(|count| choice(&mut solver, count))
                    });
                for wrong in runs.body.commands().filter(|c| !demand.commands.contains(c)) {
                    solver.add_clause_reuse(&mut vec![!here, !commands[wrong as usize]]);
                }
                for &following in &demand.next {
                    for (&goes, &there) in next.iter().zip(&meets[following as usize]) {
                        solver.add_clause_reuse(&mut vec![!here, !goes, there]);
                    }
                }
            }
        }
    }
    let verdict = solver.solve_limited(&[]);
    if verdict == lbool::FALSE {
        return Ok(None);
    } else if verdict != lbool::TRUE {
        return Err(meter.budget().check().err().unwrap_or(Limit::Time));
    }
    let chosen = |options: &[Lit]| {
        options.iter().position(|&option| solver.value_lit(option) == lbool::TRUE).unwrap_or(0)
            as Id
    };
    let rules = entries.iter().map(|(&(memory, percept), [commands, next])| Rule {
        memory: memory as Id,
        percept,
        command: chosen(commands),
        next: chosen(next),
    });
    Ok(Some(Controller::new(chosen(&start), rules.collect(), Vec::new())))
}
