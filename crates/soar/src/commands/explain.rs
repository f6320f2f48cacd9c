//! `explain`: why a chunk was learned.

use std::fmt::Write;

use super::arguments::Arguments;
use super::setup::{IGNORED, set};
use super::{Done, Handler, Session};
use crate::observe::{Derivation, Firing, Premise, Source};
use crate::syntax::Fault;

const HOW_TO_RECORD: &str = "`explain all on` records those learned from then on";

impl Session<'_> {
    pub(super) fn explain(&mut self, arguments: &mut Arguments) -> Done {
        let Some(word) = arguments.peek() else { return self.explainer() };
        if self.agent.rules.named(word).is_some() {
            return self.explain_chunk(arguments);
        }
        let handlers: [(&str, Handler); 16] = [
            ("all", |s, a| {
                set(&mut s.agent.observer.wanted.explains_all, a.is_empty() || a.switch()?)
            }),
            ("justifications", |s, a| {
                set(
                    &mut s.agent.observer.wanted.explains_justifications,
                    a.is_empty() || a.switch()?,
                )
            }),
            ("record", |s, a| {
                let rule = s.agent.rules.reference(s.rule(a)?);
                s.agent.observer.wanted.explains_rules.push(rule);
                Ok(())
            }),
            ("list-chunks", |s, _| s.list_derivations(true)),
            ("list-justifications", |s, _| s.list_derivations(false)),
            ("chunk", |s, a| s.explain_chunk(a)),
            ("formation", |s, a| s.about_current(a, formation)),
            ("constraints", |s, a| s.about_current(a, constraints)),
            ("identity", |s, a| s.about_current(a, identity)),
            ("identities", |s, a| s.about_current(a, identity)),
            ("stats", |s, a| s.about_current(a, counts)),
            ("instantiation", |s, a| s.explain_firing(a)),
            ("explanation-trace", |s, a| s.about_current(a, formation)),
            ("wm-trace", |s, a| s.about_current(a, formation)),
            ("after-action-report", |s, a| s.without_effect(a, "off")),
            ("only-chunk-identities", IGNORED),
        ];
        arguments.choice("what to explain", &handlers)?(self, arguments)
    }

    fn explainer(&mut self) -> Done {
        let wanted = &self.agent.observer.wanted;
        self.say(match (wanted.explains_all, wanted.explains_rules.len() as u64) {
            (true, _) => "Every chunk is recorded as it is learned.".into(),
            (false, 0) => "No chunk is recorded as it is learned.".into(),
            (false, rules) => {
                format!("The chunks of {} are recorded.", polya_base::count(rules, "rule"))
            }
        })?;
        self.list_derivations(true)
    }

    fn list_derivations(&mut self, chunks: bool) -> Done {
        let all = self.agent.observer.derivations.iter().filter(|one| one.rule.is_some() == chunks);
        let lines: String =
            all.map(|one| format!("   {} (c {})\n", one.name, one.number)).collect();
        let kind = if chunks { "Chunks" } else { "Justifications" };
        let none = if lines.is_empty() { " none" } else { "" };
        self.reply += &format!("{kind} available for explanation:{none}\n{lines}");
        Ok(())
    }

    /// The one that `explain chunk` chose, or else the newest.
    fn current(&self, arguments: &Arguments) -> Result<&Derivation, Fault> {
        let all = &self.agent.observer.derivations;
        let chosen = all.iter().find(|one| one.number == self.agent.shell.explaining);
        chosen
            .or(all.back())
            .ok_or_else(|| arguments.fault(format!("no chunk is recorded: {HOW_TO_RECORD}")))
    }

    fn about_current(&mut self, arguments: &Arguments, tell: fn(&Derivation) -> String) -> Done {
        self.reply += &tell(self.current(arguments)?);
        Ok(())
    }

    fn explain_chunk(&mut self, arguments: &mut Arguments) -> Done {
        if let Ok(word) = arguments.word("") {
            let named =
                |one: &&Derivation| one.name == word.text || word.text.parse() == Ok(one.number);
            let found =
                self.agent.observer.derivations.iter().rev().find(named).ok_or_else(|| {
                    arguments.fault(format!("no chunk {} is recorded: {HOW_TO_RECORD}", word.text))
                })?;
            self.agent.shell.explaining = found.number;
        }
        let (derivation, rules) = (self.current(arguments)?, &self.agent.rules);
        let Derivation { name, number, occasion, results, firings, .. } = derivation;
        let rule = derivation.rule.filter(|&rule| rules.exists(rule));
        let mut text =
            rule.map(|rule| rules[rule.id].show(&self.agent.symbols) + "\n").unwrap_or_default();
        let _ = writeln!(text, "{name} (c {number}) was learned {occasion}.\n\nResults:");
        results.iter().for_each(|result| _ = writeln!(text, "   {result}"));
        text += "\nThey rest on these elements of higher states:\n";
        let mut grounds: Vec<(&str, usize)> = Vec::new();
        for (index, premise) in premises(derivation).filter(|(_, p)| p.source == Source::Above) {
            if grounds.iter().all(|(known, _)| *known != premise.element) {
                grounds.push((&premise.element, index));
            }
        }
        let width = grounds.iter().map(|(element, _)| element.len().min(60)).max().unwrap_or(0);
        for (element, index) in grounds {
            let _ = writeln!(text, "   {element:width$}  tested by {}", label(firings, index));
        }
        text += "\nThrough these firings:\n";
        (0..firings.len()).for_each(|index| _ = writeln!(text, "   {}", label(firings, index)));
        if firings.iter().any(|firing| !firing.computed.is_empty()) {
            text += &format!("\n{}", identity(derivation));
        }
        self.say(
            text + "\n`explain instantiation N` shows one firing, and `explain formation` all.",
        )
    }

    fn explain_firing(&mut self, arguments: &mut Arguments) -> Done {
        let number: usize = arguments.positive()?;
        let Derivation { firings, name, .. } = self.current(arguments)?;
        if number > firings.len() {
            return Err(
                arguments.fault(format!("the firings of {name} are 1 to {}", firings.len()))
            );
        }
        self.reply += &firing(firings, number - 1);
        Ok(())
    }
}

