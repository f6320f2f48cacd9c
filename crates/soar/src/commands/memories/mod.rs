//! The commands of the long-term memories and of activation.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Arguments;
use super::setup::set;
use super::{Done, Handler, Session};
use crate::rule::show_exactly;
use crate::semantic::activation::{Mode, Refresh};
use crate::semantic::{Item, Lti};
use crate::syntax::{Fault, Part, objects};

/// Refuses any value but `usual` for a setting of a feature that is not built.
fn only(arguments: &mut Arguments, usual: &[&str], feature: &str) -> Done {
    if arguments.accept(usual) { Ok(()) } else { Err(arguments.fault(lacks(feature))) }
}

fn lacks(feature: &str) -> String {
    format!("this agent needs {feature}, which polya does not have yet")
}

impl Session<'_> {
    pub(super) fn semantic(&mut self, arguments: &mut Arguments) -> Done {
        let semantic = &mut self.agent.semantic;
        match arguments.option().as_deref() {
            Some("e" | "enable" | "on") => semantic.on = true,
            Some("d" | "disable" | "off") => semantic.on = false,
            Some("C" | "clear") => semantic.store.clear(),
            Some("i" | "init" | "c" | "commit") => {}
            Some("s" | "set") => return self.semantic_setting(arguments),
            Some("a" | "add") => return self.add_objects(arguments),
            Some("x" | "export") if arguments.is_empty() => return self.export_objects(),
            _ => return Err(arguments.fault(
                "`smem` takes --enable, --disable, --set, --add, --clear, or --export with no file",
            )),
        }
        Ok(())
    }

    fn semantic_setting(&mut self, arguments: &mut Arguments) -> Done {
        let tuning = [
            "timers",
            "lazy-commit",
            "page-size",
            "cache-size",
            "optimization",
            "thresh",
            "append",
            "base-unused-age-offset",
        ];
        if arguments.accept(&tuning)
            || arguments.peek().is_some_and(|name| name.starts_with("spreading-"))
        {
            return Ok(());
        }
        let handlers: [(&str, Handler); 12] = [
            ("learning", |s, a| set(&mut s.agent.semantic.on, a.switch()?)),
            ("initial-variable-id", |s, a| {
                set(&mut s.agent.semantic.store.next, a.positive::<i64>()? as u64)
            }),
            ("activate-on-query", |s, a| {
                set(&mut s.agent.semantic.store.activation.settings.on_query, a.switch()?)
            }),
            ("activate-on-add", |s, a| {
                set(&mut s.agent.semantic.store.activation.settings.on_add, a.switch()?)
            }),
            ("base-decay", |s, a| {
                set(&mut s.agent.semantic.store.activation.settings.decay, a.positive()?)
            }),
            ("base-incremental-threshes", |s, a| {
                a.positive().map(|age| s.agent.semantic.store.activation.settings.ages.push(age))
            }),
            ("activation-mode", |s, a| {
                let modes = [
                    ("recency", Mode::Recency),
                    ("frequency", Mode::Frequency),
                    ("base-level", Mode::BaseLevel),
                ];
                set(
                    &mut s.agent.semantic.store.activation.settings.mode,
                    a.choice("a mode", &modes)?,
                )
            }),
            ("base-update-policy", |s, a| {
                let policies = [
                    ("stable", Refresh::Never),
                    ("naive", Refresh::AtEachQuery),
                    ("incremental", Refresh::AtAges),
                ];
                set(
                    &mut s.agent.semantic.store.activation.settings.refresh,
                    a.choice("a policy", &policies)?,
                )
            }),
            ("database", |_, a| only(a, &["memory"], "a database file")),
            ("path", |_, a| only(a, &[""], "a database file")),
            ("spreading", |_, a| only(a, &["off"], "spreading activation")),
            ("base-inhibition", |_, a| only(a, &["off"], "base-level inhibition")),
        ];
        arguments.choice("a setting of `smem`", &handlers)?(self, arguments)
    }

    fn add_objects(&mut self, arguments: &mut Arguments) -> Done {
        let word = arguments.word("objects in braces")?;
        let facts =
            objects(&word.text, &mut self.agent.symbols).map_err(|fault| word.place(fault))?;
        let store = &mut self.agent.semantic.store;
        for part in facts.iter().flat_map(|(owner, _, value)| [owner, value]) {
            if let Part::Number(lti) = part {
                store.add(*lti, []);
            }
        }
        let mut locals = FxHashMap::default();
        for group in facts.chunk_by(|a, b| a.0 == b.0) {
            let mut item = |part: &Part| match part {
                Part::Const(value) => Item::Const(*value),
                Part::Number(lti) => Item::Object(*lti),
                Part::Local(name) => {
                    Item::Object(*locals.entry(name.clone()).or_insert_with(|| store.create()))
                }
                Part::Alias(name) => {
                    let lti = store.aliases.get(name).copied().unwrap_or_else(|| store.create());
                    store.aliases.insert(name.clone(), lti);
                    Item::Object(lti)
                }
            };
            let Item::Object(lti) = item(&group[0].0) else { continue };
            let facts: Vec<_> = group.iter().map(|(_, attr, value)| (*attr, item(value))).collect();
            store.add(lti, facts);
        }
        Ok(())
    }

    /// `(@1 ^a b ...`, without the closing parenthesis.
    fn object_text(&self, lti: Lti) -> String {
        let symbols = &self.agent.symbols;
        let facts = self.agent.semantic.store.objects[&lti].facts.chunk_by(|a, b| a.0 == b.0).map(
            |facts| {
                let values = facts.iter().map(|(_, item)| match item {
                    Item::Const(value) => format!(" {}", show_exactly(*value, symbols)),
                    Item::Object(lti) => format!(" @{lti}"),
                });
                format!(" ^{}{}", show_exactly(facts[0].0, symbols), values.collect::<String>())
            },
        );
        let mut facts: Vec<String> = facts.collect();
        facts.sort();
        format!("(@{lti}{}", facts.concat())
    }

    fn export_objects(&mut self) -> Done {
        let stored =
            self.agent.semantic.store.objects.iter().filter(|(_, object)| !object.facts.is_empty());
        let lines: String = stored.map(|(&lti, _)| self.object_text(lti) + ")\n").collect();
        self.say(format_args!("smem --add {{\n{lines}}}"))
    }

    /// `@` for all, or `@7` or `@alias` for one.
    pub(super) fn long_term_objects(&self, arguments: &mut Arguments) -> Result<Vec<Lti>, Fault> {
        let (name, store) = (arguments.word("an object")?.text, &self.agent.semantic.store);
        if name == "@" {
            return Ok(store.objects.keys().copied().collect());
        }
        let lti = store
            .aliases
            .get(&*name)
            .copied()
            .or(name[1..].parse().ok())
            .filter(|lti| store.objects.contains_key(lti));
        lti.map(|lti| vec![lti])
            .ok_or_else(|| arguments.fault(format!("semantic memory has no {name}")))
    }

    pub(super) fn print_long_term(&mut self, mut layer: Vec<Lti>, depth: usize) -> Done {
        let mut seen: FxHashSet<Lti> = layer.iter().copied().collect();
        for _ in 0..depth.clamp(1, self.agent.semantic.store.objects.len().max(1)) {
            for lti in std::mem::take(&mut layer) {
                let object = &self.agent.semantic.store.objects[&lti];
                let children = object.facts.iter().filter_map(|fact| {
                    if let Item::Object(child) = fact.1 { Some(child) } else { None }
                });
                layer.extend(children.filter(|&child| {
                    seen.insert(child) && self.agent.semantic.store.objects.contains_key(&child)
                }));
                self.say(format!("{} [{:+.3}])", self.object_text(lti), object.history.level))?;
            }
        }
        Ok(())
    }

    pub(super) fn episodic(&mut self, arguments: &mut Arguments) -> Done {
        self.missing_module(arguments, "episodic memory")
    }

    pub(super) fn activation(&mut self, arguments: &mut Arguments) -> Done {
        self.missing_module(arguments, "working-memory activation")
    }

    /// A module that is not built may be set up, as long as it stays off.
    pub(super) fn missing_module(&mut self, arguments: &mut Arguments, module: &str) -> Done {
        let stays_off = match arguments.option().as_deref() {
            Some("s" | "set") => {
                !arguments.accept(&["learning", "activation"]) || !arguments.switch()?
            }
            Some("d" | "disable" | "off" | "i" | "init" | "clear") => true,
            _ => false,
        };
        if stays_off { Ok(()) } else { Err(arguments.fault(lacks(module))) }
    }
}
