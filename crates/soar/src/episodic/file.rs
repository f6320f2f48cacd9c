//! Episodes as rows.

use rustc_hash::FxHashSet;

use super::store::{Edge, Episodes, Node, OPEN, Saved, Span, Target};
use crate::long_term::storage::{Cell, Change, Database, Format, Stored, Table};
use crate::symbols::Symbols;

/// One row, numbered 0.
const CLOCK: Table = Table { name: "clock", columns: &["id", "episodes"], keys: 1 };
/// Either `value` or `child` is null; `last` is if the span still held at the last commit.
const SPANS: Table = Table {
    name: "spans",
    columns: &["id", "parent", "attribute", "value", "child", "object", "first", "last"],
    keys: 1,
};

impl Episodes {
    fn rows<'a>(&self, ids: impl Iterator<Item = usize>, symbols: &'a Symbols) -> Vec<Change<'a>> {
        let mut rows = vec![Change::Put(&CLOCK, vec![Cell::Int(0), Cell::count(self.count)])];
        for id in ids {
            let Span { edge, first, last, object } = self.spans[id];
            let (value, child) = match edge.target {
                Target::Const(value) => (Cell::of(value, symbols), Cell::Null),
                Target::Node(node) => (Cell::Null, Cell::count(node.into())),
            };
            let last = if last == OPEN { Cell::Null } else { Cell::count(last) };
            let [id, parent, object, first] =
                [id as u64, edge.parent.into(), object, first].map(Cell::count);
            let attr = Cell::of(edge.attr, symbols);
            rows.push(Change::Put(
                &SPANS,
                vec![id, parent, attr, value, child, object, first, last],
            ));
        }
        rows
    }

    fn read_span(&mut self, row: &[Cell], symbols: &mut Symbols) -> Option<()> {
        let [id, parent, attr, value, child, object, first, last] = row else { return None };
        let node = |cell: &Cell| Node::try_from(cell.as_count()?).ok();
        let target = match value.as_constant(symbols) {
            Some(value) => Target::Const(value),
            None => Target::Node(node(child).filter(|&node| node <= self.next_node())?),
        };
        let parent = node(parent).filter(|&node| node < self.next_node())?;
        let earliest = self.spans.last().map_or(1, |span| span.first);
        let first = first.as_count().filter(|first| (earliest..=self.count).contains(first))?;
        let last = match last {
            Cell::Null => OPEN,
            last => last.as_count().filter(|last| (first - 1..=self.count).contains(last))?,
        };
        (id.as_count()? == self.spans.len() as u64).then_some(())?;
        let edge = Edge { parent, attr: attr.as_constant(symbols)?, target };
        self.push(Span { edge, first, last, object: object.as_count()? });
        Some(())
    }
}

impl Stored for Episodes {
    const FORMAT: &'static Format = &Format {
        name: "episodic memory",
        command: "epmem",
        signature: *b"PoEp",
        version: 1,
        tables: &[&CLOCK, &SPANS],
    };

    fn load(&mut self, file: &mut dyn Database, symbols: &mut Symbols) -> Result<(), String> {
        let mut loaded = Self::default();
        file.read(&CLOCK, &mut |row| row.get(1)?.as_count().map(|count| loaded.count = count))?;
        file.read(&SPANS, &mut |row| loaded.read_span(row, symbols))?;
        *self = loaded;
        Ok(())
    }

    fn everything<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>> {
        let mut changes = vec![Change::Clear(&SPANS)];
        changes.extend(self.rows(0..self.spans.len(), symbols));
        changes
    }

    fn unsaved<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>> {
        match &self.saved {
            None => self.everything(symbols),
            Some(saved) if saved.episodes == self.count => Vec::new(),
            Some(saved) => {
                let altered = saved.altered.iter().map(|&id| id as usize);
                self.rows(altered.chain(saved.spans..self.spans.len()), symbols)
            }
        }
    }

    fn saved(&mut self) {
        let altered = FxHashSet::default();
        self.saved = Some(Saved { episodes: self.count, spans: self.spans.len(), altered });
    }

    fn clear(&mut self) {
        *self = Self::default();
    }

    fn is_empty(&self) -> bool {
        self.count == 0
    }
}