fn label(firings: &[Firing], index: usize) -> String {
    format!("i {} ({})", index + 1, firings[index].rule)
}

/// Each with the index of its firing.
fn premises(derivation: &Derivation) -> impl Iterator<Item = (usize, &Premise)> {
    let firings = derivation.firings.iter().enumerate();
    firings.flat_map(|(index, firing)| firing.premises.iter().map(move |premise| (index, premise)))
}

fn firing(firings: &[Firing], index: usize) -> String {
    let Firing { premises, actions, .. } = &firings[index];
    let widest = |text: fn(&Premise) -> &str| premises.iter().map(|p| text(p).len().min(60)).max();
    let (left, middle) =
        (widest(|p| &p.condition).unwrap_or(0), widest(|p| &p.element).unwrap_or(0));
    let mut text = label(firings, index) + "\n";
    for Premise { condition, element, source, .. } in premises {
        let source = match source {
            Source::Above => "of a higher state".into(),
            Source::Firing(maker) => format!("made by {}", label(firings, *maker)),
            Source::Architecture => "made by the architecture".into(),
            Source::Absent => "absent".into(),
        };
        let _ = writeln!(text, "   {condition:left$}  {element:middle$}  {source}");
    }
    text += "   -->\n";
    actions.iter().for_each(|action| _ = writeln!(text, "   {action}"));
    text
}

fn formation(derivation: &Derivation) -> String {
    let firings = (0..derivation.firings.len()).map(|index| firing(&derivation.firings, index));
    format!("The formation of {}:\n\n{}", derivation.name, firings.collect::<Vec<_>>().join("\n"))
}

fn constraints(derivation: &Derivation) -> String {
    let tests = premises(derivation).filter(|(_, premise)| premise.constrains);
    let lines = tests.map(|(index, Premise { condition, element, .. })| {
        format!("   {}: {condition} on {element}\n", label(&derivation.firings, index))
    });
    match lines.collect::<String>() {
        lines if lines.is_empty() => {
            format!("The firings of {} test only equality.\n", derivation.name)
        }
        lines => {
            format!("The firings of {} test more than equality here:\n{lines}", derivation.name)
        }
    }
}

fn identity(derivation: &Derivation) -> String {
    let mut lines = String::new();
    for firing in &derivation.firings {
        for line in firing.computed.iter().map(|action| format!("   {action} in {}\n", firing.rule))
        {
            if !lines.contains(&line) {
                lines += &line;
            }
        }
    }
    if lines.is_empty() {
        return "No firing tested a computed value, so no computation makes the chunk specific.\n"
            .into();
    }
    format!("Firings tested what these actions computed, so their arguments stay literal:\n{lines}")
}

fn counts(derivation: &Derivation) -> String {
    let count =
        |source| premises(derivation).filter(|(_, premise)| premise.source == source).count();
    format!(
        "{}: {} results, {} firings, {} conditions, of which {} on higher states and {} negated\n",
        derivation.name,
        derivation.results.len(),
        derivation.firings.len(),
        premises(derivation).count(),
        count(Source::Above),
        count(Source::Absent)
    )
}
