//! Semantic memory: objects that outlast working memory, stored and recalled through `^smem`.

pub mod activation;
mod file;
mod index;
mod query;
mod request;
mod spreading;
mod store;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

pub use query::Cue;
pub use store::{Fact, Item, Lti, Store};

use crate::agent::Agent;
use crate::long_term::Reply;
use crate::long_term::storage::Backing;
use crate::memory::{PrefId, WmeId};
use crate::observe::Topic;
use crate::symbols::{Id, Value, known};
use request::{Request, augmentations};
use spreading::Spreading;

#[derive(Default)]
pub struct Stats {
    pub retrieves: u64,
    pub queries: u64,
    pub stores: u64,
}

#[derive(Default)]
pub struct Semantic {
    pub on: bool,
    pub store: Store,
    pub backing: Backing,
    pub spreading: Spreading,
    pub stats: Stats,
}

impl Semantic {
    /// Keeps only the settings and the objects. As in Soar, gaps in their numbers then stay unused.
    pub fn reset(&mut self) {
        (self.stats, self.store.ratings) = Default::default();
        self.store.next = self.store.objects.keys().copied().max().unwrap_or(0);
        self.spreading.reset();
        self.backing.in_use &= self.backing.file.is_none();
    }

    pub fn learn_weights(&mut self) {
        self.spreading.learn(&mut self.store);
    }
}

/// One state's `^smem` link.
#[derive(Default)]
pub struct Port {
    /// The elements `^smem`, `^command` and `^result`.
    pub frame: [WmeId; 3],
    /// The newest timetag and the number of elements when last looked at: for stores, and for the rest.
    seen: [(u64, usize); 2],
    /// What is on `^result`. Some may have been withdrawn.
    pub results: Vec<PrefId>,
}

impl Agent {
    /// Answers each command that has changed. Stores are done after every wave, the rest at output.
    pub(crate) fn serve_semantic_memory(&mut self, stores: bool) {
        self.semantic.backing.attach(&mut self.semantic.store);
        for level in (1..=self.stack.depth()).rev() {
            let Some([command, result]) = self.link_ends(self.stack[level].port.frame) else {
                continue;
            };
            let now = self.survey(command, stores);
            let port = &mut self.stack[level].port;
            let seen = &mut port.seen[usize::from(stores)];
            if now.0 <= seen.0 && now.1 == seen.1 {
                continue;
            }
            *seen = (now.0.max(seen.0), now.1);
            port.results.drain(..).for_each(|pref| self.memory.withdraw(pref));
            if now.1 > 0 {
                let grounds = port.frame.into_iter().chain(self.memory.elements(command)).collect();
                let mut reply = Reply { result, level, grounds, facts: Vec::new() };
                self.answer(command, &mut reply);
                self.stack[level].port.results = self.install(reply);
            }
        }
        self.commit();
    }

    /// The newest timetag and the number of the elements that make up a command.
    fn survey(&self, command: Id, stores: bool) -> (u64, usize) {
        let mut survey = (0, 0);
        let mut note = |wme: WmeId| {
            survey = (survey.0.max(self.memory.wmes[wme].element.timetag), survey.1 + 1)
        };
        for (wme, attr, value) in augmentations(command, &self.memory)
            .filter(|(_, attr, _)| (*attr == known::STORE) == stores)
        {
            note(wme);
            if let Some(id) = value.id().filter(|_| matches!(attr, known::STORE | known::QUERY)) {
                self.memory.elements(id).for_each(&mut note);
            }
        }
        survey
    }

