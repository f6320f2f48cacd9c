//! Commands that show memory, and `wm`, which changes it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::arguments::Arguments;
use super::productions::selector;
use super::{Done, Handler, Session};
use crate::arena::Handle;
use crate::memory::PrefId;
use crate::rete::Element;
use crate::rule::{ATTR, Rule, RuleId, VALUE, show_symbol};
use crate::symbols::{Id, Name, Value, known};
use crate::syntax::{Fault, constant};

impl Session<'_> {
    /// An identifier by its name, or `<s>`, `<o>`, `<ss>`, `<ts>` and the like.
    fn find_id(&self, word: &str) -> Option<Id> {
        let (stack, depth) = (&self.agent.stack, self.agent.stack.depth());
        let (level, wants_operator) = match word {
            "<s>" | "<o>" => (depth, word == "<o>"),
            "<ss>" | "<so>" => (depth - 1, word == "<so>"),
            "<sss>" | "<sso>" => (depth.saturating_sub(2), word == "<sso>"),
            "<ts>" | "<to>" => (1, word == "<to>"),
            _ => {
                return self
                    .agent
                    .symbols
                    .find_id(Name::parse(word)?)
                    .filter(|&id| !self.agent.memory.levels.is_lost(id));
            }
        };
        let goal = &stack[Some(level).filter(|&level| level > 0)?];
        if wants_operator {
            self.agent.memory.wmes[goal.operator.some()?].element.fields[VALUE].id()
        } else {
            Some(goal.id)
        }
    }

    fn id(&self, arguments: &mut Arguments) -> Result<Id, Fault> {
        let word = arguments.word("an identifier")?.text;
        self.find_id(&word).ok_or_else(|| arguments.fault(format!("there is no identifier {word}")))
    }

    pub(super) fn print(&mut self, arguments: &mut Arguments) -> Done {
        let (mut depth, mut full, mut internal) = (self.agent.settings.print_depth, false, false);
        let mut selectors: Vec<fn(&Rule) -> bool> = Vec::new();
        let (mut ids, mut rules, mut objects) = (Vec::new(), Vec::new(), None);
        while let Some(word) = arguments.peek() {
            if word.starts_with('@') {
                objects = Some(self.long_term_objects(arguments)?);
                continue;
            }
            let is_rule = self.agent.rules.named(word).is_some()
                || Name::parse(word).is_none() && !word.starts_with('<');
            match arguments.option().as_deref() {
                Some("d" | "depth") => depth = arguments.number("the depth")?,
                Some("f" | "full") => full = true,
                Some("i" | "internal") => internal = true,
                Some("n" | "name" | "t" | "tree" | "e" | "exact") => {}
                Some("s" | "stack") => return self.print_stack(),
                Some(option) => selectors.push(
                    selector(option)
                        .ok_or_else(|| arguments.fault("`print` has no such option"))?,
                ),
                None if is_rule => rules.push(self.rule(arguments)?),
                None => ids.push(self.id(arguments)?),
            }
        }
        if let Some(objects) = objects {
            return self.print_long_term(objects, depth);
        }
        if !ids.is_empty() {
            return ids.into_iter().try_for_each(|id| self.print_object(id, depth, internal));
        }
        full |= !rules.is_empty();
        if rules.is_empty() {
            let selected = |id: &RuleId| {
                selectors.is_empty()
                    || selectors.iter().any(|selects| selects(&self.agent.rules[*id]))
            };
            rules = self.agent.rules.ids().into_iter().rev().filter(selected).collect();
        }
        for rule in rules {
            let rule = &self.agent.rules[rule];
            self.say(match rule.tuning {
                _ if full => rule.show(&self.agent.symbols),
                None => rule.name.to_string(),
                Some(tuning) => {
                    let initial = rule
                        .initial_value()
                        .filter(|_| tuning.updates == 0)
                        .map(|value| self.agent.symbols.plain(value));
                    format!(
                        "{}  {:.6} {}",
                        rule.name,
                        tuning.updates as f64,
                        initial.unwrap_or_else(|| format!("{:.6}", tuning.value()))
                    )
                }
            })?;
        }
        Ok(())
    }

    fn print_stack(&mut self) -> Done {
        let lines: Vec<String> = (1..=self.agent.stack.depth())
            .map(|level| self.agent.stack_lines(level))
            .flat_map(|(state, operator)| [state].into_iter().chain(operator))
            .collect();
        lines.into_iter().try_for_each(|line| self.say(format_args!("      : {line}")))
    }

    fn print_object(&mut self, root: Id, depth: usize, internal: bool) -> Done {
        let (memory, symbols) = (&self.agent.memory, &self.agent.symbols);
        let mut seen = FxHashSet::from_iter([root]);
        let mut open = VecDeque::from([(root, 0)]);
        while let Some((id, distance)) = open.pop_front() {
            let mut elements: Vec<Element> =
                memory.elements(id).map(|wme| memory.wmes[wme].element).collect();
            elements.sort_by_cached_key(|element| {
                (symbols.plain(element.fields[ATTR]), element.acceptable, element.timetag)
            });
            let (name, indent) = (symbols.name(id), "  ".repeat(distance.min(20)));
            let mut line = format!("{indent}({name}");
            for element in &elements {
                let [_, attr, value] = element.fields.map(|value| show_symbol(value, symbols));
                let pair = format!("^{attr} {value}{}", if element.acceptable { " +" } else { "" });
                if internal {
                    self.reply += &format!("{indent}({}: {name} {pair})\n", element.timetag);
                } else if line.len() + pair.len() >= 79 {
                    self.reply +=
                        &(std::mem::replace(&mut line, format!("{indent}       {pair}")) + "\n");
                } else {
                    line += &format!(" {pair}");
                }
                let below = element.fields[ATTR..]
                    .iter()
                    .filter_map(|value| value.id())
                    .filter(|_| distance + 1 < depth);
                open.extend(below.filter(|&id| seen.insert(id)).map(|id| (id, distance + 1)));
            }
            if !internal && (distance == 0 || !elements.is_empty()) {
                self.reply += &(line + ")\n");
            }
        }
        Ok(())
    }

    pub(super) fn preferences(&mut self, arguments: &mut Arguments) -> Done {
        while arguments.option().is_some() {}
        let id = if arguments.is_empty() {
            self.agent.stack[self.agent.stack.depth()].id
        } else {
            self.id(arguments)?
        };
        let attr = arguments.word("").map_or(known::OPERATOR, |word| {
            constant(word.text.trim_start_matches('^'), &mut self.agent.symbols)
        });
        let (agent, memory) = (&*self.agent, &self.agent.memory);
        let facts = memory.facts_of(id).filter(|&fact| memory.facts[fact].fields[ATTR] == attr);
        let mut prefs: Vec<_> =
            facts.flat_map(|fact| memory.prefs_of(fact)).map(|pref| memory.prefs[pref]).collect();
        prefs.sort_by_key(|pref| pref.kind);
        self.reply += &format!(
            "Preferences for {} ^{}:\n",
            agent.symbols.name(id),
            show_symbol(attr, &agent.symbols)
        );
        for pref in prefs {
            let referent = if pref.referent == Value::NONE {
                String::new()
            } else {
                match agent.rules.tuning(memory.insts[pref.inst].rule) {
                    Some(tuning) => format!(" {:.6}", tuning.value()),
                    None => format!(" {}", agent.show_operator(pref.referent)),
                }
            };
            let support = if pref.persistent { "O" } else { "I" };
            self.reply += &format!(
                "  {} {}{referent}  :{support}\n",
                agent.show_operator(pref.fields[VALUE]),
                pref.kind.sign()
            );
        }
        Ok(())
    }

    pub(super) fn working_memory(&mut self, arguments: &mut Arguments) -> Done {
        let handlers: [(&str, Handler); 4] = [
            ("add", |s, a| s.add_element(a)),
            ("remove", |s, a| s.remove_element(a)),
            ("activation", |s, a| s.activation(a)),
            ("watch", |_, _| Ok(())),
        ];
        arguments.choice("what to do with working memory", &handlers)?(self, arguments)
    }

    fn add_element(&mut self, arguments: &mut Arguments) -> Done {
        let id = self.id(arguments)?;
        let attr = constant(
            arguments.word("an attribute")?.text.trim_start_matches('^'),
            &mut self.agent.symbols,
        );
        let word = arguments.word("a value")?.text;
        let value = match self.find_id(&word) {
            Some(id) => id.into(),
            None if word == "*" => self
                .agent
                .memory
                .new_id(b'I', self.agent.memory.levels.level(id), &mut self.agent.symbols)
                .into(),
            None => constant(&word, &mut self.agent.symbols),
        };
        if attr == known::OPERATOR && self.agent.memory.levels.state_level(id) != 0 {
            return Err(arguments.fault("only the decision procedure selects operators"));
        }
        self.agent.memory.add(id, attr, value, PrefId::default());
        self.say(format!("Timetag: {}", self.agent.memory.additions))?;
        self.agent.commit_between_runs();
        Ok(())
    }

    fn remove_element(&mut self, arguments: &mut Arguments) -> Done {
        self.only_between_runs(arguments)?;
        let timetag = arguments.positive()?;
        let memory = &mut self.agent.memory;
        let found =
            memory.wmes.places().map(|(wme, _)| wme).find(|&wme| memory.is_present(wme, timetag));
        let wme = found.ok_or_else(|| arguments.fault("no element has this timetag"))?;
        if let Some(fact) = memory.wmes[wme].fact.some() {
            memory.withdraw_all(fact);
        } else if memory.wmes[wme].element.level == 0 {
            memory.remove(wme);
            self.agent.removed(wme);
        } else {
            return Err(arguments.fault("the architecture keeps this element"));
        }
        self.agent.commit();
        Ok(())
    }
}
