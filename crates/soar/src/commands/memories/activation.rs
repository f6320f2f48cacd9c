//! `wm activation`.

use super::super::arguments::Arguments;
use super::super::{Done, Session};
use super::{Setting, end, finite, idle, named, no_option};
use crate::activation::Forgetting;

pub const SETTINGS: [Setting; 9] = [
    setting!("activation", activation.on),
    setting!("decay-rate", activation.settings.decay.rate, Arguments::fraction),
    setting!("petrov-approx", activation.settings.decay.petrov),
    setting!("decay-thresh", activation.settings.decay.threshold, finite),
    setting!("forgetting", activation.settings.forgetting, ["off" => Forgetting::Off,
        "on" => Forgetting::On, "naive" => Forgetting::Singly, "bsearch" => Forgetting::Search]),
    setting!("forget-wme", activation.settings.only_long_term, ["all" => false, "lti" => true]),
    setting!("fake-forgetting", activation.settings.pretends),
    idle("max-pow-cache"),
    idle("timers"),
];

impl Session<'_> {
    pub(in super::super) fn activation(&mut self, arguments: &mut Arguments) -> Done {
        match arguments.flag("g get, h history, s set, S stats, t timers")? {
            None if arguments.accept(&["?"]) || arguments.is_empty() => {
                self.show_settings(&SETTINGS)?
            }
            Some('s') => self.change_activation(arguments)?,
            Some('g') => self.say((named(&SETTINGS, arguments)?.get)(self.agent))?,
            Some('h') => self.show_references(arguments)?,
            Some('t') => self.show_timers(arguments)?,
            Some(_) => {
                let forgotten = self.agent.activation.forgotten.to_string();
                self.show_statistics(&[("forgotten-wmes", "Forgotten WMEs", forgotten)], arguments)?
            }
            None => return Err(no_option(arguments)),
        }
        end(arguments)
    }

    fn change_activation(&mut self, arguments: &mut Arguments) -> Done {
        let setting = named(&SETTINGS, arguments)?;
        if self.agent.activation.on && !["activation", "timers"].contains(&setting.name) {
            return Err(arguments.fault("this can be set only while activation is off"));
        }
        (setting.set)(self, arguments)?;
        if !self.agent.activation.on {
            self.agent.activation.reset();
        }
        Ok(())
    }

    fn show_references(&mut self, arguments: &mut Arguments) -> Done {
        let (timetag, agent) = (arguments.positive()?, &*self.agent);
        let mut wmes = agent.memory.wmes.places().map(|(wme, _)| wme);
        let wme = wmes.find(|&wme| agent.memory.is_present(wme, timetag));
        drop(wmes);
        let wme = wme.ok_or_else(|| arguments.fault("no element has this timetag"))?;
        let Some(history) = agent.trace_of(wme).map(|trace| &trace.history) else {
            return self.say("WME has no decay history");
        };
        let (now, settings) = (agent.present_cycle(), agent.activation.settings);
        let (remembered, total, first) = (history.remembered(), history.total, history.first);
        let mut text = format!("history ({remembered}/{total}, first @ d{first}):");
        for (cycle, references) in history.latest.iter().rev() {
            text += &format!("\n {references} @ d{cycle} (-{})", now - cycle);
        }
        if settings.forgetting != Forgetting::Off {
            text += &format!(
                "\n\nunless it is used, it fades @ d{}",
                history.fades_at(now, settings.decay)
            );
        }
        self.say(text)
    }
}
