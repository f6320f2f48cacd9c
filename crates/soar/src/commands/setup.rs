//! Commands that change settings.

use super::arguments::Arguments;
use super::{Done, Handler, Session};
use crate::cycle::Phase;
use crate::decide::Policy;
use crate::settings::{Learn, Sort};

use crate::syntax::constant;

/// For a setting that changes nothing here, such as a timer.
pub const IGNORED: Handler = |_, arguments| {
    arguments.rest();
    Ok(())
};

pub fn set<T>(setting: &mut T, value: T) -> Done {
    *setting = value;
    Ok(())
}

impl Session<'_> {
    /// For a setting that would change something in Soar, unless it is given its `usual` value.
    pub(super) fn without_effect(&mut self, arguments: &mut Arguments, usual: &str) -> Done {
        let warning = arguments.fault("this setting has no effect in polya");
        self.warnings.extend(Some(warning).filter(|_| arguments.rest() != [usual]));
        Ok(())
    }

    pub(super) fn soar(&mut self, arguments: &mut Arguments) -> Done {
        const PHASES: [(&str, Phase); 5] = [
            ("input", Phase::Input),
            ("proposal", Phase::Propose),
            ("decision", Phase::Decide),
            ("apply", Phase::Apply),
            ("output", Phase::Output),
        ];
        if self.shows_settings("soar", arguments) {
            return Ok(());
        }
        let handlers: [(&str, Handler); 14] = [
            ("init", |s, a| s.only_between_runs(a).map(|()| s.agent.init())),
            ("stop", |s, a| {
                a.rest();
                set(&mut s.agent.cycle.finishing, Some(s.agent.learner.cycles))
            }),
            ("version", |s, _| {
                s.say(concat!("polya ", env!("CARGO_PKG_VERSION"), ", compatible with Soar 9.6"))
            }),
            ("max-elaborations", |s, a| set(&mut s.agent.settings.max_elaborations, a.positive()?)),
            ("max-goal-depth", |s, a| set(&mut s.agent.settings.max_goal_depth, a.positive()?)),
            ("max-gp", |s, a| set(&mut s.agent.settings.max_generated, a.positive()?)),
            ("wait-snc", |s, a| set(&mut s.agent.settings.wait_on_no_change, a.switch()?)),
            ("stop-phase", |s, a| {
                set(&mut s.agent.settings.stop_phase, a.choice("a phase", &PHASES)?)
            }),
            ("tcl", |_, a| {
                if a.switch()? {
                    Err(a.fault("polya has no Tcl: expand the agent to plain Soar first"))
                } else {
                    Ok(())
                }
            }),
            ("timers", IGNORED),
            ("keep-all-top-oprefs", IGNORED),
            ("max-dc-time", |s, a| s.without_effect(a, "0")),
            ("max-memory-usage", IGNORED),
            ("max-nil-output-cycles", |s, a| {
                set(&mut s.agent.settings.max_idle_outputs, a.positive()?)
            }),
        ];
        arguments.choice("a setting of `soar`", &handlers)?(self, arguments)
    }

    pub(super) fn chunk(&mut self, arguments: &mut Arguments) -> Done {
        const MODES: [(&str, Learn); 14] = [
            ("always", Learn::Always),
            ("on", Learn::Always),
            ("all", Learn::Always),
            ("enabled", Learn::Always),
            ("enable", Learn::Always),
            ("never", Learn::Never),
            ("off", Learn::Never),
            ("none", Learn::Never),
            ("disabled", Learn::Never),
            ("disable", Learn::Never),
            ("only", Learn::Only),
            ("flagged", Learn::Only),
            ("except", Learn::Except),
            ("unflagged", Learn::Except),
        ];
        if self.shows_settings("chunk", arguments) {
            return Ok(());
        }
        if arguments.accept(&["learn"])
            || MODES.iter().any(|(name, _)| arguments.peek() == Some(name))
        {
            return set(
                &mut self.agent.settings.chunking.learn,
                arguments.choice("when to learn", &MODES)?,
            );
        }
        let handlers: [(&str, Handler); 16] = [
            ("stats", |s, _| s.learning_stats()),
            ("always", |s, _| set(&mut s.agent.settings.chunking.learn, Learn::Always)),
            ("never", |s, _| set(&mut s.agent.settings.chunking.learn, Learn::Never)),
            ("bottom-only", |s, a| set(&mut s.agent.settings.chunking.bottom_only, a.switch()?)),
            ("add-osk", |s, a| set(&mut s.agent.settings.chunking.add_osk, a.switch()?)),
            ("allow-local-negations", |s, a| {
                set(&mut s.agent.settings.chunking.allow_local_negations, a.switch()?)
            }),
            ("automatically-create-singletons", |s, a| {
                set(&mut s.agent.settings.chunking.all_singletons, a.switch()?)
            }),
            ("interrupt", |s, a| set(&mut s.agent.settings.chunking.interrupt, a.switch()?)),
            ("max-chunks", |s, a| set(&mut s.agent.settings.chunking.max_chunks, a.positive()?)),
            ("max-dupes", |s, a| set(&mut s.agent.settings.chunking.max_dupes, a.positive()?)),
            ("naming-style", |s, a| {
                set(
                    &mut s.agent.settings.chunking.numbered_names,
                    a.choice("a style", &[("rule", false), ("numbered", true)])?,
                )
            }),
            ("singleton", |s, a| s.singleton(a)),
            ("add-ltm-links", |s, a| set(&mut s.agent.settings.chunking.add_links, a.switch()?)),
            ("allow-opaque", |s, a| set(&mut s.agent.settings.chunking.allow_opaque, a.switch()?)),
            ("explain-interrupt", |s, a| {
                set(&mut s.agent.observer.wanted.stops_at_derivation, a.switch()?)
            }),
            ("warning-interrupt", |s, a| {
                set(&mut s.agent.observer.wanted.stops_at_failure, a.switch()?)
            }),
        ];
        arguments.choice("a setting of `chunk`", &handlers)?(self, arguments)
    }

    fn singleton(&mut self, arguments: &mut Arguments) -> Done {
        const SORTS: [(&str, Sort); 5] = [
            ("any", Sort::Any),
            ("state", Sort::State),
            ("operator", Sort::Operator),
            ("identifier", Sort::Identifier),
            ("constant", Sort::Constant),
        ];
        let singletons = &mut self.agent.settings.chunking.singletons;
        if arguments.is_empty()
            || arguments.accept(&["-c", "--clear"]) && {
                singletons.clear();
                true
            }
        {
            return Ok(());
        }
        let removes = arguments.accept(&["-r", "--remove"]);
        let id = arguments.choice("a kind of element", &SORTS)?;
        let attr = constant(
            arguments.word("an attribute")?.text.trim_start_matches('^'),
            &mut self.agent.symbols,
        );
        let value = arguments.choice("a kind of element", &SORTS)?;
        if removes {
            singletons.remove(&attr);
        } else {
            singletons.insert(self.agent.symbols.pin(attr), [id, value]);
        }
        Ok(())
    }

    /// The command that `chunk` replaced.
    pub(super) fn learn(&mut self, arguments: &mut Arguments) -> Done {
        let chunking = &mut self.agent.settings.chunking;
        while !arguments.is_empty() {
            match arguments.option().as_deref() {
                Some("e" | "on" | "enable") => chunking.learn = Learn::Always,
                Some("d" | "off" | "disable") => chunking.learn = Learn::Never,
                Some("o" | "only") => chunking.learn = Learn::Only,
                Some("E" | "except") => chunking.learn = Learn::Except,
                Some("a" | "all-levels") => chunking.bottom_only = false,
                Some("b" | "bottom-up") => chunking.bottom_only = true,
                Some("n" | "local-negations") => chunking.allow_local_negations = true,
                Some("N" | "no-local-negations") => chunking.allow_local_negations = false,
                Some("p" | "desirability-prefs") => chunking.add_osk = true,
                Some("P" | "no-desirability-prefs") => chunking.add_osk = false,
                _ => return Err(arguments.fault("`learn` takes --on, --off, --only or --except")),
            }
        }
        Ok(())
    }

    pub(super) fn decide(&mut self, arguments: &mut Arguments) -> Done {
        let seed: Handler = |s, a| {
            // Soar would seed from the clock, but one seed must give one run.
            let seed =
                if a.is_empty() { s.agent.decider.random.u64(..) } else { a.number("the seed")? };
            s.agent.seed(seed);
            Ok(())
        };
        if self.shows_settings("decide", arguments) {
            return Ok(());
        }
        let handlers: [(&str, Handler); 6] = [
            ("predict", |s, _| s.predict()),
            ("select", |_, a| {
                Err(a.fault("polya cannot force a selection: add a rule with a `>` preference"))
            }),
            ("srand", seed),
            ("set-random-seed", seed),
            ("indifferent-selection", |s, a| s.exploration(a)),
            ("numeric-indifferent-mode", |s, a| {
                set(
                    &mut s.agent.settings.exploration.averages,
                    a.choice(
                        "--sum or --avg",
                        &[("sum", false), ("avg", true), ("average", true), ("a", true)],
                    )?,
                )
            }),
        ];
        arguments.choice("a setting of `decide`", &handlers)?(self, arguments)
    }

    fn exploration(&mut self, arguments: &mut Arguments) -> Done {
        let exploration = &mut self.agent.settings.exploration;
        while !arguments.is_empty() {
            match arguments.option().as_deref() {
                Some("b" | "boltzmann") => exploration.policy = Policy::Boltzmann,
                Some("g" | "E" | "epsilon-greedy") => exploration.policy = Policy::EpsilonGreedy,
                Some("f" | "first") => exploration.policy = Policy::First,
                Some("l" | "last") => exploration.policy = Policy::Last,
                Some("x" | "s" | "softmax") => exploration.policy = Policy::Softmax,
                Some("t" | "temperature") => exploration.temperature = arguments.positive()?,
                Some("e" | "epsilon") => exploration.epsilon = arguments.fraction()?,
                Some("a" | "auto-reduce") => exploration.reduces = arguments.switch()?,
                Some(option @ ("p" | "reduction-policy" | "r" | "reduction-rate")) => {
                    let reduction = &mut exploration.reductions[arguments.choice("a parameter", &[("epsilon", 0), ("temperature", 1)])?];
                    match (option.starts_with("reduction-p") || option == "p", arguments.choice("a policy", &[("linear", true), ("exponential", false)])?) {
                        (true, linear) => reduction.linear = linear,
                        (false, true) => reduction.step = arguments.number("the rate")?,
                        (false, false) => reduction.factor = arguments.fraction()?,
                    }
                }
                _ => return Err(arguments.fault("expected --softmax, --epsilon-greedy, --boltzmann, --first, --last, --epsilon or --temperature")),
            }
        }
        Ok(())
    }

    pub(super) fn output(&mut self, arguments: &mut Arguments) -> Done {
        if self.shows_settings("output", arguments) {
            return Ok(());
        }
        let handlers: [(&str, Handler); 10] = [
            ("command-to-file", |s, a| s.command_to_file(a)),
            ("log", |s, a| s.without_effect(a, "--close")),
            ("agent-writes", |s, a| set(&mut s.agent.settings.agent_writes, a.switch()?)),
            ("warnings", |s, a| set(&mut s.agent.settings.warnings, a.switch()?)),
            ("print-depth", |s, a| set(&mut s.agent.settings.print_depth, a.positive()?)),
            ("agent-logs", |s, a| s.without_effect(a, "on")),
            ("callbacks", IGNORED),
            ("console", IGNORED),
            ("echo-commands", |s, a| s.without_effect(a, "off")),
            ("enabled", |s, a| s.without_effect(a, "on")),
        ];
        arguments.choice("a setting of `output`", &handlers)?(self, arguments)
    }
}
