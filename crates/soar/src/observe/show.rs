//! Elements, preferences and states as the trace and the commands print them.

use crate::agent::Agent;
use crate::arena::{Handle, Lists};
use crate::memory::{InstId, Pref, WmeId};
use crate::rete::{Element, Match};
use crate::rule::{RuleId, VALUE, show_symbol};
use crate::symbols::{Id, Value, known};

/// How much to say of the elements of a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    None,
    Timetags,
    Elements,
}

impl Agent {
    /// `(15: S1 ^operator O1 +)`.
    pub(crate) fn show_element(&self, element: &Element) -> String {
        let [id, attr, value] = element.fields.map(|value| show_symbol(value, &self.symbols));
        let plus = if element.acceptable { " +" } else { "" };
        let activation = self.activation_note(element.timetag);
        format!("({}: {id} ^{attr} {value}{activation}{plus})", element.timetag)
    }

    /// Lines to put after a rule's name, each with a line break before it.
    pub(crate) fn show_match(&self, wmes: &[WmeId], detail: Detail, indent: usize) -> String {
        let elements = wmes.iter().map(|&wme| &self.memory.wmes[wme].element);
        self.show_elements(elements, detail, indent)
    }

    pub(crate) fn show_elements<'a>(
        &self,
        elements: impl Iterator<Item = &'a Element>,
        detail: Detail,
        indent: usize,
    ) -> String {
        let parts: Vec<String> = match detail {
            Detail::None => return String::new(),
            Detail::Elements => elements.map(|element| self.show_element(element)).collect(),
            Detail::Timetags => {
                vec![elements.map(|e| e.timetag.to_string()).collect::<Vec<_>>().join(" ")]
            }
        };
        parts.iter().map(|part| format!("\n{:indent$}{part}", "")).collect()
    }

    /// What follows a preference's sign: another operator, or a number as learning has tuned it.
    pub(crate) fn show_referent(&self, pref: &Pref) -> String {
        match self.rules.tuning(self.memory.insts[pref.inst].rule) {
            _ if pref.referent == Value::NONE => String::new(),
            Some(tuning) => format!(" {:.6}", tuning.value()),
            None => format!(" {}", show_symbol(pref.referent, &self.symbols)),
        }
    }

    /// `(S1 ^count 3 + :O)`.
    pub(crate) fn show_preference(&self, pref: &Pref) -> String {
        let [id, attr, value] = pref.fields.map(|value| show_symbol(value, &self.symbols));
        let support = if pref.persistent { " :O" } else { "" };
        format!("({id} ^{attr} {value} {}{}{support})", pref.kind.sign(), self.show_referent(pref))
    }

    /// All that a firing made, in order.
    pub(crate) fn show_preferences_of(&self, inst: InstId) -> Vec<String> {
        let prefs = self.memory.prefs.list(self.memory.insts[inst].prefs, |pref| pref.next_of_inst);
        let mut all: Vec<_> =
            prefs.map(|pref| self.show_preference(&self.memory.prefs[pref])).collect();
        all.reverse();
        all
    }

    /// The matches that wait to fire with that support, each with its state.
    pub(crate) fn pending(&self, persistent: bool) -> impl Iterator<Item = (Match, Id)> {
        self.stack.goals.iter().flat_map(move |goal| {
            let matches = goal.agenda.matches[usize::from(persistent)].iter();
            matches.filter(|&&found| self.rete.is_pending(found)).map(|&found| (found, goal.id))
        })
    }

    /// The file and line that a rule was loaded from.
    pub(crate) fn place_of(&self, rule: RuleId) -> Option<String> {
        let (loaded, file, line) = self.shell.places.get(&rule)?;
        self.rules.exists(*loaded).then(|| format!("{file}:{line}"))
    }

    /// `O1 (start)`.
    pub(crate) fn show_operator(&self, operator: Value) -> String {
        let mut names = self.memory.values(operator, known::NAME);
        let name = names.next().map(|name| format!(" ({})", self.symbols.plain(name)));
        show_symbol(operator, &self.symbols) + &name.unwrap_or_default()
    }

    /// The name of the rule that fired, or what stands for one.
    pub(crate) fn show_source(&self, inst: InstId) -> &str {
        let inst = &self.memory.insts[inst];
        match inst.rule.id.some() {
            Some(rule) if self.rules.exists(inst.rule) => &self.rules[rule].name,
            Some(_) => "an excised rule",
            None if inst.watch.is_some() => "a justification",
            None => "the architecture",
        }
    }

    pub(crate) fn selected(&self, level: u16) -> Option<Value> {
        Some(self.memory.wmes[self.stack[level].operator.some()?].element.fields[VALUE])
    }

    /// The line of the trace for the state at `level`, and for its operator if it has one.
    pub(crate) fn stack_lines(&self, level: u16) -> (String, Option<String>) {
        let (goal, indent) = (&self.stack[level], "   ".repeat(usize::from(level) - 1));
        let impasse = goal.impasse.map(|impasse| format!("({impasse})")).unwrap_or_default();
        (
            format!("{indent}==>S: {} {impasse}", self.symbols.name(goal.id)),
            self.selected(level)
                .map(|value| format!("{indent}   O: {}", self.show_operator(value))),
        )
    }
}
