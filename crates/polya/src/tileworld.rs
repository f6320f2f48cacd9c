//! Tileworld: how reconsideration strategies fare as the world speeds up and planning gets dear.

use std::fmt;
use std::path::Path;

use polya_bdi::Reconsider;
use polya_bdi::tileworld::{Results, Sweep as Settings};
use serde::Serialize;

use crate::report::Halt;
use crate::{Options, Status, files};

/// What to sweep. Start from `Sweep::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// The rates of change: the world's ticks in one step of the agent.
    pub gammas: Vec<u32>,
    /// The steps that one deliberation takes.
    pub costs: Vec<u32>,
    /// The first seed.
    pub seed: u32,
    /// The runs for each setting, each with the next seed.
    pub runs: u32,
    /// The holes in each run.
    pub holes: u32,
    /// Whether agents see at once that their hole has closed, and not only when they reconsider.
    pub alert: bool,
}

impl Default for Sweep {
    fn default() -> Sweep {
        let Settings { gammas, costs, seeds, holes, alert } = Settings::default();
        Sweep { gammas, costs, seed: seeds.start as u32, runs: seeds.count() as u32, holes, alert }
    }
}

/// What a sweep found. `docs/agents.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Report {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub files: Vec<String>,
    pub strategies: Vec<Strategy>,
    pub points: Vec<Point>,
}

/// One strategy, averaged over the sweep.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Strategy {
    pub name: String,
    pub effectiveness: f64,
    pub behind_adaptive: f64,
    pub margin: f64,
}

/// One rate of change, at one cost of planning.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Point {
    pub cost: u32,
    pub gamma: u32,
    pub winner: Option<String>,
    pub regret: f64,
}

/// Runs the sweep, on all cores unless `options.threads` is set, and writes `tileworld.csv` and
/// `tileworld.svg` in `folder`.
pub fn tileworld(sweep: &Sweep, folder: &Path, options: &Options) -> Report {
    let mut report = Report::default();
    let outcome = crate::Report::of(options, |outcome| {
        let settings = settings(sweep)?;
        files::make_folder(folder).map_err(Halt::error)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if options.threads == 0 { cores } else { options.threads };
        let results = settings.run(threads, &options.budget())?;
        report.summarise(&results);
        for (name, text) in [("tileworld.csv", results.csv()), ("tileworld.svg", results.svg())] {
            files::write(&folder.join(name), &text).map_err(Halt::error)?;
            report.files.push(folder.join(name).display().to_string());
        }
        outcome.message = format!("Wrote {}.", polya_base::join_and(&report.files));
        Ok(())
    });
    Report { status: outcome.status, message: outcome.message, limit: outcome.limit, ..report }
}

fn settings(sweep: &Sweep) -> Result<Settings, Halt> {
    let sorted =
        |values: &[u32]| Vec::from_iter(std::collections::BTreeSet::from_iter(values.to_vec()));
    let (gammas, costs) = (sorted(&sweep.gammas), sorted(&sweep.costs));
    let fault = if gammas.first().is_none_or(|&least| least == 0) {
        "Give rates of change of at least 1."
    } else if costs.last().is_none_or(|&most| most > 1000) {
        "Give costs of planning from 0 to 1000."
    } else if !(2..=100_000).contains(&sweep.runs) {
        "Give from 2 to 100000 runs: one has no confidence interval."
    } else if !(1..=1_000_000).contains(&sweep.holes) {
        "Give from 1 to 1000000 holes."
    } else {
        let seeds = sweep.seed.into()..u64::from(sweep.seed) + u64::from(sweep.runs);
        return Ok(Settings { gammas, costs, seeds, holes: sweep.holes, alert: sweep.alert });
    };
    Err(Halt::error(fault))
}

impl Report {
    fn summarise(&mut self, results: &Results) {
        let all: Vec<_> = results.sweep.points().collect();
        for strategy in Settings::STRATEGIES {
            let lead = results.lead(&all, Reconsider::Adaptive, strategy);
            self.strategies.push(Strategy {
                name: strategy.to_string(),
                effectiveness: results.effectiveness(&all, strategy).mean,
                behind_adaptive: lead.mean,
                margin: lead.margin,
            });
        }
        for point in all {
            let lead = results.lead(&[point], Reconsider::Bold, Reconsider::Cautious);
            let winner = if lead.mean > 0.0 { Reconsider::Bold } else { Reconsider::Cautious };
            self.points.push(Point {
                cost: results.sweep.costs[point.0],
                gamma: results.sweep.gammas[point.1],
                winner: lead.is_significant().then(|| winner.to_string()),
                regret: results.regret(point, Reconsider::Adaptive).mean,
            });
        }
    }

    fn map(&self, f: &mut fmt::Formatter<'_>, cell: impl Fn(&Point) -> String) -> fmt::Result {
        for (at, row) in self.points.chunk_by(|a, b| a.cost == b.cost).enumerate() {
            if at == 0 {
                let gammas: String =
                    row.iter().map(|point| format!("{:>6}", point.gamma)).collect();
                writeln!(f, "{:10}{gammas}", "γ")?;
            }
            let cells: String = row.iter().map(|point| format!("{:>6}", cell(point))).collect();
            writeln!(f, "cost {:<5}{cells}", row[0].cost)?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.points.is_empty() {
            writeln!(f, "Strategy   Earned   Points behind adaptive, with the 95% margin")?;
            for Strategy { name, effectiveness, behind_adaptive, margin } in &self.strategies {
                let [share, behind, margin] =
                    [effectiveness, behind_adaptive, margin].map(|x| 100.0 * x);
                writeln!(f, "{name:10} {share:5.1}%  {behind:6.2} ± {margin:.2}")?;
            }
            writeln!(f, "\nBold (B) against cautious (C); a dot where neither clearly wins")?;
            self.map(f, |point| {
                point.winner.as_ref().map_or(".".into(), |w| w[..1].to_uppercase())
            })?;
            writeln!(f, "\nAdaptive's regret, in points, against the best fixed strategy")?;
            self.map(f, |point| format!("{:.1}", 100.0 * point.regret))?;
            writeln!(f)?;
        }
        f.write_str(&self.message)
    }
}
