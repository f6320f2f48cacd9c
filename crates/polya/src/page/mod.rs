//! `--report`: a result as one web page, with no script and nothing to fetch.

mod html;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::display::sentence;
use crate::report::Halt;
use crate::{Diagnostic, Input, Options, Report, Status, Step, act, assess, files};
use html::Html;

/// A longer input is left out of the page.
const MOST_SOURCE: usize = 200_000;

/// Where a page is to go, and the input that it will show.
pub struct Page {
    path: PathBuf,
    title: String,
    /// Each file's name and text.
    sources: Vec<(String, String)>,
    settings: Vec<String>,
}

fn steps(html: &mut Html, all: &[Step], unit: Option<&str>, within: &str) {
    for (at, step) in all.iter().enumerate() {
        let number = format!("{within}{}.", at + 1);
        let changes =
            step.changes.iter().map(|it| format!("{}: {} → {}", it.variable, it.from, it.to));
        let cost = format!("{} {}", (step.cost * 1e6).round() / 1e6, unit.unwrap_or(""));
        html.row("td", [&number, &sentence(step), &cost, &Vec::from_iter(changes).join("\n")]);
        steps(
            html,
            step.steps.as_deref().unwrap_or_default(),
            step.steps_cost_unit.as_deref(),
            &number,
        );
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl Page {
    /// Call it before the work, so that a path that will not do is refused first.
    pub fn new(path: &Path, input: &Input, options: &Options) -> Result<Page, String> {
        if let Err(Halt::With(_, message)) = input.refuse_to_replace(path, options) {
            return Err(message);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
            return Err(format!(
                "Cannot write {}: name a file in a folder that exists.",
                path.display()
            ));
        }
        // The page is for sending on, so it does not say where on this machine the files are.
        let name = |input: &Input| {
            Path::new(input.name()).file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        // A pipe can be read only once.
        let inputs = [Some(input), input.second()]
            .into_iter()
            .flatten()
            .filter(|it| it.path().is_none_or(Path::is_file));
        let sources = inputs.filter_map(|it| Some((name(it), it.read(options).ok()?)));
        let problem = options.problem.iter().map(|problem| format!("--problem {problem}"));
        let data = options
            .data
            .iter()
            .filter_map(|data| data.file_name())
            .map(|data| format!("--data {}", data.display()));
        Ok(Page {
            path: path.into(),
            title: name(input),
            sources: sources.filter(|source| source.1.len() <= MOST_SOURCE).collect(),
            settings: problem
                .chain(data)
                .chain(options.set.iter().map(|set| format!("--set {set}")))
                .collect(),
        })
    }

    /// Writes what [`solve`](crate::solve) found.
    pub fn write_solution(&self, report: &Report) -> Result<(), String> {
        let mut html = self.open("Plan", report.status, &report.message, &report.doubts);
        html.list("Understood", &report.understood);
        html.list("Start from", &report.start);
        if let Some(all) = report.steps.as_ref().filter(|all| !all.is_empty()) {
            html.table("Steps", |html| {
                html.row("th", ["", "Step", "Cost", "Changes"]);
                steps(html, all, report.cost_unit.as_deref(), "");
            });
        }
        html.list("Not a plan, but only because of what is named above", &report.scenario);
        html.list("Evidence", &report.evidence);
        report.space.iter().for_each(|space| html.folded("The space that polya wrote", space));
        self.close(html, report.status, &report.diagnostics)
    }

    /// Writes what came of [`act`](crate::act()).
    pub fn write_run(&self, report: &act::Report) -> Result<(), String> {
        let mut html = self.open("Run", report.status, &report.to_string(), &report.warnings);
        if !report.trace.is_empty() {
            html.table("Trace", |html| {
                html.row("th", ["Tick", "", "Subject", ""]);
                report.trace.iter().for_each(|it| {
                    html.row("td", [&it.time.to_string(), it.kind, &it.subject, &it.text])
                });
            });
        } else {
            html.list("Actions", &report.actions);
        }
        html.table("The last state", |html| {
            report.state.iter().for_each(|(name, value)| html.row("td", [name, &plain(value)]))
        });
        self.close(html, report.status, &report.diagnostics)
    }

    /// Writes what [`assess`](crate::assess()) decided.
    pub fn write_assessment(&self, report: &assess::Report) -> Result<(), String> {
        let mut html = self.open("Assessment", report.status, &report.message, &report.doubts);
        let diagnosis =
            report.diagnosis.iter().map(|(agent, words)| format!("{agent}: {}", plain(words)));
        html.list("Diagnosis", &Vec::from_iter(diagnosis));
        for formula in &report.formulas {
            html.list(&formula.heading(), &[formula.lines().join("\n")]);
        }
        for table in report.tables.iter().filter(|table| !table.rows.is_empty()) {
            html.table(table.title, |html| {
                for row in &table.rows {
                    html.row(if row[0].is_empty() { "th" } else { "td" }, row);
                }
            });
        }
        report.evidence.iter().for_each(|it| html.folded(&it.heading, &it.words.join("\n")));
        self.close(html, report.status, &report.diagnostics)
    }

    /// An answer with doubts is never shown in green.
    fn open(&self, kind: &str, status: Status, message: &str, doubts: &[String]) -> Html {
        let tone = match status {
            Status::Solved | Status::Ok if doubts.is_empty() => "good",
            Status::Unsolvable | Status::Failed | Status::Error => "bad",
            _ => "warn",
        };
        let mut html = Html::new(&format!("{kind}: {}", self.title));
        html.notice(tone, message);
        html.list("Doubts", doubts);
        html.list("Settings", &self.settings);
        html
    }

    /// Bad input replaces no earlier page.
    fn close(
        &self,
        mut html: Html,
        status: Status,
        diagnostics: &[Diagnostic],
    ) -> Result<(), String> {
        if status == Status::Error {
            return Ok(());
        }
        html.list(
            "Warnings",
            &Vec::from_iter(
                diagnostics.iter().map(|it| format!("Line {}: {}", it.line, it.message)),
            ),
        );
        self.sources.iter().for_each(|(name, text)| html.folded(name, text));
        files::write(&self.path, &html.finish())
    }
}
