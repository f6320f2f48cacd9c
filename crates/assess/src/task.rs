//! Consistent and independent: searches in which luck is chosen too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use polya_base::Limit;
use polya_logic::{Meter, Numbering};

use crate::game::{Arena, Game};
use crate::{Answer, Evidence, Id, Kind, Path, Standing, System};

/// How many initial states get a winning path as evidence.
const PATHS_KEPT: usize = 20;

/// A choice is `position in moves * lucks + luck`, and has one outcome.
struct Lucky<'a> {
    system: &'a System<'a>,
    moves: Vec<Id>,
    /// Whether the aim is to lose.
    contrary: bool,
}

impl Arena for Lucky<'_> {
    fn nodes(&self) -> usize {
        self.system.states.count
    }

    fn choices(&self) -> usize {
        self.moves.len() * self.system.luck.len()
    }

    fn standing(&self, state: Id) -> Standing {
        match self.system.standing(state) {
            Standing::Won if self.contrary => Standing::Lost,
            Standing::Lost if self.contrary => Standing::Won,
            standing => standing,
        }
    }

    fn outcomes(&self, state: Id, choice: Id) -> &[Id] {
        let (step, luck) = self.step(choice);
        std::slice::from_ref(&self.system.after_move(state, step)[luck as usize])
    }
}

impl<'a> Lucky<'a> {
    /// To lose a reach task is to keep away from its goal, and the other way about.
    fn solve(
        system: &'a System<'a>,
        moves: Vec<Id>,
        kind: Kind,
        meter: &Meter,
    ) -> Result<Game<Self>, Limit> {
        Game::solve(Lucky { system, moves, contrary: kind != system.task.kind }, kind, meter)
    }

    fn step(&self, choice: Id) -> (Id, Id) {
        let lucks = self.system.luck.len() as Id;
        (self.moves[(choice / lucks) as usize], choice % lucks)
    }

    /// `path`, and then best play from `state`, where it ends.
    fn finish(game: &Game<Self>, mut path: Path, state: Id) -> Path {
        let done = path.steps.len();
        let left = game.arena.system.task.deadline.map(|deadline| deadline - done as u32);
        let (steps, repeats_from) = game.play(state, left);
        path.steps.extend(steps.iter().map(|step| game.arena.step(step.0)));
        Path { repeats_from: repeats_from.map(|from| done + from), ..path }
    }
}

fn at(start: Id) -> Path {
    Path { start, steps: Vec::new(), repeats_from: None }
}

pub fn consistent(system: &System, meter: &Meter) -> Result<Answer, Limit> {
    let game =
        Lucky::solve(system, (0..system.moves.len() as Id).collect(), system.task.kind, meter)?;
    Ok(match system.starts().find(|&start| !game.wins(start, system.task.deadline)) {
        Some(start) => Answer::truth(false, Evidence::Hopeless(start)),
        None => {
            let path = |start| Lucky::finish(&game, at(start), start);
            let paths = system.starts().take(PATHS_KEPT).map(path).collect();
            Answer::truth(true, Evidence::WinningPaths(paths))
        }
    })
}

/// Two runs end differently just if one *arrives* at a deciding state in time, and the other
/// *lingers*: it never does.
pub fn independent(system: &System, meter: &Meter) -> Result<Answer, Limit> {
    // Bodies with the same moves are alike here.
    let mut bodies: Vec<usize> = (0..system.bodies.len()).collect();
    bodies.sort_by_cached_key(|&body| system.bodies[body].moves());
    bodies.dedup_by_key(|body| system.bodies[*body].moves());
    let solve = |body: usize, kind| Lucky::solve(system, system.bodies[body].moves(), kind, meter);
    let mut searched = 0;
    for &first in &bodies {
        let arrives = solve(first, Kind::Reach)?;
        for &second in &bodies {
            let lingers = solve(second, Kind::Keep)?;
            if let Some([early, late]) = diverge(&arrives, &lingers, &mut searched, meter)? {
                let (winner, loser) = match system.task.kind {
                    Kind::Reach => ((first, early), (second, late)),
                    Kind::Keep => ((second, late), (first, early)),
                };
                return Ok(Answer::truth(false, Evidence::Split { winner, loser }));
            }
        }
    }
    Ok(Answer::truth(
        true,
        match searched {
            0 => Evidence::Plain("From no start can one run win and another lose."),
            _ => Evidence::Exhausted(searched, "state pair"),
        },
    ))
}

/// To a pair of states: its parent, the luck, and the moves. The second makes none once decided.
type Way = (usize, Id, Id, Option<Id>);

/// Paths under one luck, of which the first arrives and the second lingers. The search keeps to
/// pairs from which each could still do so alone, and tries first those nearest to arriving.
fn diverge(
    arrives: &Game<Lucky>,
    lingers: &Game<Lucky>,
    searched: &mut usize,
    meter: &Meter,
) -> Result<Option<[Path; 2]>, Limit> {
    let system = arrives.arena.system;
    // The two states, and the steps left.
    let mut pairs: Numbering<(Id, Id, Option<u32>)> = Numbering::default();
    let mut ways: Vec<Option<Way>> = Vec::new();
    let mut queue = BinaryHeap::new();
    let mut found: Vec<_> = system.starts().map(|s| ((s, s, system.task.deadline), None)).collect();
    let last = loop {
        meter.tick(found.len())?;
        meter.afford(128 * pairs.len())?;
        for (pair @ (a, b, left), way) in found.drain(..) {
            if arrives.wins(a, left) && lingers.wins(b, left) && pairs.insert(pair) {
                queue.push(Reverse((arrives.rank(a), ways.len())));
                ways.push(way);
            }
        }
        let Some(Reverse((distance, parent))) = queue.pop() else {
            *searched += pairs.len();
            return Ok(None);
        };
        if distance == 0 {
            break parent;
        }
        let (a, b, left) = pairs[parent];
        for luck in 0..system.luck.len() {
            let options = |game: &Game<Lucky>, state| {
                let moves = game.arena.moves.iter();
                let mut all: Vec<_> =
                    moves.map(|&m| (system.after_move(state, m)[luck], m)).collect();
                all.sort_unstable();
                all.dedup_by_key(|option| option.0);
                all
            };
            let others: Vec<(Id, Option<Id>)> = match system.standing(b) {
                Standing::Open => options(lingers, b).iter().map(|o| (o.0, Some(o.1))).collect(),
                _ => vec![(b, None)],
            };
            for (a, first) in options(arrives, a) {
                found.extend(others.iter().map(|&(b, second)| {
                    ((a, b, left.map(|left| left - 1)), Some((parent, luck as Id, first, second)))
                }));
            }
        }
    };
    let steps: Vec<_> = std::iter::successors(ways[last], |way| ways[way.0]).collect();
    let start = pairs[steps.last().map_or(last, |way| way.0)].0;
    let (mut early, mut late) = (at(start), at(start));
    for &(_, luck, first, second) in steps.iter().rev() {
        early.steps.push((first, luck));
        late.steps.extend(second.map(|second| (second, luck)));
    }
    Ok(Some([early, Lucky::finish(lingers, late, pairs[last].1)]))
}
