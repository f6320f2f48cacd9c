//! `print`: rules, the stack of states, and working memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::productions::selects;
use super::{Done, Session};
use crate::rete::Element;
use crate::rule::{ATTR, ID, RuleId, VALUE, show_symbol};
use crate::symbols::{Id, Name, Value};

const OPTIONS: &str = "a all, c chunks, d depth, D defaults, e exact, f full, F filename, g gds, \
    i internal, j justifications, n name, o operators, r rl, s stack, S states, t tree, \
    T templates, u user, v varprint";

/// The letters of the options given, and the depth.
struct Style {
    options: String,
    depth: usize,
}

impl Style {
    fn has(&self, option: char) -> bool {
        self.options.contains(option)
    }
}

impl Session<'_> {
    pub(super) fn print(&mut self, arguments: &mut Arguments) -> Done {
        let mut style = Style { options: String::new(), depth: self.agent.settings.print_depth };
        let (mut ids, mut rules, mut elements, mut objects) = (Vec::new(), Vec::new(), None, None);
        loop {
            while let Some(option) = arguments.flag(OPTIONS)? {
                style.options.push(option);
                if option == 'd' {
                    style.depth = arguments.number("the depth")?;
                }
            }
            let Some(word) = arguments.peek() else { break };
            if self.agent.rules.named(word).is_some() {
                rules.push(self.rule(arguments)?);
            } else if word.starts_with('@') {
                objects = Some(self.long_term_objects(arguments)?);
            } else if word.starts_with('(') {
                elements = Some(self.fitting_elements(arguments)?);
            } else if word.parse::<u64>().is_ok() {
                let wme = self.element(arguments)?;
                elements = Some(vec![self.agent.memory.wmes[wme].element]);
            } else if word.starts_with('<') || Name::parse(word).is_some() {
                ids.push(self.id(arguments)?);
            } else {
                rules.push(self.rule(arguments)?);
            }
        }
        if let Some(objects) = objects {
            return self.print_long_term(objects, style.depth);
        }
        if style.has('s') || style.has('S') || style.has('o') {
            return self.print_stack(&style);
        }
        if style.has('g') {
            return self.print_dependencies();
        }
        if rules.is_empty() && ids.is_empty() && elements.is_none() {
            return self.print_kinds(&style);
        }
        for group in elements.unwrap_or_default().chunk_by(|a, b| a.fields[ID] == b.fields[ID]) {
            let id = group[0].fields[ID].id().unwrap_or_default();
            if style.has('e') || style.depth == 0 {
                self.print_elements(id, group, 0, &style);
            } else {
                ids.push(id);
            }
        }
        ids.into_iter().for_each(|id| self.print_object(id, &style));
        rules.into_iter().try_for_each(|rule| self.print_rule(rule, !style.has('n'), &style))
    }

    fn print_kinds(&mut self, style: &Style) -> Done {
        let kinds: String =
            style.options.chars().filter(|&kind| "acDjrTu".contains(kind)).collect();
        for rule in self.agent.rules.ids().into_iter().rev() {
            if kinds.is_empty() || selects(&kinds, &self.agent.rules[rule]) {
                self.print_rule(rule, style.has('f'), style)?;
            }
        }
        for inst in self.justifications().into_iter().filter(|_| style.has('j')) {
            let results = self.agent.show_preferences_of(inst).join(" ");
            self.say(format_args!("# A justification supports {results}"))?;
        }
        Ok(())
    }

    fn print_rule(&mut self, id: RuleId, full: bool, style: &Style) -> Done {
        if let Some(place) = self.agent.place_of(id).filter(|_| style.has('F')) {
            self.say(format_args!("# source file: {place}"))?;
        }
        let (rule, symbols) = (&self.agent.rules[id], &self.agent.symbols);
        self.say(match rule.tuning {
            _ if full => rule.show(symbols),
            None => rule.name.to_string(),
            Some(tuning) => {
                let initial = rule.initial_value().filter(|_| tuning.updates == 0);
                let value = initial.map_or(format!("{:.6}", tuning.value()), |v| symbols.plain(v));
                format!("{}  {:.6} {value}", rule.name, tuning.updates as f64)
            }
        })
    }

    fn print_stack(&mut self, style: &Style) -> Done {
        let both = style.has('S') == style.has('o');
        for level in 1..=self.agent.stack.depth() {
            let (state, operator) = self.agent.stack_lines(level);
            let state = Some(state).filter(|_| both || style.has('S'));
            for line in state.into_iter().chain(operator.filter(|_| both || style.has('o'))) {
                self.say(format_args!("      : {line}"))?;
            }
        }
        Ok(())
    }

    fn print_dependencies(&mut self) -> Done {
        for level in 1..=self.agent.stack.depth() {
            let state = self.agent.stack[level].id;
            let (name, set) = (self.agent.symbols.name(state), self.agent.dependency_set(state));
            self.say(format_args!(
                "For state {name}:{}",
                if set.is_empty() { " no GDS" } else { "" }
            ))?;
            set.into_iter().try_for_each(|element| self.say(format_args!("  {element}")))?;
        }
        Ok(())
    }

    fn sorted_elements(&self, id: Id) -> Vec<Element> {
        let (memory, symbols) = (&self.agent.memory, &self.agent.symbols);
        let mut elements: Vec<_> =
            memory.elements(id).map(|wme| memory.wmes[wme].element).collect();
        elements.sort_by_cached_key(|e| (symbols.plain(e.fields[ATTR]), e.acceptable, e.timetag));
        elements
    }

    /// How few links lead from `root` to each identifier that is to be printed.
    fn distances(&self, root: Id, depth: usize) -> FxHashMap<Id, usize> {
        let memory = &self.agent.memory;
        let mut distances = FxHashMap::from_iter([(root, 0)]);
        let mut open = VecDeque::from([(root, 1)]);
        while let Some((id, next)) = open.pop_front().filter(|&(_, next)| next < depth) {
            for child in memory.elements(id).flat_map(|wme| children(&memory.wmes[wme].element)) {
                distances.entry(child).or_insert_with(|| {
                    open.push_back((child, next + 1));
                    next
                });
            }
        }
        distances
    }

    /// Each object once, under its nearest parent.
    fn print_object(&mut self, root: Id, style: &Style) {
        let mut waiting = self.distances(root, style.depth);
        // An element is one line of a tree; without one, the entry stands for the whole object.
        let mut open = vec![(root, 0, None)];
        while let Some((id, distance, line)) = open.pop() {
            let elements = match line {
                Some(element) => vec![element],
                None if waiting.get(&id) != Some(&distance) => continue,
                None => {
                    waiting.remove(&id);
                    self.sorted_elements(id)
                }
            };
            if style.has('t') && line.is_none() {
                open.extend(elements.into_iter().rev().map(|one| (id, distance, Some(one))));
            } else if distance == 0 || !elements.is_empty() {
                self.print_elements(id, &elements, distance, style);
                let below = elements.iter().rev().flat_map(children);
                open.extend(below.map(|child| (child, distance + 1, None)));
            }
        }
    }

    fn print_elements(&mut self, id: Id, elements: &[Element], distance: usize, style: &Style) {
        let indent = "  ".repeat(distance.min(20));
        if style.has('i') {
            for element in elements {
                self.reply += &format!("{indent}{}\n", self.agent.show_element(element));
            }
            return;
        }
        let show = |value: Value| match show_symbol(value, &self.agent.symbols) {
            name if value.is_id() && style.has('v') => format!("<{name}>"),
            name => name,
        };
        let mut lines = vec![format!("{indent}({}", show(id.into()))];
        for element in elements {
            let [_, attr, value] = element.fields.map(show);
            let value = match self.agent.symbols.long_term(element.fields[VALUE]) {
                0 => value,
                object => format!("{value} (@{object})"),
            };
            let pair = format!(" ^{attr} {value}{}", if element.acceptable { " +" } else { "" });
            match lines.last_mut().filter(|line| line.len() + pair.len() < 80) {
                Some(line) => *line += &pair,
                None => lines.push(format!("{indent}      {pair}")),
            }
        }
        self.reply += &(lines.join("\n") + ")\n");
    }
}

fn children(element: &Element) -> impl DoubleEndedIterator<Item = Id> + use<> {
    element.fields.into_iter().skip(ATTR).filter_map(Value::id)
}
