//! The progress line, which is drawn only on a terminal, and only once a run has taken a while.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use polya::{Options, Progress};

const QUIET_START: Duration = Duration::from_millis(400);

pub struct ProgressLine {
    started: Instant,
    /// The bar, and the phase that it is styled for.
    shown: Mutex<Option<(ProgressBar, String)>>,
}

impl ProgressLine {
    /// A line that shows the progress of calls with these options, if there is a terminal for it.
    pub fn following(options: &mut Options) -> Arc<ProgressLine> {
        let line = Arc::new(ProgressLine { started: Instant::now(), shown: Mutex::new(None) });
        if io::stderr().is_terminal() {
            let line = line.clone();
            options.progress = Some(Arc::new(move |progress| line.update(progress)));
        }
        line
    }

    fn update(&self, progress: Progress<'_>) {
        // A model reports once and then takes its time, so that is shown at once.
        let waits = progress.unit == "replies";
        let Ok(mut shown) = self.shown.lock() else { return };
        if shown.is_none() && !waits && self.started.elapsed() < QUIET_START {
            return;
        }
        let (bar, phase) = shown.get_or_insert_with(|| {
            (ProgressBar::no_length().with_elapsed(self.started.elapsed()), String::new())
        });
        bar.set_position(progress.done);
        if phase != progress.phase {
            let template = match progress.total {
                Some(_) if progress.unit == "bytes" => {
                    "{msg} [{bar:30}] {bytes} of {total_bytes}".into()
                }
                _ if waits => "{spinner} {msg} ({elapsed})".into(),
                _ => format!(
                    "{{spinner}} {{msg}}: {{human_pos}} {} ({{elapsed}}; Ctrl-C stops)",
                    progress.unit
                ),
            };
            if let Ok(style) = ProgressStyle::with_template(&template) {
                bar.set_style(style.progress_chars("=> "));
            }
            bar.set_length(progress.total.unwrap_or(0));
            bar.set_message(polya_base::printable(progress.phase));
            bar.enable_steady_tick(Duration::from_millis(120));
            progress.phase.clone_into(phase);
        }
    }

    pub fn clear(&self) {
        if let Some((bar, _)) = self.shown.lock().ok().and_then(|mut shown| shown.take()) {
            bar.finish_and_clear();
        }
    }
}
