//! Long-term objects as rows.

use super::activation::{History, Prohibition};
use super::store::{Fact, Item, Lti, Object, Store, Unsaved};
use crate::long_term::storage::{Cell, Change, Database, Format, Stored, Table};
use crate::symbols::Symbols;

/// One row, numbered 0.
const CLOCK: Table = Table { name: "clock", columns: &["id", "accesses"], keys: 1 };
const OBJECTS: Table = Table {
    name: "objects",
    columns: &["id", "activation", "accesses", "first", "latest", "prohibition"],
    keys: 1,
};
/// Either `value` or `child` is null.
const FACTS: Table = Table {
    name: "facts",
    columns: &["object", "stamp", "attribute", "value", "child", "weight"],
    keys: 2,
};
const ALIASES: Table = Table { name: "aliases", columns: &["name", "object"], keys: 1 };

const PROHIBITIONS: [Prohibition; 3] =
    [Prohibition::None, Prohibition::Pending, Prohibition::Applied];

impl Store {
    /// Each object comes with whether to write its facts too.
    fn rows<'a>(
        &'a self,
        objects: Vec<(Lti, bool)>,
        aliases: impl Iterator<Item = &'a String>,
        symbols: &'a Symbols,
    ) -> Vec<Change<'a>> {
        let mut rows = vec![Change::Put(&CLOCK, vec![Cell::Int(0), Cell::count(self.clock)])];
        for (lti, with_facts) in objects {
            let Object { facts, history, .. } = &self.objects[&lti];
            let [id, count, first, prohibition] =
                [lti, history.count, history.first, history.prohibition as u64].map(Cell::count);
            let level = history.level.map_or(Cell::Null, Cell::Float);
            let latest: Vec<String> = history.latest.iter().map(u64::to_string).collect();
            let latest = Cell::Text(latest.join(" ").into());
            rows.push(Change::Put(&OBJECTS, vec![id, level, count, first, latest, prohibition]));
            rows.extend(with_facts.then_some(Change::Delete(&FACTS, Cell::count(lti))));
            for fact in facts.iter().filter(|_| with_facts) {
                let (value, child) = match fact.item {
                    Item::Const(value) => (Cell::of(value, symbols), Cell::Null),
                    Item::Object(child) => (Cell::Null, Cell::count(child)),
                };
                let weight = if fact.weight == 0.0 { Cell::Null } else { Cell::Float(fact.weight) };
                let ([id, stamp], attr) =
                    ([lti, fact.stamp].map(Cell::count), Cell::of(fact.attr, symbols));
                rows.push(Change::Put(&FACTS, vec![id, stamp, attr, value, child, weight]));
            }
        }
        rows.extend(aliases.map(|name| {
            Change::Put(&ALIASES, vec![Cell::Text(name.into()), Cell::count(self.aliases[name])])
        }));
        rows
    }

    fn read_object(&mut self, row: &[Cell]) -> Option<()> {
        let [id, level, count, first, Cell::Text(latest), prohibition] = row else { return None };
        let is_past = |time: &u64| *time <= self.clock;
        let latest = latest.split_whitespace().map(|time| time.parse().ok().filter(is_past));
        let latest: Vec<u64> = latest.collect::<Option<_>>()?;
        let history = History {
            level: level.as_float(),
            count: count.as_count().filter(|&count| count >= latest.len() as u64)?,
            first: first.as_count().filter(is_past)?,
            prohibition: *PROHIBITIONS.get(prohibition.as_count()? as usize)?,
            latest,
        };
        let lti = id.as_count().filter(|&lti| lti > 0)?;
        self.accessed.extend(history.latest.last().map(|&time| (time, lti)));
        self.objects.insert(lti, Object { history, ..Object::default() });
        self.next = lti;
        Some(())
    }

    fn known(&self, cell: &Cell) -> Option<Lti> {
        cell.as_count().filter(|lti| self.objects.contains_key(lti))
    }

    fn read_fact(&mut self, row: &[Cell], symbols: &mut Symbols) -> Option<()> {
        let [id, stamp, attr, value, child, weight] = row else { return None };
        let item = value.as_constant(symbols).map(Item::Const);
        let fact = Fact {
            attr: attr.as_constant(symbols)?,
            item: item.or_else(|| self.known(child).map(Item::Object))?,
            stamp: stamp.as_count()?,
            weight: weight.as_float().unwrap_or(0.0),
        };
        let lti = id.as_count()?;
        let object = self.objects.get_mut(&lti)?;
        object.facts.push(fact);
        object.weighted |= fact.weight != 0.0;
        self.index.insert(lti, &fact, object.history.rank());
        (self.stamps, self.facts) = (self.stamps.max(fact.stamp), self.facts + 1);
        Some(())
    }

    fn replace(&mut self, other: Self) {
        let settings = std::mem::take(&mut self.settings);
        *self = Self { settings, revision: self.revision + 1, ..other };
    }
}

impl Stored for Store {
    const FORMAT: &'static Format = &Format {
        name: "semantic memory",
        command: "smem",
        signature: *b"PoSm",
        version: 1,
        tables: &[&CLOCK, &OBJECTS, &FACTS, &ALIASES],
    };

    fn load(&mut self, file: &mut dyn Database, symbols: &mut Symbols) -> Result<(), String> {
        let mut loaded = Self::default();
        file.read(&CLOCK, &mut |row| row.get(1)?.as_count().map(|clock| loaded.clock = clock))?;
        file.read(&OBJECTS, &mut |row| loaded.read_object(row))?;
        file.read(&FACTS, &mut |row| loaded.read_fact(row, symbols))?;
        file.read(&ALIASES, &mut |row| {
            let [Cell::Text(name), object] = row else { return None };
            loaded.aliases.insert(name.to_string(), loaded.known(object)?);
            Some(())
        })?;
        for object in loaded.objects.values_mut() {
            object.facts.sort_unstable_by_key(|fact| (fact.attr, fact.item));
        }
        self.replace(loaded);
        Ok(())
    }

    fn everything<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>> {
        let objects = self.numbers().into_iter().map(|lti| (lti, true)).collect();
        let cleared = Self::FORMAT.tables.iter().map(|table| Change::Clear(table));
        cleared.chain(self.rows(objects, self.aliases.keys(), symbols)).collect()
    }

    fn unsaved<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>> {
        match &self.unsaved {
            None => self.everything(symbols),
            Some(unsaved) if unsaved.objects.is_empty() => Vec::new(),
            Some(Unsaved { objects, aliases }) => {
                let mut objects: Vec<_> = objects.iter().map(|(&lti, &it)| (lti, it)).collect();
                objects.sort_unstable();
                self.rows(objects, aliases.iter(), symbols)
            }
        }
    }

    fn saved(&mut self) {
        self.unsaved = Some(Unsaved::default());
    }

    fn clear(&mut self) {
        self.replace(Self::default());
    }

    fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }
}
