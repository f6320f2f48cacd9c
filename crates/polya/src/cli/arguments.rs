//! The command line's grammar.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, Args, Parser, Subcommand};
use polya::spelling::{analysis, format};
pub use polya::spelling::{seconds, size};
use polya::{Analysis, Format, Input, Language, Options};

use crate::folders;

/// English in, checked plan out.
#[derive(Parser)]
#[command(
    name = "polya",
    version,
    after_help = "Exit codes: 0 solved or ok, 1 unsolvable or failed, 2 error, 3 limit, 4 declined."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub mode: Mode,
    /// Print one JSON object, for errors too
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Mode {
    #[command(flatten)]
    Once(Box<Command>),
    /// Run a Soar agent, or open the Soar shell
    Soar(Box<crate::soar::Soar>),
    /// Have a Soar agent play Eaters, the world of the Soar tutorial
    Eaters(Box<crate::eaters::Eaters>),
    /// Carry a space out, as an agent in its simulated world or against a real system
    Act(Box<crate::act::Act>),
    /// Talk to an agent in English: instruct it, question it, and ask why
    Talk(Box<crate::talk::Talk>),
    /// Decide agents' properties and say what to change, or check temporal formulas
    Assess(Box<crate::assess::Assess>),
    /// Run many jobs on all cores, each under its own limits; run it again to resume
    Batch(crate::batch::Batch),
    /// Lay .space files out in the usual way, keeping their comments and meaning
    Fmt(crate::fmt::Fmt),
    /// Print a script that completes polya's commands and flags in your shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
    /// Compare reconsideration strategies in Tileworld, and plot them
    Tileworld(crate::tileworld::Tileworld),
    /// Serve check, solve, validate, compare and assess to your assistant, over the Model Context Protocol
    #[cfg(feature = "mcp")]
    Mcp(crate::mcp::Server),
    /// Open the workbench, to read, edit, solve and play problems in your browser
    #[cfg(feature = "serve")]
    Serve(crate::serve::Workbench),
}

#[derive(Subcommand)]
pub enum Command {
    /// Find a cheapest plan, or prove that there is none
    Solve {
        #[command(flatten)]
        common: Common,
        /// Take the first plan found
        #[arg(long)]
        any: bool,
        /// breadth-first, uniform-cost, depth-first, iterative-deepening, a-star, greedy, hill-climbing,
        /// h-max, lm-cut, pattern-databases, lazy-greedy, enforced-hill-climbing, goal-stack, means-ends,
        /// soar, soar-depth-first, soar-hill-climbing or soar-means-ends
        #[arg(long, value_name = "NAME")]
        method: Option<String>,
        /// Show the search's reasoning on standard error
        #[arg(long)]
        trace: bool,
        /// With --method soar: learn chunks while searching
        #[arg(long)]
        learn: bool,
        /// With --method soar: learn, and keep the chunks in this file between runs
        #[arg(long, value_name = "FILE")]
        knowledge: Option<PathBuf>,
        /// Write the plan in the planning competitions' format, and each better one as it is found
        #[arg(long, value_name = "FILE")]
        plan_file: Option<PathBuf>,
        /// Also write the result as one web page
        #[arg(long, value_name = "FILE.html")]
        report: Option<PathBuf>,
        #[command(flatten)]
        instance: Instance,
        #[command(flatten)]
        analyst: Analyst,
    },
    /// Turn English into a checked .space file
    #[command(mut_args(without_second))]
    Formulate {
        #[command(flatten)]
        common: Common,
        /// Write the space here, not to standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Add the space to your library, for `solve --using`
        #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, default_missing_value = "")]
        save: Option<String>,
        #[command(flatten)]
        analyst: Analyst,
    },
    /// Check a .space file, run its tests, and look for errors in every reachable state
    Check {
        #[command(flatten)]
        common: Common,
        /// Compare with this space, and show the shortest scenario that tells them apart
        #[arg(long, value_name = "FILE")]
        against: Option<PathBuf>,
        #[command(flatten)]
        instance: Instance,
    },
    /// Replay a plan, and name the first step that fails
    Validate {
        #[command(flatten)]
        common: Common,
        /// One step a line, or what `solve --json` printed; `-` for standard input
        #[arg(long, value_name = "FILE")]
        plan: PathBuf,
        #[command(flatten)]
        instance: Instance,
        #[command(flatten)]
        analyst: Analyst,
    },
    /// Write a problem in another language
    Export {
        #[command(flatten)]
        common: Common,
        /// pddl, soar or space
        #[arg(long, value_name = "LANGUAGE", value_parser = language)]
        to: Language,
        /// For soar: soar, soar-depth-first, soar-hill-climbing or soar-means-ends
        #[arg(long, value_name = "NAME")]
        method: Option<String>,
        /// For soar: turn chunking on
        #[arg(long)]
        learn: bool,
        /// The folder to write in
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        #[command(flatten)]
        instance: Instance,
        #[command(flatten)]
        analyst: Analyst,
    },
    /// Score a model and an analysis on English problems with known answers
    #[command(mut_args(as_problem_set))]
    Eval {
        #[command(flatten)]
        common: Common,
        /// Keep each problem's result here, and skip those that it already has
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        analyst: Analyst,
    },
}

