//! The game behind most verdicts: the agent chooses, and then the worst outcome happens.

use polya_base::Limit;
use polya_logic::{Lists, Meter, Numbering};

use crate::{Id, Kind, Standing};

pub const NEVER: u32 = u32::MAX;

pub trait Arena {
    fn nodes(&self) -> usize;
    /// As many at every node.
    fn choices(&self) -> usize;
    fn standing(&self, node: Id) -> Standing;
    /// Of an open node. There are none only where the deadline has cut the search short.
    fn outcomes(&self, node: Id, choice: Id) -> &[Id];
}

/// An arena with its answer.
pub struct Game<A> {
    pub arena: A,
    kind: Kind,
    /// Under best play, the steps to a win in a reach task and to a loss in a keep task. With
    /// these, a deadline needs no copy of the arena for each time.
    rank: Vec<u32>,
}

impl<A: Arena> Game<A> {
    /// Works backwards from the deciding nodes, in order of rank.
    pub fn solve(arena: A, kind: Kind, meter: &Meter) -> Result<Game<A>, Limit> {
        let (nodes, width) = (arena.nodes(), arena.choices() as Id);
        let choices = Id::try_from(nodes * arena.choices()).map_err(|_| Limit::Memory)?;
        let outcomes = |choice: Id| match arena.standing(choice / width) {
            Standing::Open => arena.outcomes(choice / width, choice % width),
            _ => &[],
        };
        meter.afford(20 * nodes + 4 * choices as usize)?;
        // How many more of its outcomes must be ranked before a choice is.
        let mut waiting: Vec<u32> = (0..choices).map(|c| outcomes(c).len() as u32).collect();
        let edges: usize = waiting.iter().map(|&count| count as usize).sum();
        meter.afford(20 * nodes + 4 * (choices as usize + edges))?;
        meter.tick(edges)?;
        let sources = Lists::inverse(choices as usize, nodes, outcomes);
        // And how many more of its choices before a node is.
        let (deciding, mut left) = match kind {
            Kind::Reach => (Standing::Won, vec![1; nodes]),
            Kind::Keep => {
                waiting.fill(1);
                (Standing::Lost, vec![width; nodes])
            }
        };
        let mut rank = vec![NEVER; nodes];
        let mut queue: Vec<Id> =
            (0..nodes as Id).filter(|&node| arena.standing(node) == deciding).collect();
        queue.iter().for_each(|&node| rank[node as usize] = 0);
        let is_last = |count: &mut u32| std::mem::replace(count, count.saturating_sub(1)) == 1;
        let mut done = 0;
        while let Some(&node) = queue.get(done) {
            done += 1;
            meter.tick(sources.get(node).len())?;
            for &choice in sources.get(node) {
                let source = choice / width;
                if is_last(&mut waiting[choice as usize]) && is_last(&mut left[source as usize]) {
                    rank[source as usize] = rank[node as usize] + 1;
                    queue.push(source);
                }
            }
        }
        Ok(Game { arena, kind, rank })
    }

    pub fn rank(&self, node: Id) -> u32 {
        self.rank[node as usize]
    }

    /// Whether the agent wins from `node` with so many steps `left`.
    pub fn wins(&self, node: Id, left: Option<u32>) -> bool {
        let in_time = self.rank(node) <= left.unwrap_or(NEVER).min(NEVER - 1);
        in_time == (self.kind == Kind::Reach)
    }

    /// Lower is better for the agent.
    fn badness(&self, node: Id) -> u32 {
        if self.kind == Kind::Reach { self.rank(node) } else { NEVER - self.rank(node) }
    }

    /// The worst outcome of a choice, with its position. Among equals, a loss comes first.
    pub fn worst(&self, node: Id, choice: Id) -> Option<(Id, Id)> {
        let all = self.arena.outcomes(node, choice).iter().enumerate().rev();
        let is_lost = |next| self.arena.standing(next) == Standing::Lost;
        all.map(|(at, &next)| (at as Id, next)).max_by_key(|o| (self.badness(o.1), is_lost(o.1)))
    }

    pub fn best(&self, node: Id) -> Id {
        let badness = |&choice: &Id| self.worst(node, choice).map(|worst| self.badness(worst.1));
        (0..self.arena.choices() as Id).min_by_key(badness).unwrap_or(0)
    }

    /// Best play on both sides, until it is decided, out of time or repeating: each choice with
    /// the node that it leads to, and the step that follows the last.
    pub fn play(&self, start: Id, left: Option<u32>) -> (Vec<(Id, Id)>, Option<usize>) {
        let (mut node, mut steps, mut visited) = (start, Vec::new(), Numbering::default());
        while self.arena.standing(node) == Standing::Open && left != Some(steps.len() as u32) {
            if let (at, false) = visited.insert_full(node) {
                return (steps, Some(at));
            }
            let choice = self.best(node);
            let Some((_, worst)) = self.worst(node, choice) else { break };
            // Of equally bad outcomes, one that closes a loop makes the shorter story.
            let closes =
                |&&next: &&Id| self.rank(next) == self.rank(worst) && visited.contains(&next);
            let closing = self.arena.outcomes(node, choice).iter().find(closes);
            let is_open = self.arena.standing(worst) == Standing::Open;
            node = closing.filter(|_| is_open).map_or(worst, |&next| next);
            steps.push((choice, node));
        }
        (steps, None)
    }
}
