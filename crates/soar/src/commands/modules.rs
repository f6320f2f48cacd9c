//! `rl`, and the refusals of the modules that polya lacks.

use super::arguments::Arguments;
use super::setup::{IGNORED, set};
use super::{Done, Handler, Session};
use crate::decide::Decay;

/// Refuses any value but `usual` for a setting of a feature that is not built.
fn only(arguments: &mut Arguments, usual: &[&str], feature: &str) -> Done {
    if arguments.accept(usual) { Ok(()) } else { Err(arguments.fault(lacks(feature))) }
}

fn lacks(feature: &str) -> String {
    format!("this agent needs {feature}, which polya does not have")
}

impl Session<'_> {
    pub(super) fn reinforcement(&mut self, arguments: &mut Arguments) -> Done {
        if self.shows_reinforcement(arguments) {
            return Ok(());
        }
        if arguments.accept(&["-t", "--trace"]) {
            return self.without_effect(arguments, "clear");
        }
        arguments.choice("--set", &[("set", ()), ("s", ())])?;
        let handlers: [(&str, Handler); 17] = [
            ("learning", |s, a| set(&mut s.agent.settings.reinforcement.on, a.switch()?)),
            ("learning-rate", |s, a| {
                set(&mut s.agent.settings.reinforcement.learning_rate, a.fraction()?)
            }),
            ("discount-rate", |s, a| {
                set(&mut s.agent.settings.reinforcement.discount_rate, a.fraction()?)
            }),
            ("eligibility-trace-decay-rate", |s, a| {
                set(&mut s.agent.settings.reinforcement.trace_decay, a.fraction()?)
            }),
            ("eligibility-trace-tolerance", |s, a| {
                set(&mut s.agent.settings.reinforcement.trace_tolerance, a.positive()?)
            }),
            ("temporal-extension", |s, a| {
                set(&mut s.agent.settings.reinforcement.bridges_gaps, a.switch()?)
            }),
            ("temporal-discount", |s, a| {
                set(&mut s.agent.settings.reinforcement.discounts_gaps, a.switch()?)
            }),
            ("hrl-discount", |s, a| {
                set(&mut s.agent.settings.reinforcement.discounts_substates, a.switch()?)
            }),
            ("chunk-stop", |s, a| set(&mut s.agent.rules.values_distinguish, !a.switch()?)),
            ("learning-policy", |s, a| {
                set(
                    &mut s.agent.settings.reinforcement.off_policy,
                    a.choice("a policy", &[("sarsa", false), ("q-learning", true)])?,
                )
            }),
            ("decay-mode", |s, a| {
                let modes = [
                    ("normal", Decay::None),
                    ("exp", Decay::Exponential),
                    ("log", Decay::Logarithmic),
                ];
                set(&mut s.agent.settings.reinforcement.decay, a.choice("a mode", &modes)?)
            }),
            ("apoptosis", |_, a| only(a, &["none"], "the forgetting of rules")),
            ("meta", IGNORED),
            ("meta-learning-rate", IGNORED),
            ("step-size-parameter", IGNORED),
            ("trace", IGNORED),
            ("update-log-path", |s, a| s.without_effect(a, "")),
        ];
        arguments.choice("a setting of `rl`", &handlers)?(self, arguments)
    }

    pub(super) fn svs(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.accept(&["--disable", "-d", "--off"]) {
            return Ok(());
        }
        Err(arguments.fault(
            "this agent needs the spatial visual system (SVS), which is out of polya's scope",
        ))
    }
}
