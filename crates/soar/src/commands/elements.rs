//! `wm`, and the ways in which commands name identifiers and elements.

use super::arguments::Arguments;
use super::{Done, Handler, Session};
use crate::arena::Handle;
use crate::memory::{PrefId, WmeId};
use crate::observe::Filter;
use crate::rete::Element;
use crate::rule::{ID, show_symbol};
use crate::symbols::{Id, Name, Value, known};
use crate::syntax::{Fault, constant};

impl Session<'_> {
    /// An identifier by its name, or `<s>`, `<o>`, `<ss>`, `<ts>` and the like.
    fn find_id(&self, word: &str) -> Option<Id> {
        let depth = self.agent.stack.depth();
        let level = match word {
            "<s>" | "<o>" => depth,
            "<ss>" | "<so>" => depth - 1,
            "<sss>" | "<sso>" => depth.saturating_sub(2),
            "<ts>" | "<to>" => 1,
            _ => {
                let id = self.agent.symbols.find_id(Name::parse(word)?);
                return id.filter(|&id| !self.agent.memory.levels.is_lost(id));
            }
        };
        match level {
            0 => None,
            _ if word.ends_with("o>") => self.agent.selected(level)?.id(),
            _ => Some(self.agent.stack[level].id),
        }
    }

    pub(super) fn id(&self, arguments: &mut Arguments) -> Result<Id, Fault> {
        let word = arguments.word("an identifier")?.text;
        self.find_id(&word).ok_or_else(|| arguments.fault(format!("there is no identifier {word}")))
    }

    /// An element by its timetag.
    pub(super) fn element(&self, arguments: &mut Arguments) -> Result<WmeId, Fault> {
        let timetag: u64 = arguments.number("a timetag")?;
        let mut all = self.agent.all_element_ids();
        all.find(|&wme| self.agent.memory.wmes[wme].element.timetag == timetag)
            .ok_or_else(|| arguments.fault("no element has this timetag"))
    }

    /// An identifier or a constant; none for `*`.
    fn field(&mut self, word: &str) -> Option<Value> {
        let word = Some(word.trim_start_matches('^')).filter(|&word| word != "*")?;
        Some(
            self.find_id(word).map_or_else(|| constant(word, &mut self.agent.symbols), Value::from),
        )
    }

    /// The elements that fit `(id ^attr value [+])`, by identifier.
    pub(super) fn fitting_elements(
        &mut self,
        arguments: &mut Arguments,
    ) -> Result<Vec<Element>, Fault> {
        let words = arguments.parenthesised()?;
        let (acceptable, fields) = match &words[..] {
            [id, attr, value] if attr.starts_with('^') => (false, [id, attr, value]),
            [id, attr, value, plus] if attr.starts_with('^') && plus == "+" => {
                (true, [id, attr, value])
            }
            _ => {
                return Err(arguments.fault("a pattern is like (s1 ^name *), with * for any field"));
            }
        };
        let wanted = fields.map(|word| self.field(word));
        let fits = |element: &Element| {
            element.acceptable == acceptable
                && wanted
                    .iter()
                    .zip(element.fields)
                    .all(|(want, has)| want.is_none_or(|w| w == has))
        };
        let mut found: Vec<_> =
            self.agent.all_elements().map(|wme| wme.element).filter(fits).collect();
        found.sort_by_key(|e| (e.fields[ID].id().map(|id| self.agent.symbols.name(id)), e.timetag));
        Ok(found)
    }

    pub(super) fn working_memory(&mut self, arguments: &mut Arguments) -> Done {
        let handlers: [(&str, Handler); 4] = [
            ("add", |s, a| s.add_element(a)),
            ("remove", |s, a| s.remove_element(a)),
            ("activation", |s, a| s.activation(a)),
            ("watch", |s, a| s.watch_elements(a)),
        ];
        arguments.choice("what to do with working memory", &handlers)?(self, arguments)
    }

    fn add_element(&mut self, arguments: &mut Arguments) -> Done {
        let id = self.id(arguments)?;
        let mut field = |wanted| {
            let given = self.field(&arguments.word(wanted)?.text);
            let (memory, symbols) = (&mut self.agent.memory, &mut self.agent.symbols);
            Ok(given
                .unwrap_or_else(|| memory.new_id(b'I', memory.levels.level(id), symbols).into()))
        };
        let (attr, value) = (field("an attribute")?, field("a value")?);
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
        let wme = self.element(arguments)?;
        let memory = &mut self.agent.memory;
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

    fn watch_elements(&mut self, arguments: &mut Arguments) -> Done {
        const OPTIONS: &str =
            "a add-filter, r remove-filter, l list-filter, R reset-filter, t type";
        const TYPES: [(&str, (bool, bool)); 3] =
            [("adds", (true, false)), ("removes", (false, true)), ("both", (true, true))];
        let (mut action, mut types) = ('l', (true, true));
        while let Some(option) = arguments.flag(OPTIONS)? {
            match option {
                't' => types = arguments.choice("a type of change", &TYPES)?,
                _ => action = option,
            }
        }
        let mut filter = Filter { fields: Default::default(), adds: types.0, removes: types.1 };
        for field in filter.fields.iter_mut().filter(|_| matches!(action, 'a' | 'r')) {
            let value =
                self.field(&arguments.word("an identifier, an attribute and a value")?.text);
            *field = value.map(|value| show_symbol(value, &self.agent.symbols));
        }
        let filters = &mut self.agent.observer.wanted.filters;
        match action {
            'a' => filters.push(filter),
            'r' if !filters.contains(&filter) => {
                return Err(arguments.fault("there is no such filter"));
            }
            'r' => filters.retain(|old| *old != filter),
            'R' => filters.retain(|old| !(old.adds && types.0 || old.removes && types.1)),
            _ => {
                for Filter { fields, adds, removes } in filters {
                    let [id, attr, value] = fields.each_ref().map(|f| f.as_deref().unwrap_or("*"));
                    let (adds, removes) =
                        (if *adds { " adds" } else { "" }, if *removes { " removes" } else { "" });
                    self.reply += &format!("wme filter: ({id} ^{attr} {value}){adds}{removes}\n");
                }
            }
        }
        Ok(())
    }
}
