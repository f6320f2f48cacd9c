//! Commands that add, remove and count rules.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::agent::Agent;
use crate::rule::{Kind, Preference, Rule, RuleId};
use crate::stop::Stop;
use crate::syntax::{Fault, Word, constant, expand, parse};

/// The options that choose rules by their kind.
pub const KINDS: &str = "a all, c chunks, d defaults, j justifications, r rl, T templates, u user";

/// Whether any of the letters of such options chooses `rule`.
pub fn selects(letters: &str, rule: &Rule) -> bool {
    letters.chars().any(|letter| match letter {
        'a' => true,
        'c' => rule.flags.kind == Kind::Chunk,
        'd' | 'D' => rule.flags.kind == Kind::Default,
        'u' => rule.flags.kind == Kind::User,
        'T' => rule.flags.kind == Kind::Template,
        't' => rule.flags.kind != Kind::Default,
        'r' => rule.tuning.is_some(),
        'n' => rule.firings == 0,
        _ => false,
    })
}

impl Session<'_> {
    fn body<'a>(arguments: &mut Arguments<'a>) -> Result<Word<'a>, Fault> {
        let body = arguments.word("a rule in braces")?;
        match arguments.word("") {
            Ok(_) => Err(arguments.fault("the rule has ended before this: check its braces")),
            Err(_) => Ok(body),
        }
    }

    pub(super) fn define(&mut self, arguments: &mut Arguments) -> Done {
        let word = Self::body(arguments)?;
        self.add(&word.text, |fault| word.place(fault))
    }

    pub(super) fn generate(&mut self, arguments: &mut Arguments) -> Done {
        let word = Self::body(arguments)?;
        for rule in expand(&word.text, self.agent.settings.max_generated)
            .map_err(|fault| word.place(fault))?
        {
            self.agent
                .budget
                .check()
                .map_err(|limit| self.overrun(Stop::Overrun(limit.into()), arguments))?;
            self.add(&rule, |fault| Fault::new(word.range.clone(), fault.message))?;
            self.warnings.truncate(3);
        }
        Ok(())
    }

    /// `placed` moves a fault in `text` to its place in the file.
    fn add(&mut self, text: &str, placed: impl Fn(Fault) -> Fault + Copy) -> Done {
        let agent = &mut *self.agent;
        let parsed = parse(text, &mut agent.symbols, &agent.rules.fanouts).map_err(placed)?;
        let at_name = |message: String| placed(Fault::new(parsed.name_range.clone(), message));
        let numeric = |action: &crate::rule::Action| {
            action.make().is_some_and(|make| make.preference >= Preference::Equivalent)
        };
        if parsed.flags.kind == Kind::Template
            && !matches!(&parsed.body.actions[..], [action] if numeric(action))
        {
            return Err(at_name("a template has one action, a numeric preference".into()));
        }
        self.warnings.extend(parsed.warnings.into_iter().map(placed));
        if let Some(old) = agent.rules.named(&parsed.name) {
            agent.excise(old);
        }
        if let Some(other) = agent.rules.duplicate(&parsed.body, parsed.flags.kind) {
            agent.shell.duplicates += 1;
            self.warnings.push(at_name(format!(
                "{} is ignored: it duplicates {}",
                parsed.name, agent.rules[other].name
            )));
        } else {
            let id = agent.add_rule(Rule::new(&parsed.name, parsed.flags, parsed.body));
            agent.shell.defined += 1;
            if let Some((file, line)) = self.place.clone() {
                agent.shell.places.insert(id, (agent.rules.reference(id), file, line));
            }
        }
        agent.commit_between_runs();
        match agent.cycle.stop {
            Some(stop @ Stop::Overrun(_)) if !agent.cycle.running => {
                agent.cycle.stop = None;
                self.abandoned = true;
                Err(at_name(stop.to_string()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn production(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            return self.count_rules();
        }
        let handlers: [(&str, super::Handler); 9] = [
            ("break", |s, a| s.set_break(a)),
            ("check", |s, a| s.check_attributes(a)),
            ("excise", |s, a| s.excise(a)),
            ("find", |s, a| s.find(a)),
            ("firing-counts", |s, a| s.firing_counts(a)),
            ("matches", |s, a| s.matches(a)),
            ("memory-usage", |s, a| s.memory_usage(a)),
            ("optimize-attribute", |s, a| s.declare_fanout(a)),
            ("watch", |s, a| s.watch_rule(a)),
        ];
        arguments.choice("what to do with productions", &handlers)?(self, arguments)
    }

    pub(super) fn rule(&self, arguments: &mut Arguments) -> Result<RuleId, Fault> {
        let name = arguments.word("the name of a rule")?.text;
        let rules = &self.agent.rules;
        rules.named(&name).ok_or_else(|| {
            let meant =
                polya_base::closest(&name, rules.ids().into_iter().map(|id| &*rules[id].name));
            let hint = meant.map(|meant| format!(": did you mean {meant}?")).unwrap_or_default();
            arguments.fault(format!("there is no rule named {name}{hint}"))
        })
    }

    fn list_rules(&mut self, listed: impl Fn(RuleId, &Agent) -> bool) -> Done {
        for id in self.agent.rules.ids().into_iter().filter(|&id| listed(id, self.agent)) {
            self.reply += &format!("{}\n", self.agent.rules[id].name);
        }
        Ok(())
    }

    fn set_break(&mut self, arguments: &mut Arguments) -> Done {
        let option = arguments.flag("c clear, p print, s set")?;
        if matches!(option, None | Some('p')) && arguments.is_empty() {
            return self.list_rules(|id, agent| agent.rules[id].flags.interrupt);
        }
        let rule = self.rule(arguments)?;
        self.agent.rules[rule].flags.interrupt = option != Some('c');
        Ok(())
    }

    fn watch_rule(&mut self, arguments: &mut Arguments) -> Done {
        let option = arguments.flag("d disable, d off, e enable, e on")?;
        if arguments.is_empty() && option == Some('d') {
            self.agent.observer.wanted.rules.clear();
        } else if arguments.is_empty() {
            return self.list_rules(|id, agent| {
                agent.observer.wanted.rules.contains(&agent.rules.reference(id))
            });
        }
        while !arguments.is_empty() {
            let rule = self.agent.rules.reference(self.rule(arguments)?);
            let watched = &mut self.agent.observer.wanted.rules;
            watched.retain(|&other| other != rule);
            watched.extend(Some(rule).filter(|_| option != Some('d')));
        }
        Ok(())
    }

    fn check_attributes(&mut self, arguments: &mut Arguments) -> Done {
        let suspects = self.agent.suspect_attributes().ok_or_else(|| {
            arguments.fault("a rule gives a state attributes whose names are known only as it runs")
        })?;
        if suspects.is_empty() {
            return self.say("Every attribute that is tested is created, or comes from outside.");
        }
        suspects.into_iter().try_for_each(|suspect| self.say(suspect.message))
    }

    fn excise(&mut self, arguments: &mut Arguments) -> Done {
        let (mut kinds, mut named) = (String::new(), Vec::new());
        while !arguments.is_empty() || kinds.is_empty() && named.is_empty() {
            match arguments.flag(&format!("{KINDS}, t task, n never-fired"))? {
                Some(kind) => kinds.push(kind),
                None => named.push(self.rule(arguments)?),
            }
        }
        let mut doomed = self.agent.rules.ids();
        doomed.retain(|id| named.contains(id) || selects(&kinds, &self.agent.rules[*id]));
        doomed.iter().for_each(|&rule| self.agent.excise(rule));
        if kinds.contains(['a', 't']) && !self.agent.cycle.running {
            self.agent.init();
        }
        self.agent.commit_between_runs();
        if self.converses {
            self.say(format_args!(
                "{} excised.",
                polya_base::count(doomed.len() as u64, "production")
            ))?;
        }
        Ok(())
    }

    fn firing_counts(&mut self, arguments: &mut Arguments) -> Done {
        let (mut kinds, mut most, mut rules) = (String::new(), usize::MAX, self.agent.rules.ids());
        while let Some(word) = arguments.peek() {
            let is_count = word.parse::<usize>().is_ok();
            match arguments.flag(&format!("{KINDS}, f fired"))? {
                Some('f') => rules.retain(|&rule| self.agent.rules[rule].firings > 0),
                Some(kind) => kinds.push(kind),
                None if is_count => most = arguments.number("how many")?,
                None => rules = vec![self.rule(arguments)?],
            }
        }
        rules.retain(|&rule| kinds.is_empty() || selects(&kinds, &self.agent.rules[rule]));
        if most == 0 {
            rules.retain(|&rule| self.agent.rules[rule].firings == 0);
            most = usize::MAX;
        }
        self.ranking(rules.into_iter().map(|id| (self.agent.rules[id].firings, id)).collect(), most)
    }

    /// The `most` rules with the highest counts.
    pub(super) fn ranking(&mut self, mut rows: Vec<(u64, RuleId)>, most: usize) -> Done {
        rows.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        for (count, rule) in rows.into_iter().take(most) {
            self.reply += &format!("{count:6}:  {}\n", self.agent.rules[rule].name);
        }
        Ok(())
    }

    fn declare_fanout(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            self.shows_settings("production optimize-attribute", arguments);
            return Ok(());
        }
        let attr = constant(&arguments.word("an attribute")?.text, &mut self.agent.symbols);
        let count = if arguments.is_empty() { 10 } else { arguments.positive()? };
        self.agent.rules.fanouts.insert(self.agent.symbols.pin(attr), count);
        Ok(())
    }
}
