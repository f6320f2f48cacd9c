//! The answers to commands on `^epmem.command`.

use rustc_hash::FxHashMap;

use super::cue::Cue;
use super::graph::Mapping;
use super::request::Request;
use super::search::{Period, Search};
use super::store::{Node, ROOT, Target, Time};
use crate::agent::Agent;
use crate::cycle::Phase;
use crate::long_term::Reply;
use crate::observe::Topic;
use crate::stop::Stop;
use crate::symbols::{Id, Value, known};

impl Agent {
    pub(super) fn answer_episodic(&mut self, command: Id, reply: &mut Reply) {
        let last = self.episodic.port(reply.level).retrieved;
        let stats = &mut self.episodic.stats;
        let (asker, time) = match Request::read(command, &self.memory, &self.symbols) {
            None => return reply.say(self.symbols.pinned("status"), known::BAD_COMMAND),
            Some(Request::Query { query, negative, period }) => {
                stats.queries += 1;
                return self.answer_query(query, negative, &period, reply);
            }
            Some(Request::Retrieve(time)) => {
                stats.retrievals += 1;
                (None, time)
            }
            Some(Request::Next(id)) => {
                stats.nexts += 1;
                (Some(id), if last == 0 { 0 } else { last + 1 })
            }
            Some(Request::Previous(id)) => {
                stats.previouses += 1;
                (Some(id), last.saturating_sub(1))
            }
        };
        let exists = self.reconstruct(time, reply).is_some();
        let verdict = if exists { known::SUCCESS } else { known::FAILURE };
        asker.into_iter().for_each(|id| reply.say(verdict, id));
    }

    fn answer_query(
        &mut self,
        query: Id,
        negative: Option<Id>,
        period: &Period,
        reply: &mut Reply,
    ) {
        let cue = Cue::read(query, negative, &self.memory);
        reply.grounds.extend(cue.literals.iter().map(|literal| literal.wme));
        let (balance, graph_match) =
            (self.episodic.settings.balance, self.episodic.settings.graph_match);
        // At output, this cycle's references are in the histories already, and count.
        let now = self.present_cycle() + u64::from(self.cycle.phase == Phase::Output);
        let weights = cue.literals.iter().map(|literal| {
            let timetag = self.memory.wmes[literal.wme].element.timetag;
            let weight = if balance < 1.0 { self.activation_of(timetag, now) } else { 1.0 };
            if literal.negative { -weight } else { weight }
        });
        let weights: Vec<f64> = weights.collect();
        let search = Search { cue: &cue, weights: &weights, period, graph_match };
        let found = match search.best(&self.episodic.store, &self.budget) {
            Ok(found) => found,
            Err(limit) => {
                // The command is still to be answered, if the agent runs again.
                self.episodic.port(reply.level).seen = (0, 0);
                return self.request_stop(Stop::Overrun(limit.into()));
            }
        };
        let stats = &mut self.episodic.stats;
        stats.negative = cue.literals.iter().filter(|literal| literal.negative).count();
        stats.positive = cue.literals.len() - stats.negative;
        let verdict = if found.is_some() { known::SUCCESS } else { known::FAILURE };
        [query].into_iter().chain(negative).for_each(|id| reply.say(verdict, id));
        let Some(found) = found else { return };
        (stats.found, stats.cardinality) = (found.time, found.cardinality);

        let symbols = &mut self.symbols;
        let perfect: f64 =
            cue.leaves().filter(|(_, leaf)| !leaf.negative).map(|(index, _)| weights[index]).sum();
        reply.say(symbols.pinned("cue-size"), symbols.int(cue.leaves().count() as i64));
        reply.say(symbols.pinned("match-cardinality"), symbols.int(found.cardinality));
        reply.say(symbols.pinned("match-score"), symbols.float(found.score));
        let normalized = found.score / (perfect + 0.0);
        reply.say(symbols.pinned("normalized-match-score"), symbols.float(normalized));
        if graph_match {
            reply.say(symbols.pinned("graph-match"), symbols.int(found.mapping.is_some().into()));
        }
        if let (Some(ids), Some(mapping)) = (self.reconstruct(found.time, reply), found.mapping) {
            self.describe(mapping, ids, reply);
        }
    }

    /// `^mapping.node`, with `^cue` and `^retrieved`. As in Soar, an identifier that several elements
    /// lead to has a `^node` for each, and only one of those has `^retrieved`.
    fn describe(&mut self, mapping: Mapping, mut ids: FxHashMap<Node, Id>, reply: &mut Reply) {
        let [attr, node_attr, cue] = ["mapping", "node", "cue"].map(|it| self.symbols.pinned(it));
        let root = self.memory.new_id(b'M', reply.level, &mut self.symbols);
        reply.say(attr, root);
        for (symbol, node) in mapping {
            let entry = self.memory.new_id(b'N', reply.level, &mut self.symbols).into();
            reply.facts.extend([[root.into(), node_attr, entry], [entry, cue, symbol]]);
            reply.facts.extend(ids.remove(&node).map(|id| [entry, known::RETRIEVED, id.into()]));
        }
    }

    /// Gives an episode new identifiers, and returns the one for each node.
    fn reconstruct(&mut self, time: Time, reply: &mut Reply) -> Option<FxHashMap<Node, Id>> {
        let episode = self.episodic.store.episode(time);
        self.episodic.port(reply.level).retrieved = if episode.is_some() { time } else { 0 };
        self.episodic.stats.elements = episode.as_ref().map_or(0, Vec::len);
        let symbols = &mut self.symbols;
        let Some(episode) = episode else {
            reply.say(known::RETRIEVED, symbols.pinned("no-memory"));
            return None;
        };
        self.observer.say(Topic::Epmem, || format!("Retrieved episode {time}."));
        let root = self.memory.new_id(b'R', reply.level, symbols);
        reply.say(known::RETRIEVED, root);
        reply.say(symbols.pinned("memory-id"), symbols.int(time as i64));
        reply.say(known::PRESENT_ID, symbols.int(self.episodic.store.count as i64 + 1));
        let mut ids = FxHashMap::from_iter([(ROOT, root)]);
        for span in episode {
            let value = match span.edge.target {
                Target::Const(value) => value,
                Target::Node(node) => Value::from(*ids.entry(node).or_insert_with(|| {
                    let id =
                        self.memory.new_id(symbols.initial(span.edge.attr), reply.level, symbols);
                    if self.semantic.store.objects.contains_key(&span.object) {
                        symbols.set_long_term(id, span.object);
                    }
                    id
                })),
            };
            reply.facts.push([ids[&span.edge.parent].into(), span.edge.attr, value]);
        }
        Some(ids)
    }
}