    fn answer(&mut self, command: Id, reply: &mut Reply) {
        let Some(request) = Request::read(command, &self.memory, &self.symbols) else {
            return reply.say(known::BAD_COMMAND, command);
        };
        let mut copies = FxHashMap::default();
        let anew = request.store_new.iter().map(|&id| (id, Some(request.relinks)));
        for (id, anew) in request.store.iter().map(|&id| (id, None)).chain(anew) {
            self.remember(id, anew, &mut copies);
            self.semantic.stats.stores += 1;
            reply.say(known::SUCCESS, id);
        }
        for &id in &request.prohibit {
            self.semantic.store.prohibit(self.symbols.long_term(id.into()));
        }
        self.semantic.stats.queries += u64::from(request.query.is_some());
        let found = match (request.retrieve, request.cue(&self.memory, &self.symbols)) {
            (Some(id), _) => Some(self.symbols.long_term(id.into()))
                .filter(|lti| self.semantic.store.objects.contains_key(lti)),
            (None, cue) => cue.and_then(|cue| self.search_semantic_memory(&cue, 1).pop()),
        };
        let cues = request.query.into_iter().chain(request.negative);
        reply.grounds.extend(cues.flat_map(|id| self.memory.elements(id)));
        let verdict = if found.is_some() { known::SUCCESS } else { known::FAILURE };
        let asked = [request.retrieve, request.query, request.negative].into_iter().flatten();
        asked.for_each(|id| reply.say(verdict, id));
        if let Some(lti) = found {
            self.semantic.stats.retrieves += u64::from(request.retrieve.is_some());
            if request.retrieve.is_some() || self.semantic.store.settings.on_query {
                self.semantic.store.access(lti);
            }
            self.observer.say(Topic::Smem, || format!("Retrieved @{lti}."));
            self.recall(lti, &request, reply);
        }
    }

    /// Up to `most` objects, best first.
    pub(crate) fn search_semantic_memory(&mut self, cue: &Cue, most: usize) -> Vec<Lti> {
        let spread = self.spread();
        self.semantic.store.search(cue, &spread, most, &self.symbols)
    }

    /// Stores one identifier's elements. With `anew`, they go into new objects, to which the
    /// identifiers are linked if it is true.
    fn remember(&mut self, id: Id, anew: Option<bool>, copies: &mut FxHashMap<Id, Lti>) {
        let (store, symbols) = (&mut self.semantic.store, &mut self.symbols);
        let mut item = |value: Value| {
            let Some(id) = value.id() else { return Item::Const(symbols.pin(value)) };
            let old = symbols.long_term(value);
            let lti = if anew.is_none() && old != 0 {
                // The store may have been cleared since the link was made.
                store.add(old, []);
                old
            } else {
                *copies.entry(id).or_insert_with(|| store.create())
            };
            if old == 0 || anew == Some(true) {
                symbols.set_long_term(id, lti);
            }
            Item::Object(lti)
        };
        let Item::Object(lti) = item(id.into()) else { return };
        let named = augmentations(id, &self.memory).filter(|(_, attr, _)| !attr.is_id());
        let facts: Vec<_> = named.map(|(_, attr, value)| (attr, item(value))).collect();
        store.remove(lti, |_| true);
        store.add(lti, facts.into_iter().map(|(attr, item)| (symbols.pin(attr), item, 0.0)));
        self.observer.say(Topic::Smem, || format!("Stored {} as @{lti}.", symbols.name(id)));
        if store.settings.on_add { store.access(lti) } else { store.rate(lti) }
    }

    /// Gives an object, and those near it, new identifiers.
    fn recall(&mut self, root: Lti, request: &Request, reply: &mut Reply) {
        let (mut ids, level) = (FxHashMap::default(), reply.level);
        let mut id_of = |lti: Lti| {
            Value::from(*ids.entry(lti).or_insert_with(|| {
                let id = self.memory.new_id(b'L', level, &mut self.symbols);
                self.symbols.set_long_term(id, if request.unlinked { 0 } else { lti });
                id
            }))
        };
        let mut seen = FxHashSet::from_iter([root]);
        let mut open = VecDeque::from([(root, request.depth)]);
        while let Some((lti, depth)) = open.pop_front() {
            let id = id_of(lti);
            reply.say(if lti == root { known::RETRIEVED } else { known::DEPTH_RETRIEVED }, id);
            for &Fact { attr, item, .. } in
                self.semantic.store.objects.get(&lti).iter().flat_map(|object| &object.facts)
            {
                reply.facts.push(match item {
                    Item::Const(value) => [id, attr, value],
                    Item::Object(child) => {
                        open.extend((depth > 1 && seen.insert(child)).then(|| (child, depth - 1)));
                        [id, attr, id_of(child)]
                    }
                });
            }
        }
    }
}
