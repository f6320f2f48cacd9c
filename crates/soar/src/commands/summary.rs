//! The settings as they stand: for `soar`, `chunk`, `decide`, `rl` and `output` with no value, and for
//! `save`.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::cycle::Phase;
use crate::decide::Policy;
use crate::rule::{Kind, show_exactly};

impl Session<'_> {
    /// Each command that sets something, and the value that would leave it as it is.
    fn settings(&self) -> Vec<(String, String)> {
        let settings = &self.agent.settings;
        let (chunking, exploration) = (&settings.chunking, &settings.exploration);
        let learning = &settings.reinforcement;
        let switch = |on: bool| if on { "on" } else { "off" }.to_owned();
        let phase = match settings.stop_phase {
            Phase::Propose => "proposal".into(),
            Phase::Apply => "apply".into(),
            phase => phase.title().to_lowercase(),
        };
        let policy = match exploration.policy {
            Policy::EpsilonGreedy => "--epsilon-greedy".into(),
            policy => format!("--{policy:?}").to_lowercase(),
        };
        let fixed = [
            ("soar max-elaborations", settings.max_elaborations.to_string()),
            ("soar max-goal-depth", settings.max_goal_depth.to_string()),
            ("soar max-gp", settings.max_generated.to_string()),
            ("soar max-nil-output-cycles", settings.max_idle_outputs.to_string()),
            ("soar stop-phase", phase),
            ("soar wait-snc", switch(settings.wait_on_no_change)),
            ("chunk", format!("{:?}", chunking.learn).to_lowercase()),
            ("chunk add-ltm-links", switch(chunking.add_links)),
            ("chunk add-osk", switch(chunking.add_osk)),
            ("chunk allow-local-negations", switch(chunking.allow_local_negations)),
            ("chunk allow-opaque", switch(chunking.allow_opaque)),
            ("chunk automatically-create-singletons", switch(chunking.all_singletons)),
            ("chunk bottom-only", switch(chunking.bottom_only)),
            ("chunk interrupt", switch(chunking.interrupt)),
            ("chunk max-chunks", chunking.max_chunks.to_string()),
            ("chunk max-dupes", chunking.max_dupes.to_string()),
            (
                "chunk naming-style",
                if chunking.numbered_names { "numbered" } else { "rule" }.into(),
            ),
            (
                "decide numeric-indifferent-mode",
                if exploration.averages { "--avg" } else { "--sum" }.into(),
            ),
            ("decide indifferent-selection", policy),
            ("decide indifferent-selection --epsilon", format!("{:?}", exploration.epsilon)),
            (
                "decide indifferent-selection --temperature",
                format!("{:?}", exploration.temperature),
            ),
            ("decide indifferent-selection --auto-reduce", switch(exploration.reduces)),
            ("rl --set learning", switch(learning.on)),
            (
                "rl --set learning-policy",
                if learning.off_policy { "q-learning" } else { "sarsa" }.into(),
            ),
            ("rl --set learning-rate", format!("{:?}", learning.learning_rate)),
            ("rl --set discount-rate", format!("{:?}", learning.discount_rate)),
            ("rl --set decay-mode", ["normal", "exp", "log"][learning.decay as usize].into()),
            ("rl --set eligibility-trace-decay-rate", format!("{:?}", learning.trace_decay)),
            ("rl --set eligibility-trace-tolerance", format!("{:?}", learning.trace_tolerance)),
            ("rl --set temporal-extension", switch(learning.bridges_gaps)),
            ("rl --set temporal-discount", switch(learning.discounts_gaps)),
            ("rl --set hrl-discount", switch(learning.discounts_substates)),
            ("rl --set chunk-stop", switch(!self.agent.rules.values_distinguish)),
            ("output agent-writes", switch(settings.agent_writes)),
            ("output print-depth", settings.print_depth.to_string()),
            ("output warnings", switch(settings.warnings)),
        ];
        let mut all: Vec<_> = fixed.into_iter().map(|(name, value)| (name.into(), value)).collect();
        for (name, how) in ["epsilon", "temperature"].into_iter().zip(exploration.reductions) {
            let (policy, rate) =
                if how.linear { ("linear", how.step) } else { ("exponential", how.factor) };
            let start = "decide indifferent-selection --reduction";
            all.push((format!("{start}-policy {name}"), policy.into()));
            all.push((format!("{start}-rate {name} {policy}"), format!("{rate:?}")));
        }
        let (mut lists, show) = (Vec::new(), |attr| show_exactly(attr, &self.agent.symbols));
        for (&attr, sorts) in &chunking.singletons {
            let [id, value] = sorts.map(|sort| format!("{sort:?}").to_lowercase());
            lists.push(("chunk singleton".into(), format!("{id} {} {value}", show(attr))));
        }
        for (&attr, count) in &self.agent.rules.fanouts {
            lists.push(("production optimize-attribute".into(), format!("{} {count}", show(attr))));
        }
        lists.sort();
        all.extend(lists);
        all
    }

    pub(super) fn settings_as_commands(&self) -> String {
        let own = self.settings().into_iter().map(|(name, value)| format!("{name} {value}\n"));
        own.chain([self.agent.memory_settings()]).collect()
    }

    /// Answers a command that names settings but gives no value. Returns whether it was one.
    pub(super) fn shows_settings(&mut self, command: &str, arguments: &mut Arguments) -> bool {
        let asked = [command].into_iter().chain(arguments.words()).collect::<Vec<_>>().join(" ");
        let mut settings = self.settings();
        if arguments.is_empty() {
            settings.retain(|(name, _)| name.starts_with(command));
            self.reply.extend(settings.iter().map(|(name, value)| format!("{name} {value}\n")));
            return true;
        }
        settings.retain(|(name, _)| *name == asked);
        self.reply.extend(settings.iter().map(|(_, value)| format!("{value}\n")));
        if !settings.is_empty() {
            arguments.rest();
        }
        !settings.is_empty()
    }

    /// `rl` with no arguments, `--get` and `--stats`. Returns whether it was one of those.
    pub(super) fn shows_reinforcement(&mut self, arguments: &mut Arguments) -> bool {
        if arguments.accept(&["-S", "--stats"]) {
            let rules = self.agent.rules.ids().into_iter();
            let updates: Vec<_> =
                rules.filter_map(|id| Some(self.agent.rules[id].tuning?.updates)).collect();
            let total: u64 = updates.iter().sum();
            self.reply += &format!("Rules with values: {}\nUpdates: {total}\n", updates.len());
            return true;
        }
        let gets = arguments.accept(&["-g", "--get"]);
        self.shows_settings(if gets { "rl --set" } else { "rl" }, arguments)
    }

    pub(super) fn count_rules(&mut self) -> Done {
        let rules = &self.agent.rules;
        let rows = [
            ("User rules", rules.count(Kind::User)),
            ("Default rules", rules.count(Kind::Default)),
            ("Chunks", rules.count(Kind::Chunk)),
            ("Templates", rules.count(Kind::Template)),
            ("Justifications", self.justifications().len()),
        ];
        rows.into_iter()
            .try_for_each(|(name, count)| self.say(format_args!("{name:<16}{count:>8}")))
    }
}
