//! What the fuzz targets share. It names few crates, since each one linked slows every run.

use std::time::Duration;

use polya_base::{Budget, Diagnostic, Sources};

/// So little that an input which takes seconds has found work that no limit stops.
pub fn budget() -> Budget {
    Budget::default().with_time(Duration::from_millis(25)).with_memory(64 << 20)
}

/// Shows diagnostics as a user would see them, which fails if a span splits a character.
pub fn show<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics.into_iter().take(3) {
        assert!(!diagnostic.render(sources).is_empty());
    }
}
