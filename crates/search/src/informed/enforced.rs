//! Enforced hill climbing (Hoffmann and Nebel 2001): a breadth-first search from each state to the
//! first with a lower FF estimate. It never goes back, so a dead end defeats it.

use polya_task::Verdict;

use crate::engine::{Ending, Path};
use crate::heuristic::{Ff, Heuristic, Node, Weights};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{ROOT, Tree};
use crate::walk::{Move, Route, Walker};

struct Climber<'p> {
    walker: Box<dyn Walker + 'p>,
    ff: Ff<'p>,
    route: Route,
    state: Vec<u64>,
    /// The estimate of `state`; `None` at a goal.
    height: Option<i64>,
}

/// A plan from the first start that leads to one.
pub fn climb(problem: &Problem, meter: &mut Meter) -> Result<Path<i64>, Ending<i64>> {
    let (walker, ff) = (problem.walker(), Ff::new(problem, Weights::Steps));
    let starts: Vec<Vec<u64>> = walker.starts().chunks(walker.width()).map(Vec::from).collect();
    let route = Route { start: Vec::new(), moves: Vec::new() };
    let mut climber = Climber { walker, ff, route, state: Vec::new(), height: None };
    for start in starts {
        climber.route = Route { start: start.clone(), moves: Vec::new() };
        (climber.state, climber.height) = (start, Some(i64::MAX));
        while climber.improve(true, meter)? || climber.improve(false, meter)? {
            if climber.height.is_none() {
                return climber.route.path(&mut *climber.walker);
            }
        }
    }
    Err(Ending::GaveUp)
}

impl Climber<'_> {
    /// Moves to a better state, if one can be reached: by the moves of relaxed plans, or by any.
    fn improve(&mut self, only_preferred: bool, meter: &mut Meter) -> Result<bool, Ending<i64>> {
        let Climber { walker, ff, route, .. } = self;
        let mut tree = Tree::new(StateTable::new(walker.width(), walker.bits()));
        tree.make_room(1, 0, &meter.budget)?;
        tree.table.insert_one(&self.state);
        tree.parents.push(ROOT);
        let (mut reached_by, mut moves, mut child) =
            (vec![Move(0)], Vec::new(), self.state.clone());
        let extended = |tree: &Tree, reached_by: &[Move], id| {
            let more = tree.lineage(id).into_iter().skip(1).map(|id| reached_by[id.index()]);
            Route {
                start: route.start.clone(),
                moves: route.moves.iter().copied().chain(more).collect(),
            }
        };
        let mut next = 0;
        while next < tree.table.len() {
            let (id, state) = (StateId::new(next), tree.table.state(StateId::new(next)).to_vec());
            next += 1;
            meter.spend(50 + walker.effort())?;
            let trapped = |walker: &mut dyn Walker, tree: &Tree, reached_by: &[Move], trap| {
                extended(tree, reached_by, id).trapped(walker, trap)
            };
            let height = match walker.visit(&state) {
                Err(trap) => return Err(trapped(&mut **walker, &tree, &reached_by, trap)),
                Ok(Verdict::Illegal) => continue,
                Ok(Verdict::Goal) => None,
                Ok(Verdict::Open) => match ff.estimate(Node::alone(&state, walker.values()), meter)
                {
                    None => continue,
                    height => height,
                },
            };
            if height < self.height {
                *route = extended(&tree, &reached_by, id);
                (self.state, self.height) = (state, height);
                return Ok(true);
            }
            walker
                .moves(&mut moves)
                .map_err(|trap| trapped(&mut **walker, &tree, &reached_by, trap))?;
            moves.retain(|step| !only_preferred || ff.preferred().contains(step));
            tree.make_room(moves.len(), size_of_val(&reached_by[..]), &meter.budget)?;
            reserve(&mut reached_by, moves.len())?;
            meter.count(1, moves.len())?;
            for &step in &moves {
                if let Err(trap) = walker.apply(&state, step, &mut child) {
                    return Err(trapped(&mut **walker, &tree, &reached_by, trap));
                }
                if tree.table.insert_one(&child).1 {
                    tree.parents.push(id);
                    reached_by.push(step);
                }
            }
        }
        Ok(false)
    }
}
