//! The search for the episode that has most of a cue, from the latest back.

use polya_base::{Budget, Limit};
use rustc_hash::FxHashSet;

use super::cue::Cue;
use super::graph::{Mapping, unify};
use super::store::{Episodes, Time};
use super::window::Window;

/// Windows double from the one length to the other, so a recent match is found after little work.
const WINDOWS: [Time; 2] = [64, 4096];

/// The episodes that a query allows. Both ends are left out.
pub struct Period {
    pub after: Time,
    pub before: Time,
    pub prohibited: FxHashSet<Time>,
}

pub struct Found {
    pub time: Time,
    pub score: f64,
    /// The leaves of the query that it has, less those of the negative query.
    pub cardinality: i64,
    /// If it passed the graph match.
    pub mapping: Option<Mapping>,
}

pub struct Search<'a> {
    pub cue: &'a Cue,
    /// Of each literal; negative in the negative query.
    pub weights: &'a [f64],
    pub period: &'a Period,
    pub graph_match: bool,
}

impl Search<'_> {
    /// Of equal scores the latest wins, unless an earlier one passes the graph match. As in Soar, the
    /// episodes after the last one that has any leaf are not candidates.
    pub fn best(&self, episodes: &Episodes, budget: &Budget) -> Result<Option<Found>, Limit> {
        let leaves: Vec<(usize, i64)> = self
            .cue
            .leaves()
            .map(|(index, it)| (index, if it.negative { -1 } else { 1 }))
            .collect();
        let perfect = leaves.iter().filter(|&&(_, sign)| sign > 0).count() as i64;
        let (mut best, mut has_begun) = (None::<Found>, false);
        let mut latest = self.period.before.saturating_sub(1).min(episodes.count);
        let mut length = WINDOWS[0];
        while latest > self.period.after {
            let first = latest.saturating_sub(length).max(self.period.after) + 1;
            let window = Window::new(self.cue, episodes, first, latest);
            while latest >= first {
                let alike = window.same_since(latest)..=latest;
                let (mut score, mut cardinality) = (0.0, 0);
                for &(leaf, sign) in leaves.iter().filter(|it| window.satisfies(it.0, latest)) {
                    (score, cardinality) = (score + self.weights[leaf], cardinality + sign);
                    has_begun = true;
                }
                let is_better = best.as_ref().is_none_or(|best| score > best.score);
                let is_equal = best.as_ref().is_some_and(|best| score == best.score);
                let may_unify = self.graph_match
                    && cardinality == perfect
                    && window.may_unify(self.cue, latest);
                latest = alike.start() - 1;
                if has_begun
                    && (is_better || is_equal && may_unify)
                    && let Some(time) = alike.rev().find(|it| !self.period.prohibited.contains(it))
                {
                    let mut found = Found { time, score, cardinality, mapping: None };
                    if may_unify {
                        let matches = Window::new(self.cue, episodes, time, time).matches();
                        found.mapping = unify(self.cue, matches, budget)?;
                    }
                    if found.mapping.is_some() || cardinality == perfect && !self.graph_match {
                        return Ok(Some(found));
                    }
                    best = if is_better { Some(found) } else { best };
                }
            }
            length = WINDOWS[1].min(2 * length);
            budget.check()?;
        }
        Ok(best)
    }
}
