//! Commands that add, remove and count rules.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::rule::{Kind, Preference, Rule, RuleId};
use crate::stop::Stop;
use crate::syntax::{Fault, Word, constant, expand, parse};

/// Which rules an option such as `--chunks` stands for.
pub fn selector(option: &str) -> Option<fn(&Rule) -> bool> {
    Some(match option {
        "a" | "all" => |_| true,
        "c" | "chunks" => |rule| rule.flags.kind == Kind::Chunk,
        "D" | "default" | "defaults" => |rule| rule.flags.kind == Kind::Default,
        "u" | "user" => |rule| rule.flags.kind == Kind::User,
        "T" | "template" | "templates" => |rule| rule.flags.kind == Kind::Template,
        "r" | "rl" => |rule| rule.tuning.is_some(),
        "j" | "justifications" => |_| false,
        _ => return None,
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
            agent.add_rule(Rule::new(&parsed.name, parsed.flags, parsed.body));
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
        let handlers: [(&str, super::Handler); 5] = [
            ("break", |s, a| s.set_break(a)),
            ("excise", |s, a| s.excise(a)),
            ("firing-counts", |s, a| s.firing_counts(a)),
            ("optimize-attribute", |s, a| s.declare_fanout(a)),
            ("watch", |_, _| Ok(())),
        ];
        arguments.choice("what to do with productions", &handlers)?(self, arguments)
    }

    pub(super) fn rule(&self, arguments: &mut Arguments) -> Result<RuleId, Fault> {
        let name = arguments.word("the name of a rule")?.text;
        self.agent
            .rules
            .named(&name)
            .ok_or_else(|| arguments.fault(format!("there is no rule named {name}")))
    }

    fn set_break(&mut self, arguments: &mut Arguments) -> Done {
        let clears = matches!(arguments.option().as_deref(), Some("c" | "clear"));
        let rule = self.rule(arguments)?;
        self.agent.rules[rule].flags.interrupt = !clears;
        Ok(())
    }

    fn excise(&mut self, arguments: &mut Arguments) -> Done {
        let mut inits = false;
        loop {
            let doomed = match arguments.option().as_deref() {
                None => vec![self.rule(arguments)?],
                Some(option) => {
                    let selects = match option {
                        "t" | "task" => |rule: &Rule| rule.flags.kind != Kind::Default,
                        "n" | "never-fired" => |rule: &Rule| rule.firings == 0,
                        _ => selector(if option == "d" { "D" } else { option })
                            .ok_or_else(|| arguments.fault("no such kind of rule"))?,
                    };
                    inits |= matches!(option, "a" | "all" | "t" | "task");
                    self.agent
                        .rules
                        .ids()
                        .into_iter()
                        .filter(|&id| selects(&self.agent.rules[id]))
                        .collect()
                }
            };
            doomed.into_iter().for_each(|rule| self.agent.excise(rule));
            if arguments.is_empty() {
                break;
            }
        }
        if inits && !self.agent.cycle.running {
            self.agent.init();
        }
        self.agent.commit_between_runs();
        Ok(())
    }

    fn firing_counts(&mut self, arguments: &mut Arguments) -> Done {
        let mut counts = self.agent.firing_counts();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        match arguments.peek().map(str::parse::<usize>) {
            None => {}
            Some(Ok(0)) => counts.retain(|(_, count)| *count == 0),
            Some(Ok(most)) => counts.truncate(most),
            Some(Err(_)) => {
                let rule = self.rule(arguments)?;
                counts.retain(|(name, _)| **name == *self.agent.rules[rule].name);
            }
        }
        counts
            .into_iter()
            .try_for_each(|(name, count)| self.say(format_args!("{count:6}:  {name}")))
    }

    fn declare_fanout(&mut self, arguments: &mut Arguments) -> Done {
        let attr = constant(&arguments.word("an attribute")?.text, &mut self.agent.symbols);
        let count = if arguments.is_empty() { 10 } else { arguments.positive()? };
        self.agent.rules.fanouts.insert(self.agent.symbols.pin(attr), count);
        Ok(())
    }
}