#[derive(Args)]
pub struct Common {
    /// A file, `-` for standard input, or the problem itself in quotes
    pub input: OsString,
    /// For PDDL: the problem's file, if the first is the domain's
    #[arg(value_name = "PROBLEM.pddl")]
    pub second: Option<OsString>,
    /// `english`, `space` or `pddl`, if the input's name and first words should not decide
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// `none` for no limit [default: 60, or 10 if a state variable has no range; a model's time is extra]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
    /// The most threads to search with; with more than one, runs may differ [default: 1]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    threads: Option<std::num::NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Problem")]
pub struct Instance {
    /// Which of the file's problems
    #[arg(long, value_name = "NAME")]
    pub problem: Option<String>,
    /// Set a type, a given or an initial value, as a problem would
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Take such settings from a JSON object
    #[arg(long, value_name = "FILE.json")]
    pub data: Option<PathBuf>,
}

impl Instance {
    pub fn apply(self, options: &mut Options) {
        (options.problem, options.set, options.data) = (self.problem, self.set, self.data);
    }
}

#[derive(Args)]
#[command(next_help_heading = "English")]
pub struct Analyst {
    /// openai:NAME, anthropic:NAME, ollama:NAME, cmd:PROGRAM, manual:DIR or replay:FILE
    #[arg(long, value_name = "SPEC", env = "POLYA_MODEL", hide_env_values = true)]
    model: Option<String>,
    /// Record what the model is asked, and its replies
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// graph, fixed, embedded, or the baselines one-shot and (for eval) direct [default: graph]
    #[arg(long, alias = "mode", value_name = "NAME", value_parser = analysis)]
    analysis: Option<Analysis>,
    /// Formulate this many times, and ask or report where the readings differ
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    readings: Option<u8>,
    /// Read only the instance, for this space of the library or this file
    #[arg(long, value_name = "SPACE")]
    using: Option<String>,
    /// The most calls to the model for one problem [default: 40]
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// The most tokens for one problem [default: 500000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
}

/// Only commands that read PDDL take a second file.
fn without_second(argument: Arg) -> Arg {
    if argument.get_id() == "second" { argument.hide(true) } else { argument }
}

fn as_problem_set(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "input" => argument.help("One JSON object a line, with `id`, `kind`, `text` and `expect`"),
        "format" => argument.hide(true),
        _ => without_second(argument),
    }
}

impl Command {
    pub fn common(&self) -> &Common {
        let (Command::Solve { common, .. }
        | Command::Formulate { common, .. }
        | Command::Check { common, .. }
        | Command::Validate { common, .. }
        | Command::Export { common, .. }
        | Command::Eval { common, .. }) = self;
        common
    }

    pub fn options(&self) -> Options {
        let (common, mut options) = (self.common(), Options::default());
        (options.format, options.time_limit, options.memory_limit) =
            (common.format, common.time_limit, common.memory_limit);
        options.threads = common.threads.map_or(1, usize::from);
        options.library =
            common.library.as_ref().filter(|folder| !folder.is_empty()).map(PathBuf::from);
        if let Command::Solve { instance, .. }
        | Command::Check { instance, .. }
        | Command::Export { instance, .. }
        | Command::Validate { instance, .. } = self
        {
            (options.problem, options.set, options.data) =
                (instance.problem.clone(), instance.set.clone(), instance.data.clone());
        }
        if let Command::Solve { analyst, .. }
        | Command::Formulate { analyst, .. }
        | Command::Validate { analyst, .. }
        | Command::Export { analyst, .. }
        | Command::Eval { analyst, .. } = self
        {
            (options.model, options.transcript) =
                (analyst.model.clone(), analyst.transcript.clone());
            (options.analysis, options.using) =
                (analyst.analysis.unwrap_or_default(), analyst.using.clone());
            options.readings = analyst.readings.unwrap_or(1).into();
            (options.max_calls, options.max_tokens) = (analyst.max_calls, analyst.max_tokens);
            options.resume = folders::unfinished();
        }
        match self {
            Command::Solve { any, method, plan_file, learn, knowledge, .. } => {
                (options.learn, options.knowledge) = (*learn, knowledge.clone());
                (options.any, options.method, options.output) =
                    (*any, method.clone(), plan_file.clone())
            }
            Command::Formulate { output, save, .. } => {
                options.output = output.clone().filter(|path| path != Path::new("-"));
                options.save = save.clone();
            }
            Command::Export { method, learn, .. } => {
                (options.method, options.learn) = (method.clone(), *learn)
            }
            Command::Eval { output, .. } => options.output = output.clone(),
            Command::Check { against, .. } => options.against = against.as_ref().map(Input::file),
            _ => {}
        }
        let saves = options.save.is_some();
        let usual = || folders::library().filter(|folder| saves || folder.is_dir());
        options.library = options.library.take().or_else(usual);
        options
    }
}

pub fn file_or_stdin(argument: &OsStr) -> Input {
    if argument == "-" {
        Input::reader(std::io::stdin().lock(), "<stdin>")
    } else {
        Input::file(argument)
    }
}

pub fn problem(argument: &OsStr) -> Input {
    match argument.to_str() {
        Some(text) if is_prose(text) && !Path::new(text).exists() => Input::text(text),
        _ => file_or_stdin(argument),
    }
}

/// Whether an argument could not be a mistyped file name.
fn is_prose(text: &str) -> bool {
    let extension = text.rsplit_once('.').is_some_and(|(_, end)| {
        end.starts_with(char::is_alphabetic)
            && end.len() <= 8
            && end.chars().all(char::is_alphanumeric)
    });
    let rooted = ["/", "./", "../", "~/"].iter().any(|start| text.starts_with(start));
    text.trim().is_empty()
        || text.contains('\n')
        || text.split_whitespace().count() >= 4 && !extension && !rooted
}

fn language(name: &str) -> Result<Language, &'static str> {
    match name {
        "pddl" => Ok(Language::Pddl),
        "space" => Ok(Language::Space),
        "soar" => Ok(Language::Soar),
        _ => Err("write `pddl`, `soar` or `space`"),
    }
}
