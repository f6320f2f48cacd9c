//! `stats` and `chunk stats`: counts since the last `soar init`.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::observe::Costs;
use crate::rule::Kind;

const OPTIONS: &str = "d decision, l learning, m memory, M max, r rete, s system, a agent, \
    R reset, t track, T stop-track, c cycle, C cycle-csv";

impl Session<'_> {
    pub(super) fn stats(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            return self.totals();
        }
        while let Some(option) = arguments.flag(OPTIONS)? {
            let observer = &mut self.agent.observer;
            match option {
                // Agents read this number, through `cmd`.
                'd' => self.reply += &self.agent.cycle.decisions.to_string(),
                'l' => self.learning_stats()?,
                'm' => self.table(&[
                    ("Elements", self.agent.memory.wmes.len() as u64),
                    ("Preferences", self.agent.memory.prefs.len() as u64),
                    ("Instantiations", self.agent.memory.insts.len() as u64),
                    ("Symbols", self.agent.symbols.len() as u64),
                    ("Rules", self.agent.rules.len() as u64),
                ])?,
                'r' => {
                    self.table(&[("Partial matches made, and lookups", self.agent.rete.effort())])?
                }
                's' | 'a' => self.totals()?,
                'R' => observer.seen.costs.clear(),
                't' | 'T' => observer.wanted.tracks = option == 't',
                _ if observer.seen.costs.is_empty() => {
                    return Err(
                        arguments.fault("no cycle has been tracked: `stats --track`, then run")
                    );
                }
                'M' => self.maximums()?,
                _ => self.cycles(option == 'C')?,
            }
        }
        Ok(())
    }

    fn table(&mut self, rows: &[(&str, u64)]) -> Done {
        rows.iter().try_for_each(|(name, count)| self.say(format_args!("{name:<52}{count:>10}")))
    }

    fn totals(&mut self) -> Done {
        let (stats, default) = (self.agent.stats(), self.agent.rules.count(Kind::Default) as u64);
        let (added, removed) = (stats.wme_additions, stats.wme_removals);
        let ratio = |a: u64, b: u64| a as f64 / b.max(1) as f64;
        let lines = [
            format!(
                "{} productions ({default} default, {} user, {} chunks)",
                stats.rules,
                stats.rules - default - stats.chunks,
                stats.chunks
            ),
            format!("   + {} justifications", self.justifications().len()),
            format!("{} decisions", stats.decisions),
            format!(
                "{} elaboration cycles ({:.3} ec's per dc)",
                stats.elaboration_cycles,
                ratio(stats.elaboration_cycles, stats.decisions)
            ),
            format!(
                "{} production firings ({:.3} pf's per ec)",
                stats.firings,
                ratio(stats.firings, stats.elaboration_cycles)
            ),
            format!("{} wme changes ({added} additions, {removed} removals)", added + removed),
            format!("WM size: {} current", added - removed),
        ];
        self.say(lines.join("\n"))
    }

    pub(super) fn justifications(&self) -> Vec<crate::memory::InstId> {
        let insts = self.agent.memory.insts.places();
        insts.filter(|(_, inst)| inst.holds && inst.watch.is_some()).map(|(id, _)| id).collect()
    }

    pub(super) fn learning_stats(&mut self) -> Done {
        let tally = self.agent.observer.seen.tally;
        self.table(&[
            ("Rules learned", tally.chunks),
            ("Justifications made", tally.justifications),
            ("  whose reasoning tested ^quiescence t", tally.quiescence),
            ("  whose reasoning tested a local absence", tally.local_negation),
            ("  because no valid rule could be made", tally.invalid),
            ("Results whose chunk would duplicate a rule", tally.duplicates),
            ("Results that rested on nothing in a higher state", tally.ungrounded),
        ])
    }

    fn maximums(&mut self) -> Done {
        let costs = &self.agent.observer.seen.costs;
        let row = |name: &str, measure: fn(&Costs) -> u64| {
            let most = costs.iter().rev().copied().max_by_key(measure).unwrap_or_default();
            format!("{name:<14}{:>10}{:>10}", measure(&most), most.decision)
        };
        let rows = [row("WM changes", |c| c.changes), row("Firing count", |c| c.firings)];
        self.say(format_args!("{:<14}{:>10}{:>10}\n{}", "Stat", "Most", "Cycle", rows.join("\n")))
    }

    fn cycles(&mut self, as_csv: bool) -> Done {
        let row = |cells: [String; 3]| match as_csv {
            true => cells.join(",") + "\n",
            false => cells.map(|cell| format!("{cell:>12}")).concat() + "\n",
        };
        self.reply += &row(["dc", "wm_changes", "firings"].map(String::from));
        for costs in &self.agent.observer.seen.costs {
            self.reply +=
                &row([costs.decision, costs.changes, costs.firings].map(|n| n.to_string()));
        }
        Ok(())
    }
}
