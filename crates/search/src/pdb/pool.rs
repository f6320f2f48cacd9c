//! Projections under saturated cost partitioning (Seipp, Keller and Helmert 2020).
//!
//! Each of several *lanes* divides the costs in another order, which suits other states. The
//! estimate is the best lane's sum. A state's distances in all the lanes lie side by side, so
//! that one look-up in each projection serves them all.

use std::cmp::Reverse;

use polya_base::Limit;
use polya_task::form::VarId;
use rustc_hash::FxHashSet;

use super::projection::{DEAD, Projection};
use crate::meter::Meter;
use crate::radix_heap::RadixHeap;
use crate::table::filled;

pub const LANES: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Row([u16; LANES]);

struct Member {
    projection: Projection,
    /// Under the whole costs: its distances, and what they need of each label.
    distances: Vec<u16>,
    needs: Vec<i32>,
    /// How much of that others want too.
    contested: i64,
    /// Empty until a lane uses it.
    rows: Vec<Row>,
    finds_dead_ends: bool,
}

/// A division of the costs: the distances of the members that got any.
type Partition = Vec<(usize, Vec<u16>)>;

#[derive(Default)]
pub struct Pool {
    members: Vec<Member>,
    patterns: FxHashSet<Vec<VarId>>,
    /// The ticks of one pass over all the members, of one estimate, and their memory.
    pub effort: usize,
    pub lookup: usize,
    pub bytes: usize,
    pub queue: RadixHeap<u32>,
}

impl Member {
    fn make_rows(&mut self) -> Result<(), Limit> {
        if self.rows.is_empty() {
            self.rows = filled(Row::default(), self.distances.len())?;
            let dead = self.rows.iter_mut().zip(&self.distances).filter(|(_, at)| **at == DEAD);
            dead.for_each(|(row, _)| *row = Row([DEAD; LANES]));
        }
        Ok(())
    }
}

fn best(row: &Row) -> u16 {
    row.0.iter().copied().fold(0, u16::max)
}

impl Pool {
    pub fn has(&self, pattern: &[VarId]) -> bool {
        self.patterns.contains(pattern)
    }

    pub fn add(
        &mut self,
        projection: Projection,
        costs: &[i32],
        sample: &[Vec<u32>],
    ) -> Result<(), Limit> {
        let distances = projection.distances(costs, &mut self.queue, |_, _| {});
        let mut member = Member {
            needs: projection.saturated(&distances),
            finds_dead_ends: sample.iter().any(|values| distances[projection.rank(values)] == DEAD),
            contested: 0,
            rows: Vec::new(),
            distances,
            projection,
        };
        if member.finds_dead_ends {
            member.make_rows()?;
        }
        self.count(&member);
        self.members.push(member);
        Ok(())
    }

    fn count(&mut self, member: &Member) {
        let projection = &member.projection;
        self.patterns.insert(projection.pattern());
        self.effort += projection.effort();
        self.lookup +=
            2 + projection.digits.len() / 2 + 8 * usize::from(projection.states() > 10_000);
        self.bytes += 200 + projection.bytes() + projection.states() * (size_of::<Row>() + 4);
    }

    /// The sum in each lane; `None` for a dead end.
    #[inline]
    fn sums(&self, values: &[u32]) -> Option<Row> {
        let (mut sums, mut dead) = (Row::default(), false);
        for member in &self.members {
            if let Some(row) = member.rows.get(member.projection.rank(values)) {
                dead |= row.0[0] == DEAD;
                for lane in 0..LANES {
                    sums.0[lane] = sums.0[lane].saturating_add(row.0[lane]);
                }
            }
        }
        (!dead).then_some(sums)
    }

    #[inline]
    pub fn estimate(&self, values: &[u32]) -> Option<u16> {
        self.sums(values).map(|sums| best(&sums))
    }

    /// Works out how much of the costs that each member needs is wanted by others too.
    fn weigh(&mut self, costs: &[i32]) {
        let mut surplus: Vec<i64> = costs.iter().map(|&cost| cost.into()).collect();
        for Member { projection, needs, .. } in &self.members {
            for (operators, &needed) in projection.operators.iter().zip(needs) {
                operators.iter().for_each(|&at| surplus[at as usize] -= i64::from(needed.max(0)));
            }
        }
        for Member { projection, needs, contested, .. } in &mut self.members {
            let taken = |(operators, &needed): (&[u32], &i32)| -> i64 {
                let short = operators.iter().map(|&at| -surplus[at as usize]);
                short.map(|short| short.clamp(0, needed.max(0).into())).sum()
            };
            *contested = projection.operators.iter().zip(needs.iter()).map(taken).sum();
        }
    }

