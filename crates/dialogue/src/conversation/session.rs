//! A saved conversation: lines of JSON, each with a sum that shows damage. The first is whole. Each
//! later one has the present, and only the ends of the lists that grow, so that a turn costs little.

use polya_base::digest;
use polya_model::{State, Value};
use serde_json::{Value as Json, json};

use super::effect::Lesson;
use super::store::{Loaded, Names, Stored, damaged, lacks};
use super::{Conversation, Turn};
use crate::agent::Order;
use crate::memory::{Episode, Node, Timeline};
use crate::syntax::Tense;

const FORMAT: &str = "polya conversation";
const VERSION: u64 = 1;
/// In the order of a line's `kept`, which says how many of their earlier items stay.
const GROWING: [&str; 3] = ["turns", "episodes", "nodes"];

/// What a file holds so far.
#[derive(Default)]
pub struct Saved {
    is_begun: bool,
    turns: Vec<Turn>,
    episodes: Vec<Episode>,
    nodes: Vec<Node>,
}

/// Makes `old` equal to `new`, and says how many items were so already.
fn catch_up<T: Clone + PartialEq>(old: &mut Vec<T>, new: &[T]) -> usize {
    let kept = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    old.truncate(kept);
    old.extend_from_slice(&new[kept..]);
    kept
}

fn contents(mut line: Json) -> Loaded<Json> {
    match line["version"].as_u64() {
        _ if line["format"] != FORMAT => Err("it is not a saved conversation".into()),
        Some(VERSION)
            if line["contents"].is_object()
                && line["sum"] == digest(line["contents"].to_string().bytes()) =>
        {
            Ok(line["contents"].take())
        }
        Some(VERSION) | None => Err(damaged()),
        Some(version) => Err(format!("it has format version {version}, which needs a later polya")),
    }
}

/// The contents of all the lines as one.
fn merged(text: &str) -> Loaded<Json> {
    let mut whole: Option<Json> = None;
    for line in serde_json::Deserializer::from_str(text).into_iter() {
        let mut later = match line {
            Ok(line) => contents(line)?,
            // A crash cut the last line short, before its reply was shown.
            Err(error) if error.is_eof() && whole.is_some() => break,
            Err(error) => return Err(format!("it is not JSON: {error}")),
        };
        if let Some(mut earlier) = whole {
            for (at, key) in GROWING.into_iter().enumerate() {
                let (Json::Array(mut items), Json::Array(more), Some(kept)) =
                    (earlier[key].take(), later[key].take(), later["kept"][at].as_u64())
                else {
                    return Err(damaged());
                };
                // Otherwise a line is missing.
                (kept <= items.len() as u64).then_some(()).ok_or_else(damaged)?;
                items.splice(kept as usize.., more);
                later[key] = items.into();
            }
            later["first"] = earlier["first"].take();
        }
        whole = Some(later);
    }
    whole.ok_or_else(|| "it is empty".into())
}

