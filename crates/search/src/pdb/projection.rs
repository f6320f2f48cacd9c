//! A projection: the transition system that is left when only a pattern of variables is seen.

use polya_task::Lists;
use polya_task::form::VarId;

use super::outline::DEAREST;
use crate::radix_heap::RadixHeap;

/// The distance of a state from which no goal can be reached.
pub const DEAD: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
pub struct Arc {
    pub state: u32,
    pub label: u32,
}

pub struct Projection {
    /// Each variable, with what its value is multiplied by in the index of an abstract state.
    pub digits: Vec<(VarId, u32)>,
    pub goals: Vec<u32>,
    /// The arcs into each state, without loops.
    pub incoming: Lists<Arc>,
    /// The operators of each label, which look alike here. Others only loop.
    pub operators: Lists<u32>,
    /// Whether each label also loops somewhere.
    pub loops: Vec<bool>,
}

impl Projection {
    pub fn pattern(&self) -> Vec<VarId> {
        self.digits.iter().map(|digit| digit.0).collect()
    }

    #[inline]
    pub fn rank(&self, values: &[u32]) -> usize {
        self.digits.iter().map(|&(var, stride)| values[var.index()] * stride).sum::<u32>() as usize
    }

    pub fn states(&self) -> usize {
        self.incoming.len()
    }

    /// The ticks of one pass over it.
    pub fn effort(&self) -> usize {
        20 + 3 * self.states() + (self.incoming.items().len() + self.operators.items().len()) / 2
    }

    pub fn bytes(&self) -> usize {
        self.incoming.bytes() + self.operators.bytes() + size_of_val(&self.goals[..])
    }

    /// The distance of each state from the goal. `improved` is told of each better first step.
    pub fn distances(
        &self,
        costs: &[i32],
        queue: &mut RadixHeap<u32>,
        mut improved: impl FnMut(u32, Arc),
    ) -> Vec<u16> {
        let least = |operators: &[u32]| operators.iter().map(|&at| costs[at as usize]).min();
        let costs: Vec<u32> =
            self.operators.iter().map(|all| least(all).unwrap_or(0) as u32).collect();
        let mut distances = vec![DEAD; self.states()];
        queue.clear();
        for &goal in &self.goals {
            distances[goal as usize] = 0;
            queue.push(0, goal);
        }
        while let Some((distance, target)) = queue.pop() {
            if u32::from(distances[target as usize]) < distance {
                continue;
            }
            for arc in &self.incoming[target as usize] {
                let further = (distance + costs[arc.label as usize]).min(u32::from(DEAD) - 1);
                if further < distances[arc.state as usize].into() {
                    distances[arc.state as usize] = further as u16;
                    queue.push(further, arc.state);
                    improved(arc.state, Arc { state: target, label: arc.label });
                }
            }
        }
        distances
    }

    /// The least cost for each label under which `distances` are still lower bounds. It is negative
    /// for a label that only leads away from the goal.
    pub fn saturated(&self, distances: &[u16]) -> Vec<i32> {
        let mut needed: Vec<i32> =
            self.loops.iter().map(|&loops| if loops { 0 } else { -DEAREST }).collect();
        for (arcs, &distance) in self.incoming.iter().zip(distances).filter(|(_, at)| **at != DEAD)
        {
            for arc in arcs {
                let gain = i32::from(distances[arc.state as usize]) - i32::from(distance);
                needed[arc.label as usize] = needed[arc.label as usize].max(gain);
            }
        }
        needed
    }

    /// Takes from `costs` what `distances` need of them.
    pub fn charge(&self, distances: &[u16], costs: &mut [i32]) {
        for (operators, needed) in self.operators.iter().zip(self.saturated(distances)) {
            for &at in if needed == 0 { &[] } else { operators } {
                costs[at as usize] = (costs[at as usize] - needed).min(DEAREST);
                debug_assert!(costs[at as usize] >= 0);
            }
        }
    }
}
