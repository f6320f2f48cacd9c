//! When the long-term memories and activation do their work, and what they have in common.

mod reply;
pub mod storage;

pub use reply::Reply;

use crate::agent::Agent;
use crate::episodic::Moment;
use crate::host::Host;
use crate::stop::{Overrun, Stop};
use storage::Stored;

/// With `lazy-commit on`, the decisions between two commits within a run.
const COMMIT_PERIOD: u64 = 1000;

impl Agent {
    /// Whether the hooks below have anything to do.
    #[inline(always)]
    pub(crate) fn has_memories(&self) -> bool {
        self.semantic.on | self.episodic.on | self.activation.on
    }

    #[cold]
    pub(crate) fn memories_after_wave(&mut self, host: &mut dyn Host) {
        if self.activation.on {
            self.refer_to_born();
        }
        if self.semantic.on {
            self.serve_semantic_memory(true);
            self.commit_files(false, host);
        }
    }

    #[cold]
    pub(crate) fn memories_after_decision(&mut self, host: &mut dyn Host) {
        if self.episodic.settings.moment == Moment::Selection {
            self.serve_episodic_memory(host);
            self.commit_files(false, host);
        }
    }

    /// An episode is recorded before its cycle's forgetting, and its cues are weighed after its uses.
    #[cold]
    pub(crate) fn memories_after_output(&mut self, host: &mut dyn Host) {
        self.commit();
        self.semantic.learn_weights();
        if self.semantic.on {
            self.serve_semantic_memory(false);
        }
        if self.activation.on {
            self.consolidate_references();
        }
        if self.episodic.on && self.episodic.settings.moment == Moment::Output {
            self.serve_episodic_memory(host);
        }
        if self.activation.on {
            self.forget_faded();
        }
        self.commit_files(self.cycle.decisions.is_multiple_of(COMMIT_PERIOD), host);
        let bytes = self.semantic.store.bytes() + self.episodic.store.bytes();
        if let Err(limit) = self.budget.afford(bytes) {
            self.request_stop(Stop::Overrun(limit.into()));
        }
    }

    /// Commits the files that are not lazy, or `all`. False, with a warning, if that fails.
    pub(crate) fn commit_files(&mut self, all: bool, host: &mut dyn Host) -> bool {
        let (semantic, episodic, symbols) = (&mut self.semantic, &mut self.episodic, &self.symbols);
        let outcomes = [
            (all || semantic.backing.eager)
                .then(|| semantic.backing.commit(&mut semantic.store, symbols)),
            (all || episodic.backing.eager)
                .then(|| episodic.backing.commit(&mut episodic.store, symbols)),
        ];
        let mut succeeded = true;
        for why in outcomes.into_iter().flatten().filter_map(Result::err) {
            host.warn(&why);
            self.request_stop(Stop::Overrun(Overrun::Storage));
            succeeded = false;
        }
        succeeded
    }

    /// `soar init`. As in Soar, episodes that no file keeps are dropped.
    pub(crate) fn reset_memories(&mut self) {
        self.activation.reset();
        self.semantic.reset();
        self.episodic.reset();
        if self.episodic.backing.file.is_none() {
            self.episodic.store.clear();
        }
    }
}
