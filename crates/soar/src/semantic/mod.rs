//! Semantic memory: objects that outlast working memory, stored and recalled through `^smem`.

pub mod activation;
mod request;
mod store;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use store::{Item, Lti, Store};

use crate::agent::Agent;
use crate::memory::{Evidence, Pref, PrefId, WmeId};
use crate::rule::{Action, Body, Condition, Expr, Make, Pattern, Preference, Term};
use crate::symbols::{Id, Value, known};
use request::{Request, augmentations};

#[derive(Default)]
pub struct Semantic {
    pub on: bool,
    pub store: Store,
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

/// The answer to a command, as elements.
struct Reply {
    result: Id,
    level: u16,
    facts: Vec<[Value; 3]>,
}

impl Agent {
    /// Answers each command that has changed. Stores are done after every wave, the rest at output.
    pub(crate) fn serve_semantic_memory(&mut self, stores: bool) {
        for level in (1..=self.stack.depth()).rev() {
            let [_, command, result] = self.stack[level]
                .port
                .frame
                .map(|wme| self.memory.wmes[wme].element.fields[2].id().unwrap_or_default());
            let now = self.survey(command, stores);
            let port = &mut self.stack[level].port;
            let seen = &mut port.seen[usize::from(stores)];
            if now.0 <= seen.0 && now.1 == seen.1 {
                continue;
            }
            *seen = (now.0.max(seen.0), now.1);
            port.results.drain(..).for_each(|pref| self.memory.withdraw(pref));
            if now.1 > 0 {
                self.answer(command, Reply { result, level, facts: Vec::new() });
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

    fn answer(&mut self, command: Id, mut reply: Reply) {
        let mut cue: Vec<WmeId> = self.memory.elements(command).collect();
        let result = reply.result.into();
        let Some(request) = Request::read(command, &self.memory, &self.symbols) else {
            reply.facts.push([result, known::BAD_COMMAND, command.into()]);
            return self.install(&cue, reply);
        };
        let mut copies = FxHashMap::default();
        for (&id, is_new) in request
            .store
            .iter()
            .map(|id| (id, false))
            .chain(request.store_new.iter().map(|id| (id, true)))
        {
            self.remember(id, is_new.then_some(request.relinks), &mut copies);
            reply.facts.push([result, known::SUCCESS, id.into()]);
        }
        let store = &mut self.semantic.store;
        let found = match request.retrieve {
            Some(id) => Some(self.symbols.long_term(id.into()))
                .filter(|lti| store.objects.contains_key(lti)),
            None => request
                .cue(&self.memory, &self.symbols)
                .and_then(|cue| store.best(&cue, &self.symbols)),
        };
        cue.extend(
            request
                .query
                .into_iter()
                .chain(request.negative)
                .flat_map(|id| self.memory.elements(id)),
        );
        let verdict = if found.is_some() { known::SUCCESS } else { known::FAILURE };
        let asked = [request.retrieve, request.query, request.negative].into_iter().flatten();
        reply.facts.extend(asked.map(|id| [result, verdict, id.into()]));
        if let Some(lti) = found {
            if request.retrieve.is_some() || store.activation.settings.on_query {
                store.activation.access(lti, &mut store.objects);
            }
            self.recall(lti, &request, &mut reply);
        }
        self.install(&cue, reply);
    }

    /// Stores one identifier's elements. With `anew`, they go into new objects, to which the
    /// identifiers are linked if it is true.
    fn remember(&mut self, id: Id, anew: Option<bool>, copies: &mut FxHashMap<Id, Lti>) {
        let (store, symbols) = (&mut self.semantic.store, &mut self.symbols);
        let mut item = |value: Value| {
            let Some(id) = value.id() else { return Item::Const(symbols.pin(value)) };
            let old = symbols.long_term(value);
            let lti = if anew.is_none() && old != 0 {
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
        store.empty(lti);
        store.add(lti, facts.into_iter().map(|(attr, item)| (symbols.pin(attr), item)));
        if store.activation.settings.on_add {
            store.activation.access(lti, &mut store.objects);
        } else {
            store
                .objects
                .entry(lti)
                .and_modify(|object| store.activation.refresh(&mut object.history));
        }
    }

    /// Gives an object, and those near it, new identifiers.
    fn recall(&mut self, root: Lti, request: &Request, reply: &mut Reply) {
        let mut ids = FxHashMap::default();
        let mut id_of = |lti: Lti| {
            Value::from(*ids.entry(lti).or_insert_with(|| {
                let id = self.memory.new_id(b'L', reply.level, &mut self.symbols);
                self.symbols.set_long_term(id, if request.unlinked { 0 } else { lti });
                id
            }))
        };
        let mut seen = FxHashSet::from_iter([root]);
        let mut open = VecDeque::from([(root, request.depth)]);
        while let Some((lti, depth)) = open.pop_front() {
            let id = id_of(lti);
            reply.facts.push([
                reply.result.into(),
                if lti == root { known::RETRIEVED } else { known::DEPTH_RETRIEVED },
                id,
            ]);
            for &(attr, item) in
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

    /// Puts a reply in memory, explained as if a rule had matched the cue and made it.
    fn install(&mut self, cue: &[WmeId], reply: Reply) {
        let goal = &mut self.stack[reply.level];
        let inst = self.memory.new_inst(goal.id, reply.level);
        self.memory.insts[inst].holds = false;
        for (action, &fields) in reply.facts.iter().enumerate() {
            let pref = self.memory.new_pref(Pref {
                fields,
                inst,
                action: action as u32,
                ..Pref::default()
            });
            self.memory.assert(pref);
            goal.prefs.extend((reply.level > 1).then_some(pref));
            goal.port.results.extend((fields[0] == reply.result.into()).then_some(pref));
        }
        if reply.level == 1 {
            return;
        }
        let evidence: Vec<Evidence> =
            goal.port.frame.iter().chain(cue).map(|&wme| self.memory.evidence(wme)).collect();
        let (mut body, mut bindings, mut vars) =
            (Body::default(), Vec::new(), FxHashMap::default());
        let mut term = |value: Value| match value.is_id() {
            false => Term::Const(value),
            true => Term::Var(*vars.entry(value).or_insert_with(|| {
                bindings.push(value);
                body.new_var(self.symbols.initial(value))
            })),
        };
        let conditions = evidence
            .iter()
            .map(|e| Condition::Present(Pattern::new(e.element.fields.map(&mut term), false)))
            .collect();
        let actions =
            reply.facts.iter().map(|fields| fields.map(&mut term)).map(|[id, attr, value]| {
                Action::Make(Make {
                    id,
                    attr: Expr::Term(attr),
                    value: Expr::Term(value),
                    preference: Preference::Acceptable,
                    referent: None,
                })
            });
        let actions = actions.collect();
        let inst = &mut self.memory.insts[inst];
        inst.caveats.quiescence = !self.settings.chunking.allow_opaque;
        (inst.body, inst.owns_body) = (Some(Arc::new(Body { conditions, actions, ..body })), true);
        (inst.evidence, inst.bindings) = (evidence, bindings);
    }
}
