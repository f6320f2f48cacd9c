//! `polya eaters`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use polya::eaters::{Games, play, rules};
use polya::{Input, Status};

use crate::output::{Raw, conclude, exit_code, refuse, stdout};
use crate::soar::{Common, terminal};

#[derive(Args)]
pub struct Eaters {
    /// A built-in eater (random, move, value or rl), or a file of your own
    #[arg(value_name = "EATER")]
    eater: OsString,
    /// How many games to play; the eater keeps what it learns
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = 1..=1_000_000_000, conflicts_with = "shell")]
    episodes: i64,
    /// How many turns and steps end a game
    #[arg(long, value_name = "N", default_value_t = Games::default().actions)]
    actions: u64,
    /// Play on this map, not on random ones: rows of # . r p g b, and one E
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Draw the games, with this many milliseconds for each action
    #[arg(long, value_name = "MS", num_args = 0..=1, require_equals = true, default_missing_value = "60", conflicts_with_all = ["shell", "json"])]
    watch: Option<u64>,
    /// Only print the built-in eater's rules, to start your own from
    #[arg(long, conflicts_with_all = ["shell", "json"])]
    rules: bool,
    #[command(flatten)]
    common: Common,
}

impl Eaters {
    pub fn run(self, json: bool) -> ExitCode {
        let name = self.eater.to_string_lossy();
        let eater = match rules(&name) {
            Some(text) if self.rules => return exit_code(write!(stdout(), "{text}"), Status::Ok),
            Some(text) => Input::reader(text.as_bytes(), &name),
            None if !self.rules && Path::new(&self.eater).exists() => Input::file(&self.eater),
            None => {
                let nor = if self.rules { "" } else { ", nor a file" };
                return refuse(&format!("`{name}` is not random, move, value or rl{nor}."), json);
            }
        };
        let (mut options, mut games) = (self.common.options(), Games::default());
        (games.episodes, games.actions) = (self.episodes.unsigned_abs(), self.actions);
        (games.map, games.run) = (self.map, self.common.run(json));
        if self.common.shell {
            return match games.shell(&options) {
                Ok(shell) => terminal::converse(shell, Some(eater), &games.run.before, &options),
                Err(why) => refuse(&why, json),
            };
        }
        crate::signals::cancel_on_interrupt(&options);
        crate::warden::watch(&mut options, json);
        let mut draw = |picture: &str| {
            if show(picture).is_err() {
                options.cancel.store(true, std::sync::atomic::Ordering::Relaxed);
            }
            if !options.cancel.load(std::sync::atomic::Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(self.watch.unwrap_or(0)));
            }
        };
        let watch = self.watch.map(|_| &mut draw as &mut dyn FnMut(&str));
        let report = play(&eater, &games, &options, (!json).then_some(&mut stdout()), watch);
        conclude(&report, json, |out| {
            let curve = if report.scores.len() > 1 { curve(&report.scores) } else { String::new() };
            writeln!(out, "{curve}{}", report.message)
        })
    }
}

/// At a terminal each picture replaces the last, and has colours unless `NO_COLOR` is set.
fn show(picture: &str) -> io::Result<()> {
    let mut out = Raw;
    if !io::stdout().is_terminal() {
        return writeln!(out, "{picture}\n");
    }
    let (grid, status) = picture.rsplit_once('\n').unwrap_or_default();
    let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let paint = |letter: char| {
        let style = match letter {
            'r' => "31",
            'p' => "35",
            'g' => "32",
            'b' => "1;34",
            '#' | '.' => "2",
            '^' | '>' | 'v' | '<' => "1;30;43",
            _ => "",
        };
        if plain || style.is_empty() {
            letter.into()
        } else {
            format!("\x1b[{style}m{letter}\x1b[0m")
        }
    };
    let frame = format!("{}\n{status}\n", grid.chars().map(paint).collect::<String>());
    write!(out, "\x1b[H{}\x1b[J", frame.replace('\n', "\x1b[K\n")).and_then(|()| out.flush())
}

/// The learning curve: a bar for the mean of each of up to 20 stretches of games.
fn curve(scores: &[i64]) -> String {
    let stretch = scores.len().div_ceil(20);
    let mean = |games: &[i64]| games.iter().sum::<i64>() as f64 / games.len() as f64;
    let top = scores.chunks(stretch).map(mean).fold(1.0, f64::max);
    let rows = scores.chunks(stretch).enumerate().map(|(index, games)| {
        let (first, last) = (index * stretch + 1, index * stretch + games.len());
        let label = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let bar = "#".repeat((50.0 * mean(games) / top).round() as usize);
        format!("{label:>11} {:>6.0} {bar}\n", mean(games))
    });
    format!("{:>11} {:>6}\n{}", "Games", "Score", rows.collect::<String>())
}