impl Conversation<'_> {
    /// The whole conversation, as the first line of a file.
    pub fn save(&self) -> String {
        self.save_since(&mut Saved::default())
    }

    /// The next line of a file that holds `saved`, which then includes that line.
    pub fn save_since(&self, saved: &mut Saved) -> String {
        let (actor, discourse, names) =
            (&self.actor, &self.discourse, &Names::new(self.actor.scene()));
        let state = |state: &State| names.changes(state.iter().enumerate());
        let orders = actor.errands.orders.iter().map(|(number, order)| {
            json!([number, [actor.now.progress[number], order.save(names)]])
        });
        let unknown = actor
            .senses
            .unknown
            .iter()
            .map(|(slot, tried)| json!([names.slots[*slot], tried.save(names)]));
        let mut facts: Vec<_> = actor.scene().facts.iter().cloned().collect();
        facts.sort();
        let past = &actor.past;
        let is_first = !std::mem::replace(&mut saved.is_begun, true);
        let kept = [
            catch_up(&mut saved.turns, &self.turns),
            catch_up(&mut saved.episodes, &past.episodes),
            catch_up(&mut saved.nodes, &past.nodes),
        ];
        let mut contents = json!({
            "space": actor.scene().model.space,
            "seed": self.seed,
            "turns": self.turns[kept[0]..].to_vec().save(names),
            "lessons": self.lessons.save(names),
            "facts": facts.save(names),
            "time": actor.now.time,
            "world": state(&actor.simulator.state()),
            "beliefs": state(&actor.now.state),
            "unknown": unknown.collect::<Json>(),
            "recent": actor.now.recent.save(names),
            "given": actor.given,
            "orders": orders.collect::<Json>(),
            "bans": actor.errands.bans.save(names),
            "episodes": past.episodes[kept[1]..].to_vec().save(names),
            "nodes": past.nodes[kept[2]..].to_vec().save(names),
            "abandoned": actor.past.abandoned,
            "things": discourse.things.save(names),
            "group": discourse.group.save(names),
            "noun": discourse.noun.save(names),
            "event": discourse.event.filter(|event| event.0 == Tense::Past).map(|event| event.1),
        });
        match is_first {
            true => contents["first"] = state(&past.first),
            false => contents["kept"] = json!(kept),
        }
        let contents = contents.to_string();
        format!(
            "{{\"format\":\"{FORMAT}\",\"version\":{VERSION},\"sum\":\"{}\",\"contents\":{contents}}}\n",
            digest(contents.bytes())
        )
    }

    /// Takes up a saved conversation in place of this new one, or says what is wrong with it.
    pub fn resume(&mut self, text: &str) -> Loaded<()> {
        let json = &merged(text)?;
        if json["space"] != self.actor.scene().model.space {
            return Err(format!("it was held in another world, {}", json["space"]));
        }
        for lesson in json["lessons"].as_array().ok_or_else(damaged)? {
            let lesson = Lesson::load(lesson, &Names::new(self.actor.scene()))?;
            self.learn(lesson);
        }
        let names = Names::new(self.actor.scene());
        let mut past = Timeline::new(names.state(json, "first")?);
        names
            .get::<Vec<Episode>>(json, "episodes")?
            .into_iter()
            .for_each(|episode| past.push(episode));
        (past.nodes, past.abandoned) = (names.get(json, "nodes")?, names.get(json, "abandoned")?);
        let event: Option<usize> = names.get(json, "event")?;
        let orders: Vec<(usize, (usize, Order))> = names.get(json, "orders")?;
        if !past.is_whole()
            || event.is_some_and(|node| node >= past.nodes.len())
            || orders.iter().any(|(_, (next, order))| *next >= order.stages.len())
        {
            return Err(damaged());
        }
        let slot = |(name, tried): (String, Vec<Value>)| {
            Ok((*names.by_name.get(&name).ok_or_else(|| lacks(&name))?, tried))
        };
        let unknown =
            names.get::<Vec<_>>(json, "unknown")?.into_iter().map(slot).collect::<Loaded<_>>()?;
        let discourse = crate::meaning::Discourse {
            things: names.get(json, "things")?,
            group: names.get(json, "group")?,
            noun: names.get(json, "noun")?,
            event: event.map(|node| (Tense::Past, node)),
            then: None,
        };
        let (world, beliefs, facts) = (
            names.state(json, "world")?,
            names.state(json, "beliefs")?,
            names.get::<Vec<_>>(json, "facts")?,
        );
        let (time, recent, given, bans) = (
            names.get(json, "time")?,
            names.get(json, "recent")?,
            names.get(json, "given")?,
            names.get(json, "bans")?,
        );
        (self.turns, self.seed, self.discourse) =
            (names.get(json, "turns")?, names.get(json, "seed")?, discourse);
        let actor = &mut self.actor;
        actor.simulator = polya_world::Simulator::new(actor.simulator.world(), self.seed)
            .map_err(|_| damaged())?;
        actor
            .simulator
            .jump(time, &world)
            .ok_or("this world has changed, and cannot be as it was then")?;
        (actor.now.time, actor.now.state, actor.now.recent, actor.given) =
            (time, beliefs, recent, given);
        (actor.past, actor.senses.unknown, actor.errands.bans) = (past, unknown, bans);
        actor.errands.scene.facts = facts.into_iter().collect();
        for (number, (next, order)) in orders {
            actor.now.progress.insert(number, next);
            actor.errands.orders.insert(number, order);
        }
        actor.resume().map_err(|_| "its instructions cannot be planned in this world".into())
    }
}
