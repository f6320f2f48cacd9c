//! `smem`.

use super::super::arguments::Arguments;
use super::super::setup::set;
use super::super::{Done, Session};
use super::files::Place;
use super::{Setting, end, finite, idle, named, no_option, whole};
use crate::long_term::storage::Stored;
use crate::semantic::Store;
use crate::semantic::activation::{Mode, Refresh};

const PLACE: Place<Store> =
    |agent| (&mut agent.semantic.backing, &mut agent.semantic.store, &mut agent.symbols);

const OPTIONS: &str = "a add, b backup, c clear, d disable, d off, e enable, e on, g get, h history, \
    i init, P precalculate, q query, r remove, s set, S stats, t timers, x export, C commit";

pub const OWN: [Setting; 20] = [
    setting!("learning", semantic.on),
    Setting {
        name: "initial-variable-id",
        get: |agent| agent.semantic.store.settings.first_number.to_string(),
        set: |session, arguments| {
            let store = &mut session.agent.semantic.store;
            store.next = arguments.positive::<i64>()? as u64;
            set(&mut store.settings.first_number, store.next)
        },
    },
    setting!("activation-mode", semantic.store.settings.mode,
        ["recency" => Mode::Recency, "frequency" => Mode::Frequency, "base-level" => Mode::BaseLevel]),
    setting!("activate-on-query", semantic.store.settings.on_query),
    setting!("activate-on-add", semantic.store.settings.on_add),
    setting!("base-decay", semantic.store.settings.decay, finite),
    setting!("base-update-policy", semantic.store.settings.refresh,
        ["stable" => Refresh::Never, "naive" => Refresh::AtEachQuery, "incremental" => Refresh::AtAges]),
    Setting {
        name: "base-incremental-threshes",
        get: |agent| {
            let ages = agent.semantic.store.settings.ages.iter().map(u64::to_string);
            ages.collect::<Vec<_>>().join(", ")
        },
        set: |session, arguments| {
            let (ages, age) =
                (&mut session.agent.semantic.store.settings.ages, arguments.positive()?);
            if !ages.remove(&age) {
                ages.insert(age);
            }
            Ok(())
        },
    },
    setting!("base-unused-age-offset", semantic.store.settings.unused_age, whole),
    setting!("base-inhibition", semantic.store.settings.inhibition),
    setting!("spreading", semantic.spreading.on),
    setting!("spreading-baseline", semantic.spreading.settings.baseline, finite),
    setting!("spreading-continue-probability", semantic.spreading.settings.continuation, finite),
    setting!("spreading-limit", semantic.spreading.settings.limit, path_count),
    setting!("spreading-depth-limit", semantic.spreading.settings.depth, path_count),
    setting!("spreading-loop-avoidance", semantic.spreading.settings.avoids_loops),
    setting!("spreading-wma-source", semantic.spreading.settings.weighs_sources),
    setting!("spreading-edge-updating", semantic.spreading.settings.learns),
    setting!(
        "spreading-edge-update-factor",
        semantic.spreading.settings.learning_factor,
        Arguments::fraction
    ),
    idle("thresh"),
];

const FILES: [Setting; 8] = file_settings!(semantic, PLACE);

fn path_count(arguments: &mut Arguments) -> Result<usize, crate::syntax::Fault> {
    let (count, most) = (arguments.positive()?, crate::limits::SPREADING_LINKS);
    if count > most {
        Err(arguments.fault(format!("this can be {most} at most")))
    } else {
        Ok(count)
    }
}

impl Session<'_> {
    pub(in super::super) fn semantic(&mut self, arguments: &mut Arguments) -> Done {
        let settings = || [&OWN[..], &FILES].concat();
        let option = arguments.flag(OPTIONS)?;
        let semantic = &mut self.agent.semantic;
        if option.is_some_and(|letter| "abchqrx".contains(letter)) {
            semantic.backing.attach(&mut semantic.store);
        }
        match option {
            None if arguments.accept(&["?"]) || arguments.is_empty() => {
                self.show_settings(&settings())?
            }
            Some(letter @ ('e' | 'd')) => semantic.on = letter == 'e',
            Some('s') => self.change_semantic(named(&settings(), arguments)?, arguments)?,
            Some('g') => self.show_setting(&settings(), arguments)?,
            Some('a') => self.add_objects(arguments)?,
            Some('r') => self.remove_facts(arguments)?,
            Some('q') => self.query_objects(arguments)?,
            Some('h') => self.show_history(arguments)?,
            Some('x') => self.export_objects(arguments)?,
            Some('b') => self.back_up(PLACE, arguments)?,
            Some('c') => end(arguments).map(|()| semantic.store.clear())?,
            Some('i') => self.reconnect(PLACE, arguments)?,
            Some('S') => self.semantic_statistics(arguments)?,
            Some('t') => self.show_timers(arguments)?,
            Some('C') => semantic
                .backing
                .commit(&mut semantic.store, &self.agent.symbols)
                .map_err(|why| arguments.fault(why))?,
            // Spreading is worked out when it is needed.
            Some(_) => {}
            None => return Err(no_option(arguments)),
        }
        self.commit(PLACE, arguments)?;
        end(arguments)
    }

    fn change_semantic(&mut self, setting: Setting, arguments: &mut Arguments) -> Done {
        let old = (self.agent.semantic.spreading.on, self.agent.semantic.store.settings.mode);
        (setting.set)(self, arguments)?;
        let semantic = &mut self.agent.semantic;
        if semantic.spreading.on && semantic.store.settings.mode != Mode::BaseLevel {
            (semantic.spreading.on, semantic.store.settings.mode) = old;
            return Err(arguments.fault("spreading needs `smem --set activation-mode base-level`"));
        }
        Ok(())
    }

    fn semantic_statistics(&mut self, arguments: &mut Arguments) -> Done {
        let (stats, store) = (&self.agent.semantic.stats, &self.agent.semantic.store);
        let statistics = [
            ("mem-usage", "Memory Usage", store.bytes().to_string()),
            ("retrieves", "Retrieves", stats.retrieves.to_string()),
            ("queries", "Queries", stats.queries.to_string()),
            ("stores", "Stores", stats.stores.to_string()),
            ("act_updates", "Activation Updates", store.ratings.to_string()),
            ("nodes", "Nodes", store.objects.len().to_string()),
            ("edges", "Edges", store.facts.to_string()),
        ];
        self.show_statistics(&statistics, arguments)
    }
}
