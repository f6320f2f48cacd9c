//! `run`, and `debug time`.

use std::time::Instant;

use polya_base::{Limit, count};

use super::arguments::Arguments;
use super::{Done, Session};
use crate::agent::Stats;
use crate::cycle::Length;
use crate::observe::Until;
use crate::stop::{Overrun, Stop};

const OPTIONS: &str = "d decision, p phase, e elaboration, o output, g goal, f forever, s self, \
    u update, n noupdate, i interleave";

impl Session<'_> {
    pub(super) fn run(&mut self, arguments: &mut Arguments) -> Done {
        self.only_between_runs(arguments)?;
        let (mut unit, mut number) = (None, None);
        while !arguments.is_empty() {
            match arguments.flag(OPTIONS)? {
                // These are about the other agents of one of Soar's kernels. Here there are none.
                Some('s' | 'u' | 'n') => {}
                Some('i') => drop(arguments.word("a unit")?),
                Some(option) => unit = Some(option),
                None => number = Some(arguments.number("how far to run")?),
            }
        }
        let (times, level) = (number.unwrap_or(1), self.agent.stack.depth());
        let state = self.agent.symbols.name(self.agent.stack[level].id);
        let (length, until) = match unit {
            None | Some('f') if number.is_none() => (Length::Forever, None),
            Some('p') => (Length::Phases(times), None),
            Some('e') => (Length::Elaborations(times), None),
            Some('o') if times > 0 => {
                (Length::Forever, Some(Until::Outputs { left: times, idle: 0 }))
            }
            Some('g') => (Length::Forever, Some(Until::Gone(level, state))),
            _ => (Length::Decisions(times), None),
        };
        self.agent.warn_of_attributes(self.host);
        let (before, was_halted) =
            (self.agent.stats(), self.agent.cycle.stop == Some(Stop::Halted));
        self.agent.run_until(until);
        let stop = self.agent.run(length, self.host);
        self.agent.run_until(None);
        match stop {
            Stop::Finished => {}
            Stop::Halted if was_halted => {
                return self.say("The agent has halted: `soar init` starts it again.");
            }
            Stop::Overrun(Overrun::Budget(Limit::Interrupted)) if self.converses => {
                self.abandoned = true;
                self.say("Stopped: the run was interrupted.")?;
            }
            Stop::Overrun(_) => return Err(self.overrun(stop, arguments)),
            Stop::HostPanicked => {
                self.abandoned = true;
                return Err(arguments.fault(self.agent.host_failure().unwrap_or_default()));
            }
            Stop::Interrupted => self.say(format_args!("Stopped: {}.", self.interruption()))?,
            stop => self.say(format_args!("Stopped: {stop}."))?,
        }
        if self.converses { self.summarise(before) } else { Ok(()) }
    }

    fn interruption(&self) -> String {
        let pending = self.agent.pending(true).chain(self.agent.pending(false));
        let mut rules = pending.map(|(found, _)| &self.agent.rules[found.rule]);
        match rules.find(|rule| rule.flags.interrupt) {
            Some(rule) => format!("{} is about to fire, and has a breakpoint", rule.name),
            None => "the run was interrupted".into(),
        }
    }

    fn summarise(&mut self, before: Stats) -> Done {
        let now = self.agent.stats();
        let learned = match now.chunks.saturating_sub(before.chunks) {
            0 => String::new(),
            chunks => format!(" {} learned.", count(chunks, "new rule")),
        };
        self.say(format_args!(
            "--> {} made. {} fired.{learned} Next: {} phase.",
            count(now.decisions - before.decisions, "decision"),
            count(now.firings - before.firings, "rule"),
            self.agent.cycle.phase.title().to_lowercase()
        ))
    }

    pub(super) fn debug(&mut self, arguments: &mut Arguments) -> Done {
        match arguments.choice("what to do", &[("time", 't'), ("allocate", 'a'), ("port", 'p')])? {
            't' => {
                let start = Instant::now();
                self.inner_command(arguments)?;
                self.say(format_args!("({:.3} s)", start.elapsed().as_secs_f64()))
            }
            // Memory grows as it is needed.
            'a' => super::setup::IGNORED(self, arguments),
            _ => Err(arguments.fault(super::NO_SML)),
        }
    }
}
