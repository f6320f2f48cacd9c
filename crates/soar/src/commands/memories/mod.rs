//! The commands of the long-term memories and of activation, and what they share.

/// A [`Setting`] that is one field of the agent: a switch, a number that `read` gives, or a choice.
macro_rules! setting {
    ($name:literal, $($field:ident).+) => {
        setting!($name, $($field).+, ["on" => true, "off" => false])
    };
    ($name:literal, $($field:ident).+, [$($word:literal => $value:expr),+]) => {
        $crate::commands::memories::Setting {
            name: $name,
            get: |agent| {
                let choice = [$(($word, $value)),+].into_iter().find(|it| it.1 == agent.$($field).+);
                choice.map_or("off", |it| it.0).into()
            },
            set: |session, arguments| {
                session.agent.$($field).+ = arguments.choice("a value", &[$(($word, $value)),+])?;
                Ok(())
            },
        }
    };
    ($name:literal, $($field:ident).+, $read:expr) => {
        $crate::commands::memories::Setting {
            name: $name,
            get: |agent| agent.$($field).+.to_string(),
            set: |session, arguments| {
                session.agent.$($field).+ = $read(arguments)?;
                Ok(())
            },
        }
    };
}

#[macro_use]
mod files;
mod activation;
mod episodic;
mod objects;
mod semantic;

use std::collections::BTreeSet;

use polya_base::Budget;

use super::arguments::Arguments;
use super::{Done, Handler, Session};
use crate::agent::Agent;
use crate::syntax::Fault;

#[derive(Clone, Copy)]
struct Setting {
    name: &'static str,
    get: fn(&Agent) -> String,
    set: Handler,
}

/// One that tunes Soar's way of working, and cannot change what an agent does.
const fn idle(name: &'static str) -> Setting {
    Setting {
        name,
        get: |_| "unused".into(),
        set: |_, arguments| arguments.word("a value").map(drop),
    }
}

fn named(settings: &[Setting], arguments: &mut Arguments) -> Result<Setting, Fault> {
    let named: Vec<_> = settings.iter().map(|setting| (setting.name, *setting)).collect();
    arguments.choice("a setting", &named)
}

fn whole(arguments: &mut Arguments) -> Result<u64, Fault> {
    let number: i64 = arguments.number("this setting")?;
    number.try_into().map_err(|_| arguments.fault("this cannot be below 0"))
}

fn finite(arguments: &mut Arguments) -> Result<f64, Fault> {
    let number: f64 = arguments.positive()?;
    if number.is_finite() { Ok(number) } else { Err(arguments.fault("this must be finite")) }
}

fn end(arguments: &mut Arguments) -> Done {
    arguments.word("").map_or(Ok(()), |_| Err(arguments.fault("this is one word too many")))
}

fn no_option(arguments: &mut Arguments) -> Fault {
    _ = arguments.word("");
    arguments.fault("expected an option, such as --set")
}

/// A name to ask for it by, a label, and a value.
type Statistic = (&'static str, &'static str, String);

impl Agent {
    /// The commands that give a new agent these settings, but for the files.
    pub(crate) fn memory_settings(&self) -> String {
        let (usual, mut commands) = (Agent::new(Budget::default()), String::new());
        let own = [("smem", &semantic::OWN[..]), ("epmem", &episodic::OWN)];
        let own = own.into_iter().flat_map(|(module, all)| all.iter().map(move |it| (module, it)));
        // Activation is turned on last.
        let activation = activation::SETTINGS.iter().rev().map(|it| ("wm activation", it));
        for (module, Setting { name, get, .. }) in own.chain(activation) {
            let (now, usual) = (get(self), get(&usual));
            let [now, usual] =
                [&now, &usual].map(|it| BTreeSet::from_iter(it.split_terminator(", ")));
            // Setting a member of a set again removes it.
            let is_set = ["exclusions", "base-incremental-threshes"].contains(name);
            for value in now.difference(&usual).chain(usual.difference(&now).filter(|_| is_set)) {
                commands += &format!("{module} --set {name} {{{value}}}\n");
            }
        }
        commands
    }
}

impl Session<'_> {
    fn show_settings(&mut self, settings: &[Setting]) -> Done {
        settings.iter().try_for_each(|Setting { name, get, .. }| {
            self.say(format!("{:32}{}", format!("{name}:"), get(self.agent)).trim_end())
        })
    }

    fn show_setting(&mut self, settings: &[Setting], arguments: &mut Arguments) -> Done {
        let Setting { name, get, .. } = named(settings, arguments)?;
        self.say(format!("{name} is {}", get(self.agent)))
    }

    fn show_statistics(&mut self, statistics: &[Statistic], arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            return statistics.iter().try_for_each(|(_, label, value)| {
                self.say(format_args!("{:32}{value}", format!("{label}:")))
            });
        }
        let named: Vec<_> = statistics.iter().map(|(name, _, value)| (*name, value)).collect();
        self.say(arguments.choice("a statistic", &named)?)
    }

    fn show_timers(&mut self, arguments: &mut Arguments) -> Done {
        arguments.rest();
        self.say("polya keeps no timers for this module.")
    }
}