    /// The members by what they gain for a state over what they take from others.
    fn order(&self, values: &[u32], noise: f32, random: &mut fastrand::Rng) -> Vec<usize> {
        let score = |member: &Member| {
            let gain = f32::from(member.distances[member.projection.rank(values)]);
            let score = gain / (member.contested + 1) as f32 * (1.0 + noise * random.f32());
            Reverse(score.to_bits())
        };
        let mut order: Vec<_> = self.members.iter().map(score).zip(0..).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, at)| at).collect()
    }

    /// Each member first takes only what the state needs, and then all that it can use.
    fn partition(
        &mut self,
        order: &[usize],
        values: &[u32],
        costs: &[i32],
        meter: &mut Meter,
    ) -> Result<Partition, Limit> {
        let mut costs = costs.to_vec();
        let mut tables: Vec<Vec<u16>> = vec![Vec::new(); self.members.len()];
        for for_the_state in [true, false] {
            for &at in order {
                let Member { projection, distances, .. } = &self.members[at];
                let state = projection.rank(values);
                if for_the_state && distances[state] == 0 {
                    continue;
                }
                meter.spend(projection.effort())?;
                let mut distances = projection.distances(&costs, &mut self.queue, |_, _| {});
                let most = if for_the_state { distances[state] } else { DEAD };
                distances.iter_mut().filter(|at| **at != DEAD).for_each(|at| *at = most.min(*at));
                if distances.iter().all(|&distance| matches!(distance, 0 | DEAD)) {
                    continue;
                }
                meter.add(projection.effort() / 2);
                projection.charge(&distances, &mut costs);
                for (distance, &earlier) in
                    distances.iter_mut().zip(&tables[at]).filter(|at| *at.0 != DEAD)
                {
                    *distance = distance.saturating_add(earlier).min(DEAD - 1);
                }
                tables[at] = distances;
            }
        }
        Ok(tables.into_iter().enumerate().filter(|(_, table)| !table.is_empty()).collect())
    }

    /// Puts a partition in the lane where it raises the sample's estimates most, if there is one.
    fn offer(
        &mut self,
        partition: Partition,
        sample: &mut [(&Vec<u32>, Row)],
    ) -> Result<bool, Limit> {
        let sum = |values: &[u32]| {
            let distances = partition
                .iter()
                .map(|(at, table)| table[self.members[*at].projection.rank(values)]);
            distances.fold(0, u16::saturating_add)
        };
        let sums: Vec<u16> = sample.iter().map(|(values, _)| sum(values)).collect();
        let total_with = |lane: usize| -> (u64, i64) {
            let (mut total, mut rise) = (0, 0);
            for ((_, row), &sum) in sample.iter().zip(&sums) {
                let mut row = *row;
                rise += i64::from(sum) - i64::from(std::mem::replace(&mut row.0[lane], sum));
                total += u64::from(best(&row));
            }
            (total, rise)
        };
        let before: u64 = sample.iter().map(|(_, row)| u64::from(best(row))).sum();
        let (merit, lane) =
            (0..LANES).map(|lane| (total_with(lane), lane)).max().unwrap_or_default();
        if merit.0 <= before {
            return Ok(false);
        }
        sample.iter_mut().zip(sums).for_each(|((_, row), sum)| row.0[lane] = sum);
        for (at, _) in &partition {
            self.members[*at].make_rows()?;
        }
        let rows = self.members.iter_mut().flat_map(|member| &mut member.rows);
        rows.filter(|row| row.0[lane] != DEAD).for_each(|row| row.0[lane] = 0);
        for (at, table) in partition {
            self.members[at]
                .rows
                .iter_mut()
                .zip(table)
                .for_each(|(row, distance)| row.0[lane] = distance);
        }
        Ok(true)
    }

    /// Tries orders that suit states of the sample, until `deadline` or until few help.
    pub fn diversify(
        &mut self,
        sample: &[Vec<u32>],
        costs: &[i32],
        deadline: u64,
        random: &mut fastrand::Rng,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.weigh(costs);
        let mut alive: Vec<_> =
            sample.iter().filter_map(|values| Some((values, self.sums(values)?))).collect();
        let (mut tries, mut failures) = (0, 0);
        while !alive.is_empty() && (tries < 2 || meter.ticks < deadline && failures < 12) {
            let values = alive[if tries == 0 { 0 } else { random.usize(..alive.len()) }].0;
            let order = match tries % 4 {
                // The newest were chosen to go well after one another.
                1 => {
                    let (mut order, old) = (
                        self.order(values, 0.0, random),
                        self.members.iter().position(|at| at.rows.is_empty()),
                    );
                    order.sort_by_key(|&at| {
                        if Some(at) >= old && old.is_some() { at } else { usize::MAX }
                    });
                    order
                }
                0 => self.order(values, 0.0, random),
                2 => self.order(values, 1.0, random),
                _ => self.order(values, 20.0, random),
            };
            let partition = self.partition(&order, values, costs, meter)?;
            meter.add(alive.len() * (self.lookup + 4 * LANES));
            failures = if self.offer(partition, &mut alive)? { 0 } else { failures + 1 };
            tries += 1;
        }
        Ok(())
    }

    /// Drops the members that add nothing to the best lane of any state of the sample.
    pub fn prune(&mut self, sample: &[Vec<u32>]) {
        let mut useful: Vec<bool> =
            self.members.iter().map(|member| member.finds_dead_ends).collect();
        for values in sample {
            let Some(sums) = self.sums(values) else { continue };
            let lane = sums.0.iter().position(|&sum| sum == best(&sums)).unwrap_or(0);
            for (member, useful) in self.members.iter().zip(&mut useful) {
                *useful |= member
                    .rows
                    .get(member.projection.rank(values))
                    .is_some_and(|row| row.0[lane] > 0);
            }
        }
        let members = std::mem::take(self).members;
        for (member, _) in members.into_iter().zip(useful).filter(|(_, useful)| *useful) {
            self.count(&member);
            self.members.push(member);
        }
    }
}
