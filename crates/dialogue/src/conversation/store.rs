//! The parts of a conversation as JSON. Objects, variables, operators and words go by name, so that
//! a world may gain more of them.

use std::ops::Range;

use polya_base::Number;
use polya_model::{Comparison, ObjectId, OperatorId, State, Step, Value};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::Turn;
use super::effect::Lesson;
use super::outline::outline;
use crate::agent::{Ban, Due, Order};
use crate::formula::{Atom, Formula, Test};
use crate::lexicon::WordId;
use crate::memory::{Episode, Node, Purpose, Stage};
use crate::scene::Scene;

const COMPARISONS: [(&str, Comparison); 5] = [
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    ("<=", Comparison::LessEqual),
    (">", Comparison::Greater),
    (">=", Comparison::GreaterEqual),
];

pub type Loaded<T> = Result<T, String>;

pub struct Names<'a> {
    pub scene: &'a Scene,
    pub slots: Vec<String>,
    pub by_name: FxHashMap<String, usize>,
}

pub trait Stored: Sized {
    fn save(&self, names: &Names<'_>) -> Json;
    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self>;
}

/// A slot with a value.
struct Change(usize, Value);

pub fn damaged() -> String {
    "it is damaged".into()
}

pub fn lacks(name: &str) -> String {
    format!("it was held in another world: this one has no `{name}`")
}

impl<'a> Names<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let slots: Vec<_> =
            (0..scene.model.slots.len()).map(|slot| scene.model.slot_name(slot)).collect();
        Names { scene, by_name: slots.iter().cloned().zip(0..).collect(), slots }
    }

    pub fn get<T: Stored>(&self, json: &Json, key: &str) -> Loaded<T> {
        T::load(&json[key], self)
    }

    pub fn changes<'v>(&self, all: impl IntoIterator<Item = (usize, &'v Value)>) -> Json {
        all.into_iter().map(|(slot, value)| Change(slot, value.clone()).save(self)).collect()
    }

    /// Slots that the file does not list have their initial values.
    pub fn state(&self, json: &Json, key: &str) -> Loaded<State> {
        let mut state = self.scene.model.starts().swap_remove(0);
        self.get::<Vec<Change>>(json, key)?
            .into_iter()
            .for_each(|Change(slot, value)| state[slot] = value);
        Ok(state)
    }
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Stored for $ty {
            fn save(&self, _: &Names<'_>) -> Json {
                json!(self)
            }

            fn load(json: &Json, _: &Names<'_>) -> Loaded<Self> {
                serde_json::from_value(json.clone()).map_err(|_| damaged())
            }
        }
    )*};
}

macro_rules! records {
    ($($ty:ty { $($field:ident),* })*) => {$(
        impl Stored for $ty {
            fn save(&self, names: &Names<'_>) -> Json {
                json!({ $(stringify!($field): self.$field.save(names)),* })
            }

            fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
                Ok(Self { $($field: names.get(json, stringify!($field))?),* })
            }
        }
    )*};
}

plain!(bool, u64, usize, String, [u64; 2]);
records! {
    Range<usize> { start, end }
    Turn { said, reply }
    Step { operator, arguments }
    Test { comparison, value, of_other }
    Atom { word, arguments, test }
    Stage { literals, text }
    Node { purpose, parent, episodes }
    Due { from, by, is_sharp }
    Order { stages, due }
    Ban { steps, kept, window, text, number }
}

