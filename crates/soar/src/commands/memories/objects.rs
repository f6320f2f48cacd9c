//! The commands that add, remove, find and show long-term objects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::arguments::Arguments;
use super::super::{Done, Session};
use crate::rule::show_exactly;
use crate::semantic::{Cue, Fact, Item, Lti};
use crate::syntax::{Fault, Part, Pattern, objects, pattern};

impl Session<'_> {
    pub(super) fn add_objects(&mut self, arguments: &mut Arguments) -> Done {
        let word = arguments.word("objects in braces")?;
        let (facts, unread) =
            objects(&word.text, &mut self.agent.symbols).map_err(|fault| word.place(fault))?;
        match unread.map(|fault| word.place(fault)) {
            Some(fault) if self.agent.settings.warnings => self.warnings.push(fault),
            // Knowledge is never dropped in silence.
            Some(fault) => self.host.warn(&fault.message),
            None => {}
        }
        let store = &mut self.agent.semantic.store;
        for part in facts.iter().flat_map(|fact| [&fact.owner, &fact.value]) {
            if let Part::Number(lti) = part {
                store.add(*lti, []);
            }
        }
        let mut locals = FxHashMap::default();
        for group in facts.chunk_by(|a, b| a.owner == b.owner) {
            let mut item = |part| match part {
                &Part::Const(value) => Item::Const(value),
                &Part::Number(lti) => Item::Object(lti),
                Part::Alias(name) => Item::Object(store.alias(name)),
                local => Item::Object(*locals.entry(local).or_insert_with(|| store.create())),
            };
            let Item::Object(lti) = item(&group[0].owner) else { continue };
            let facts: Vec<_> =
                group.iter().map(|it| (it.attr, item(&it.value), it.weight)).collect();
            store.add(lti, facts);
        }
        Ok(())
    }

    /// `None` for a variable.
    fn item(&self, part: &Part, arguments: &Arguments) -> Result<Option<Item>, Fault> {
        let name = match part {
            Part::Const(value) => return Ok(Some(Item::Const(*value))),
            Part::Local(_) | Part::Step(_) => return Ok(None),
            Part::Number(lti) => &format!("@{lti}"),
            Part::Alias(name) => *name,
        };
        self.object(name, arguments).map(|lti| Some(Item::Object(lti)))
    }

    /// By its number or its alias, with or without the `@`.
    fn object(&self, name: &str, arguments: &Arguments) -> Result<Lti, Fault> {
        let (name, store) = (name.strip_prefix('@').unwrap_or(name), &self.agent.semantic.store);
        let lti = store.aliases.get(&format!("@{name}")).copied().or(name.parse().ok());
        lti.filter(|lti| store.objects.contains_key(lti))
            .ok_or_else(|| arguments.fault(format!("semantic memory has no @{name}")))
    }

    /// Removes nothing if some fact is not there, unless it is forced to go on.
    pub(super) fn remove_facts(&mut self, arguments: &mut Arguments) -> Done {
        let word = arguments.word("an object in braces")?;
        let Pattern { owner, features } =
            pattern(&word.text, &mut self.agent.symbols).map_err(|fault| word.place(fault))?;
        let Some(Item::Object(lti)) = self.item(&owner, arguments)? else {
            return Err(arguments.fault("expected a long-term object, as in {(@1 ^name value)}"));
        };
        let mut doomed = FxHashSet::default();
        let mut missing = None;
        for (is_negated, attr, value) in &features {
            if *is_negated || matches!(value, Some(Part::Local(_))) {
                return Err(arguments.fault("a removal can have neither variables nor `-`"));
            }
            let item = value.as_ref().map_or(Ok(None), |value| self.item(value, arguments));
            match item.map(|item| (*attr, item)) {
                Ok(it) if self.agent.semantic.store.objects[&lti].has(it) => _ = doomed.insert(it),
                _ => missing = missing.or(Some(show_exactly(*attr, &self.agent.symbols))),
            }
        }
        let missing = missing.map(|it| arguments.fault(format!("@{lti} has no such ^{it}")));
        if let (false, Some(fault)) = (arguments.accept(&["f", "force"]), missing) {
            return Err(fault);
        }
        let is_named =
            |it: &Fact| [None, Some(it.item)].iter().any(|&item| doomed.contains(&(it.attr, item)));
        self.agent.semantic.store.remove(lti, |fact| features.is_empty() || is_named(fact));
        Ok(())
    }

    /// It does not count as an access.
    pub(super) fn query_objects(&mut self, arguments: &mut Arguments) -> Done {
        let word = arguments.word("a cue in braces")?;
        let Pattern { owner, features } =
            pattern(&word.text, &mut self.agent.symbols).map_err(|fault| word.place(fault))?;
        let mut cue = Cue::default();
        for (is_negated, attr, value) in &features {
            let item = value.as_ref().map_or(Ok(None), |value| self.item(value, arguments))?;
            if *is_negated { &mut cue.unwanted } else { &mut cue.wanted }.push((*attr, item));
        }
        if cue.wanted.is_empty() || !matches!(owner, Part::Local(_)) {
            return Err(arguments.fault("expected a cue, such as {(<x> ^name value -^other)}"));
        }
        let most = if arguments.is_empty() { 1 } else { arguments.positive()? };
        match self.agent.search_semantic_memory(&cue, most) {
            found if found.is_empty() => self.say("No results for query."),
            found => self.print_long_term(found, 1),
        }
    }

    pub(super) fn show_history(&mut self, arguments: &mut Arguments) -> Done {
        let lti = self.object(&arguments.word("an object")?.text, arguments)?;
        self.print_long_term(vec![lti], 1)?;
        let store = &self.agent.semantic.store;
        let history = &store.objects[&lti].history;
        let ages = history.latest.iter().rev().map(|time| format!("-{}", store.now() - time));
        let ages = ages.collect::<Vec<_>>().join(", ");
        self.say(format!("Accesses: {}; the latest at [{ages}]", history.count))
    }

    /// `(@1 ^a b ...`, without the closing parenthesis.
    fn object_text(&self, lti: Lti, with_weights: bool) -> String {
        let (symbols, object) = (&self.agent.symbols, &self.agent.semantic.store.objects[&lti]);
        let facts = object.facts.chunk_by(|a, b| a.attr == b.attr).map(|facts| {
            let values = facts.iter().map(|fact| match fact.item {
                Item::Const(value) => format!(" {}", show_exactly(value, symbols)),
                // With a point, since Soar reads `1e-7` as text.
                Item::Object(lti) if with_weights && fact.weight != 0.0 => {
                    format!(" @{lti} ({:.16e})", fact.weight)
                }
                Item::Object(lti) => format!(" @{lti}"),
            });
            format!(" ^{}{}", show_exactly(facts[0].attr, symbols), values.collect::<String>())
        });
        let mut facts: Vec<String> = facts.collect();
        facts.sort();
        format!("(@{lti}{}", facts.concat())
    }

    /// To a file, or as the reply. The oldest come first, so that ties fall the same way afterwards.
    pub(super) fn export_objects(&mut self, arguments: &mut Arguments) -> Done {
        let path = arguments.word("").ok().map(|word| self.resolve(&word.text));
        let store = &self.agent.semantic.store;
        let mut chosen = match arguments.word("") {
            Ok(word) => self.below(vec![self.object(&word.text, arguments)?], usize::MAX),
            Err(_) => store.numbers(),
        };
        chosen.retain(|lti| !store.objects[lti].facts.is_empty());
        chosen.sort_by_cached_key(|lti| store.objects[lti].facts.iter().map(|it| it.stamp).max());
        let mut aliases: Vec<String> =
            store.aliases.iter().map(|(name, lti)| format!("# {name} is @{lti}\n")).collect();
        aliases.sort();
        let lines: String = chosen.iter().map(|&lti| self.object_text(lti, true) + ")\n").collect();
        // Soar refuses an `--add` of nothing.
        let add = if lines.is_empty() { lines } else { format!("smem --add {{\n{lines}}}\n") };
        let text = add + &aliases.concat();
        match path {
            Some(path) => {
                self.host.save(&path, &text, false).map_err(|why| arguments.fault(why))?
            }
            None => self.reply += &text,
        }
        Ok(())
    }

    /// `@` for all, or `@7` or `@alias` for one.
    pub(in super::super) fn long_term_objects(
        &self,
        arguments: &mut Arguments,
    ) -> Result<Vec<Lti>, Fault> {
        match &*arguments.word("an object")?.text {
            "@" => Ok(self.agent.semantic.store.numbers()),
            name => Ok(vec![self.object(name, arguments)?]),
        }
    }

    /// The objects, and those fewer than `depth` links from them; nearest first.
    fn below(&self, mut found: Vec<Lti>, depth: usize) -> Vec<Lti> {
        let mut seen: FxHashSet<Lti> = found.iter().copied().collect();
        let mut layer = 0..found.len();
        for _ in 1..depth {
            for index in layer.clone() {
                let children = self.agent.semantic.store.objects[&found[index]].children();
                found.extend(children.map(|(child, _)| child).filter(|&child| seen.insert(child)));
            }
            layer = layer.end..found.len();
            if layer.is_empty() {
                break;
            }
        }
        found
    }

    pub(in super::super) fn print_long_term(&mut self, roots: Vec<Lti>, depth: usize) -> Done {
        self.below(roots, depth).into_iter().try_for_each(|lti| {
            let level = self.agent.semantic.store.objects[&lti].history.level.unwrap_or(0.0);
            self.say(format!("{} [{level:+.3}])", self.object_text(lti, false)))
        })
    }
}
