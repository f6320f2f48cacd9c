//! `preferences`, and `decide predict`: what supports an element, and what would be selected.

use super::arguments::Arguments;
use super::matches::matched_by;
use super::{Done, Session};
use crate::arena::Handle;
use crate::decide::Policy;
use crate::memory::{InstId, Pref};
use crate::observe::Detail;
use crate::rule::{ATTR, ID, Preference, VALUE, show_symbol};
use crate::symbols::{Id, Value, known};
use crate::syntax::constant;

const OPTIONS: &str =
    "0 none, n names, 1 names, N names, t timetags, 2 timetags, w wmes, 3 wmes, o object";

fn heading(kind: Preference) -> &'static str {
    match kind {
        Preference::Acceptable => "acceptables",
        Preference::Require => "requires",
        Preference::Reject => "rejects",
        Preference::Prohibit => "prohibits",
        Preference::Best => "bests",
        Preference::Worst => "worsts",
        Preference::Indifferent => "unary indifferents",
        Preference::Better => "betters",
        Preference::Worse => "worses",
        Preference::Equivalent => "binary indifferents",
        Preference::Numeric => "numeric indifferents",
    }
}

impl Session<'_> {
    pub(super) fn preferences(&mut self, arguments: &mut Arguments) -> Done {
        // `sources` is None if the rules are not to be named.
        let (mut sources, mut whole, mut id, mut attr) = (None, false, None, None);
        while !arguments.is_empty() {
            match arguments.flag(OPTIONS)? {
                Some('o') => whole = true,
                Some('0') => sources = None,
                Some('t' | '2') => sources = Some(Detail::Timetags),
                Some('w' | '3') => sources = Some(Detail::Elements),
                Some(_) => sources = Some(Detail::None),
                None if id.is_none() => id = Some(self.id(arguments)?),
                None if attr.is_some() => break,
                None => {
                    let word = arguments.word("an attribute")?.text;
                    attr = Some(constant(word.trim_start_matches('^'), &mut self.agent.symbols));
                }
            }
        }
        let id = id.unwrap_or(self.agent.stack[self.agent.stack.depth()].id);
        let memory = &self.agent.memory;
        let slots: Vec<(Id, Value, Option<Value>)> = if whole {
            let mut attrs: Vec<_> =
                memory.facts_of(id).map(|f| memory.facts[f].fields[ATTR]).collect();
            attrs.sort_by_cached_key(|&attr| self.agent.symbols.plain(attr));
            attrs.dedup();
            attrs.into_iter().map(|attr| (id, attr, None)).collect()
        } else if attr.is_some() || memory.levels.state_level(id) != 0 {
            vec![(id, attr.unwrap_or(known::OPERATOR), None)]
        } else {
            // What holds the object in working memory.
            let links = self.agent.all_elements().map(|wme| wme.element.fields);
            let mut links: Vec<_> = links.filter(|fields| fields[VALUE] == id.into()).collect();
            links.sort_unstable();
            links.dedup();
            links.iter().filter_map(|f| Some((f[ID].id()?, f[ATTR], Some(f[VALUE])))).collect()
        };
        slots.into_iter().try_for_each(|(id, attr, value)| self.slot(id, attr, value, sources))
    }

    fn slot(&mut self, id: Id, attr: Value, value: Option<Value>, sources: Option<Detail>) -> Done {
        let (agent, memory) = (&*self.agent, &self.agent.memory);
        let fits =
            |fields: [Value; 3]| fields[ATTR] == attr && value.is_none_or(|v| v == fields[VALUE]);
        let facts = memory.facts_of(id).filter(|&fact| fits(memory.facts[fact].fields));
        let mut prefs: Vec<Pref> =
            facts.flat_map(|fact| memory.prefs_of(fact)).map(|pref| memory.prefs[pref]).collect();
        prefs.reverse();
        prefs.sort_by_key(|pref| pref.kind);
        let level = if attr == known::OPERATOR { memory.levels.state_level(id) } else { 0 };
        let (name, attr) = (agent.symbols.name(id), show_symbol(attr, &agent.symbols));
        let mut text = format!("Preferences for {name} ^{attr}:\n");
        for group in prefs.chunk_by(|a, b| a.kind == b.kind) {
            text += &format!("\n{}:\n", heading(group[0].kind));
            for pref in group {
                let value = pref.fields[VALUE];
                let referent = match pref.referent.id().filter(|id| id.is_some()) {
                    Some(_) => format!(" {}", agent.show_operator(pref.referent)),
                    None => agent.show_referent(pref),
                };
                text += &match level {
                    0 => format!("  ({name} ^{attr} {})", show_symbol(value, &agent.symbols)),
                    _ => format!("  {} {}{referent}", agent.show_operator(value), pref.kind.sign()),
                };
                text += if pref.persistent { "  :O" } else { "  :I" };
                if pref.level > 1 {
                    text += &format!("  [level {}]", pref.level);
                }
                text += &sources.map_or("\n".into(), |detail| self.source_of(pref.inst, detail));
            }
        }
        let given = memory.elements(id).map(|wme| &memory.wmes[wme]);
        for wme in given.filter(|wme| level == 0 && wme.fact.is_none() && fits(wme.element.fields))
        {
            text +=
                &format!("  {} from the architecture or input\n", agent.show_element(&wme.element));
        }
        let finalists =
            if level == 0 || value.is_some() { Vec::new() } else { agent.finalists(level) };
        if !finalists.is_empty() {
            text += "\nselection probabilities:\n";
        }
        for (&(operator, value), chance) in finalists.iter().zip(self.chances(&finalists)) {
            text += &format!(
                "  {} = {value:.6} ({:.2}%)\n",
                agent.show_operator(operator),
                100.0 * chance
            );
        }
        self.reply += &text;
        Ok(())
    }

    /// The rule, and what it matched if that is still known.
    fn source_of(&self, id: InstId, detail: Detail) -> String {
        let (agent, inst) = (&*self.agent, &self.agent.memory.insts[id]);
        let matched = if inst.level > 1 {
            agent.show_elements(inst.evidence.iter().map(|evidence| &evidence.element), detail, 6)
        } else if detail != Detail::None
            && inst.holds
            && inst.rule.id.is_some()
            && agent.rules.exists(inst.rule)
        {
            agent.show_match(&matched_by(id, agent).unwrap_or_default(), detail, 6)
        } else {
            String::new()
        };
        format!("\n    From {}{}\n", agent.show_source(id), matched.trim_end())
    }

    /// How likely the exploration policy is to pick each.
    fn chances(&self, finalists: &[(Value, f64)]) -> Vec<f64> {
        let (exploration, count) = (&self.agent.settings.exploration, finalists.len() as f64);
        let values = || finalists.iter().map(|&(_, value)| value);
        let top = values().fold(f64::NEG_INFINITY, f64::max);
        let tops = values().filter(|&value| value == top).count() as f64;
        let weights = values().enumerate().map(|(index, value)| match exploration.policy {
            Policy::First => f64::from(index == 0),
            Policy::Last => f64::from(index + 1 == finalists.len()),
            Policy::Softmax => value.max(0.0),
            Policy::Boltzmann => ((value - top) / exploration.temperature).exp(),
            Policy::EpsilonGreedy => {
                exploration.epsilon / count
                    + f64::from(value == top) * (1.0 - exploration.epsilon) / tops
            }
        });
        let weights: Vec<f64> = weights.collect();
        let total: f64 = weights.iter().sum();
        weights
            .iter()
            .map(|weight| if total > 0.0 { weight / total } else { 1.0 / count })
            .collect()
    }

    /// What the next decision would select, with the preferences as they are.
    pub(super) fn predict(&mut self) -> Done {
        let finalists = self.agent.next_finalists();
        let mut values: Vec<f64> = finalists.iter().map(|&(_, value)| value).collect();
        if values.is_empty() {
            return self.say("none");
        }
        let mut random = self.agent.decider.random.clone();
        let winner = self.agent.settings.exploration.pick(&mut values, &mut random);
        self.say(self.agent.symbols.plain(finalists[winner].0))
    }
}
