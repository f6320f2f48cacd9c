//! `polya tileworld`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use polya::Options;
use polya::tileworld::{Sweep, tileworld};

use crate::progress::ProgressLine;

#[derive(Args)]
pub struct Tileworld {
    /// The folder for tileworld.csv and tileworld.svg
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// The rates of change: the world's ticks in one step of the agent
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_values_t = Sweep::default().gammas)]
    gamma: Vec<u32>,
    /// The steps that one deliberation takes
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_values_t = Sweep::default().costs)]
    cost: Vec<u32>,
    /// The runs for each setting, each with the next seed
    #[arg(long, value_name = "N", default_value_t = Sweep::default().runs)]
    runs: u32,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = Sweep::default().seed)]
    seed: u32,
    /// The holes in each run
    #[arg(long, value_name = "N", default_value_t = Sweep::default().holes)]
    holes: u32,
    /// Let agents see at once that their hole has closed, and not only when they reconsider
    #[arg(long)]
    alert: bool,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Tileworld {
    pub fn run(self, json: bool) -> ExitCode {
        let (mut options, mut sweep) = (Options::default(), Sweep::default());
        (sweep.gammas, sweep.costs, sweep.alert) = (self.gamma, self.cost, self.alert);
        (sweep.seed, sweep.runs, sweep.holes) = (self.seed, self.runs, self.holes);
        options.threads = self.threads.map_or(0, usize::from);
        crate::signals::cancel_on_interrupt(&options);
        let line = ProgressLine::following(&mut options);
        let report = tileworld(&sweep, &self.output, &options);
        line.clear();
        crate::output::show(&report, json)
    }
}