impl<T: Stored> Stored for Vec<T> {
    fn save(&self, names: &Names<'_>) -> Json {
        self.iter().map(|item| item.save(names)).collect()
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        json.as_array().ok_or_else(damaged)?.iter().map(|item| T::load(item, names)).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    fn save(&self, names: &Names<'_>) -> Json {
        self.as_ref().map_or(Json::Null, |inner| inner.save(names))
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        (!json.is_null()).then(|| T::load(json, names)).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn save(&self, names: &Names<'_>) -> Json {
        json!([self.0.save(names), self.1.save(names)])
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        Ok((A::load(&json[0], names)?, B::load(&json[1], names)?))
    }
}

impl Stored for Value {
    fn save(&self, names: &Names<'_>) -> Json {
        let tagged = |tag: &str, items: &[Value]| json!({ tag: items.to_vec().save(names) });
        match self {
            Value::None => Json::Null,
            Value::Bool(truth) => json!(truth),
            Value::Number(number) => json!([number.numerator(), number.denominator()]),
            Value::Object(object) => json!(names.scene.model[*object]),
            Value::Tuple(items) => tagged("tuple", items),
            Value::List(items) => tagged("list", items),
            Value::Set(items) => tagged("set", items),
        }
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        let items = |tag| names.get::<Vec<Value>>(json, tag);
        match json {
            Json::Null => Ok(Value::None),
            Json::Bool(truth) => Ok(Value::Bool(*truth)),
            Json::String(name) => {
                let object =
                    names.scene.model.objects.get_index_of(name).ok_or_else(|| lacks(name))?;
                Ok(Value::Object(ObjectId::new(object)))
            }
            Json::Array(_) => {
                let (above, below) = json[0].as_i64().zip(json[1].as_i64()).ok_or_else(damaged)?;
                Number::ratio(above.into(), below.into()).map(Value::Number).ok_or_else(damaged)
            }
            _ if json.get("tuple").is_some() => items("tuple").map(Value::tuple),
            _ if json.get("list").is_some() => items("list").map(Value::list),
            _ => items("set").map(Value::set),
        }
    }
}

impl Stored for Change {
    fn save(&self, names: &Names<'_>) -> Json {
        json!([names.slots[self.0], self.1.save(names)])
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        let (name, value) = <(String, Value)>::load(json, names)?;
        let (slot, model) =
            (*names.by_name.get(&name).ok_or_else(|| lacks(&name))?, &names.scene.model);
        match model.slots[slot].contains(model, &value) {
            true => Ok(Change(slot, value)),
            false => Err(lacks(&format!("{name} = {}", model.show_slot(slot, &value)))),
        }
    }
}

impl Stored for OperatorId {
    fn save(&self, names: &Names<'_>) -> Json {
        json!(names.scene.model[*self].name)
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        let name = String::load(json, names)?;
        let found = names.scene.model.operators.iter().position(|operator| operator.name == name);
        found.map(OperatorId::new).ok_or_else(|| lacks(&name))
    }
}

impl Stored for WordId {
    fn save(&self, names: &Names<'_>) -> Json {
        json!(names.scene.lexicon[*self].key())
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        let key = String::load(json, names)?;
        let is_it = |word: &crate::lexicon::Word| key.contains(&word.phrase) && word.key() == key;
        names.scene.lexicon.words.iter().position(is_it).map(WordId::new).ok_or_else(|| lacks(&key))
    }
}

impl Stored for Comparison {
    fn save(&self, _: &Names<'_>) -> Json {
        json!(COMPARISONS.iter().find(|row| row.1 == *self).map(|row| row.0))
    }

    fn load(json: &Json, _: &Names<'_>) -> Loaded<Self> {
        COMPARISONS.iter().find(|row| json == row.0).map(|row| row.1).ok_or_else(damaged)
    }
}

impl Stored for Formula {
    fn save(&self, names: &Names<'_>) -> Json {
        match self {
            Formula::Fixed(truth) => json!(truth),
            Formula::Atom(atom) => atom.save(names),
            Formula::Not(inner) => json!({ "not": inner.save(names) }),
            Formula::AtLeast(needed, parts) => {
                json!({ "at_least": needed, "of": parts.save(names) })
            }
        }
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        Ok(match json {
            Json::Bool(truth) => Formula::Fixed(*truth),
            _ if json.get("not").is_some() => names.get::<Formula>(json, "not")?.not_if(true),
            _ if json.get("of").is_some() => {
                Formula::at_least(names.get(json, "at_least")?, names.get::<Vec<_>>(json, "of")?)
            }
            _ => Formula::Atom(Atom::load(json, names)?),
        })
    }
}

impl Stored for Purpose {
    fn save(&self, names: &Names<'_>) -> Json {
        match self {
            Purpose::Step => Json::Null,
            Purpose::Goal(atom) => atom.save(names),
            Purpose::Request(stage) => stage.save(names),
        }
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        match json {
            Json::Null => Ok(Purpose::Step),
            _ if json.get("literals").is_some() => Stage::load(json, names).map(Purpose::Request),
            _ => Atom::load(json, names).map(Purpose::Goal),
        }
    }
}

impl Stored for Episode {
    fn save(&self, names: &Names<'_>) -> Json {
        let changes = names.changes(self.changes.iter().map(|(slot, value)| (*slot, value)));
        json!({ "ticks": [self.start, self.end], "step": self.step.save(names), "changes": changes, "node": self.node })
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        let ([start, end], changes): ([u64; 2], Vec<Change>) =
            (names.get(json, "ticks")?, names.get(json, "changes")?);
        let step: Option<Step> = names.get(json, "step")?;
        if let Some(step) = &step
            && names.scene.model[step.operator].parameters.len() != step.arguments.len()
        {
            return Err(lacks(&names.scene.model.show_step(step, polya_model::Style::Code)));
        }
        let changes = changes.into_iter().map(|Change(slot, value)| (slot, value)).collect();
        Ok(Episode { start, end, step, changes, node: names.get(json, "node")? })
    }
}

impl Stored for Lesson {
    fn save(&self, names: &Names<'_>) -> Json {
        match self {
            Lesson::Noun(noun, meaning) => {
                json!({ "noun": noun, "means": meaning.text, "reading": outline(meaning, names.scene) })
            }
            Lesson::Name(thing, name) => json!({ "name": name, "of": thing.save(names) }),
            Lesson::Told(word, is_noun) => json!({ "word": word, "is_noun": is_noun }),
        }
    }

    fn load(json: &Json, names: &Names<'_>) -> Loaded<Self> {
        if json.get("name").is_some() {
            return Ok(Lesson::Name(names.get(json, "of")?, names.get(json, "name")?));
        } else if json.get("word").is_some() {
            return Ok(Lesson::Told(names.get(json, "word")?, names.get(json, "is_noun")?));
        }
        let (text, shape): (String, String) =
            (names.get(json, "means")?, names.get(json, "reading")?);
        let readings = crate::parse::noun_phrase(
            &names.scene.model,
            &names.scene.lexicon,
            &crate::english::tokens(&text),
        );
        let meaning = readings
            .into_iter()
            .find(|np| np.is_open() && outline(np, names.scene) == shape)
            .ok_or_else(|| lacks(&text))?;
        Ok(Lesson::Noun(names.get(json, "noun")?, meaning))
    }
}
