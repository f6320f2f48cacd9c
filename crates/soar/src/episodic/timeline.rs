//! A set of spans, indexed by time.

use super::store::{Span, SpanId, Time};

/// A checkpoint is never made after fewer new spans than this.
const FEWEST: usize = 16;

struct Checkpoint {
    time: Time,
    /// How many spans there were.
    spans: usize,
    /// Those of them that could hold at `time` or later.
    lasting: Box<[SpanId]>,
}

/// Spans in the order of their starts. A checkpoint follows once there are as many new spans as the
/// last one lists, so checkpoints at most double the space, and a search reads a constant times as
/// many spans as hold around its time.
#[derive(Default)]
pub struct Timeline {
    ids: Vec<SpanId>,
    checkpoints: Vec<Checkpoint>,
}

impl Timeline {
    pub fn last(&self) -> Option<SpanId> {
        self.ids.last().copied()
    }

    pub fn push(&mut self, id: SpanId, spans: &[Span]) {
        let (lasting, since) = self.after(self.checkpoints.len());
        if since.len() >= lasting.len().max(FEWEST) {
            let time = spans[id as usize].first;
            // A span that has only just ended may yet be continued.
            let lasts = |id: &&SpanId| spans[**id as usize].last >= time - 1;
            let lasting = lasting.iter().chain(since).filter(lasts).copied().collect();
            self.checkpoints.push(Checkpoint { time, spans: self.ids.len(), lasting });
        }
        self.ids.push(id);
    }

    /// What the last of so many checkpoints lists, and the spans that came later.
    fn after(&self, checkpoints: usize) -> (&[SpanId], &[SpanId]) {
        match self.checkpoints[..checkpoints].last() {
            Some(checkpoint) => (&checkpoint.lasting, &self.ids[checkpoint.spans..]),
            None => (&[], &self.ids),
        }
    }

    /// The spans that hold at some time from `first` to `last`, oldest first.
    pub fn during(&self, first: Time, last: Time, spans: &[Span]) -> impl Iterator<Item = SpanId> {
        let (lasting, since) = self.after(self.checkpoints.partition_point(|it| it.time <= first));
        let begun = lasting.iter().chain(since).copied();
        begun.take_while(move |&id| spans[id as usize].first <= last).filter(move |&id| {
            let span = &spans[id as usize];
            span.last >= first.max(span.first)
        })
    }
}
