//! Luck: one outcome for each draw, listed or sampled.

use polya_base::{Number, limits};
use polya_model::{Mind, Model, Value};
use polya_task::Routines;

use crate::bits::Bits;
use crate::lower::Parts;

/// One outcome for each draw of a step, as the machine's words outside the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Luck(pub(crate) Vec<u64>);

/// The independent draws of one kind, chance or noise, that are made at every step.
#[derive(Clone, Debug)]
pub struct Draws {
    entries: Vec<Entry>,
    assumed: Luck,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    /// A hash of the name.
    stream: u64,
    bits: Bits,
    outcomes: Vec<Outcome>,
    wheel: Wheel,
}

#[derive(Clone, Debug)]
struct Outcome {
    packed: Vec<u64>,
    probability: Number,
    text: String,
}

/// Turns a random word into one of some alternatives.
#[derive(Clone, Debug)]
pub struct Wheel(Vec<u64>);

impl Wheel {
    /// Each share is exact to within one part in 2^64.
    pub fn new(probabilities: impl Iterator<Item = Number>) -> Wheel {
        let starts = probabilities.scan(0u128, |sum, probability| {
            let start = *sum as u64;
            *sum += ((probability.numerator() as u128) << 64) / probability.denominator() as u128;
            Some(start)
        });
        Wheel(starts.skip(1).collect())
    }

    pub fn spin(&self, random: u64) -> usize {
        self.0.partition_point(|&start| start <= random)
    }
}

/// SplitMix64's step (Steele, Lea and Flood 2014). A seed's runs depend on it, so it never changes.
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}

/// What a world's draws are laid out in.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub model: &'a Model,
    pub lowered: &'a Model,
    pub parts: &'a Parts,
    pub routines: &'a Routines,
    /// The machine's words with every draw as assumed, and no state.
    pub blank: &'a [u64],
}

impl Draws {
    /// The draws as they are, or as one of the minds believes them to be. `None` if an outcome is
    /// too large to store.
    pub(crate) fn new(
        source: Source<'_>,
        noise: bool,
        mind: Option<(usize, &Mind)>,
    ) -> Option<Draws> {
        let Source { model, lowered, parts, routines, blank } = source;
        let (mut words, mut entries) = (blank.to_vec(), Vec::new());
        if let (Some((at, _)), Some(believer)) = (mind, parts.believer) {
            routines.set(lowered, believer, &Value::number(at + 1), &mut words)?;
        }
        let assumed = Luck(words.clone());
        for draw in model.world.draws.iter().filter(|draw| draw.is_noise == noise) {
            let slots = lowered[parts.lifted[&draw.given]].slots.clone();
            for ((slot, key), outcomes) in
                slots.zip(model[draw.given].entries.keys()).zip(&draw.outcomes)
            {
                let mut believed = mind.iter().flat_map(|mind| &mind.1.assumed);
                let believed = believed.find(|own| own.0 == draw.given && own.1 == *key);
                let certain = believed.map(|own| vec![(own.2.clone(), Number::ONE)]);
                let (name, bits) = (lowered.slot_name(slot), Bits::of(routines, [slot]));
                let outcome = |(value, probability): &(Value, Number)| {
                    routines.set(lowered, slot, value, &mut words)?;
                    let (packed, text) =
                        (bits.gather(|at| words[at]).collect(), lowered.show_slot(slot, value));
                    Some(Outcome { packed, probability: *probability, text })
                };
                let outcomes = certain.as_ref().unwrap_or(outcomes).iter().map(outcome);
                let outcomes: Vec<_> = outcomes.collect::<Option<_>>()?;
                let stream = name.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte)));
                let wheel = Wheel::new(outcomes.iter().map(|outcome| outcome.probability));
                entries.push(Entry { name, stream, bits, outcomes, wheel });
            }
        }
        Some(Draws { entries, assumed })
    }

    /// How many joint outcomes there are, unless they are too many to try.
    pub fn count(&self) -> Option<usize> {
        let times = |all: usize, entry: &Entry| all.checked_mul(entry.outcomes.len());
        self.entries.iter().try_fold(1, times).filter(|&count| count <= limits::LUCKS)
    }

    /// The outcomes that make up a joint one. The last draw changes fastest.
    fn digits(&self, mut index: usize) -> impl Iterator<Item = (&Entry, &Outcome)> {
        self.entries.iter().rev().map(move |entry| {
            let outcome = &entry.outcomes[index % entry.outcomes.len()];
            index /= entry.outcomes.len();
            (entry, outcome)
        })
    }

    pub fn nth(&self, index: usize) -> Luck {
        let mut luck = self.assumed();
        self.digits(index).for_each(|(entry, own)| entry.bits.scatter(&own.packed, &mut luck.0));
        luck
    }

    /// The probability of a joint outcome, if it fits in 64 bits.
    pub fn weight(&self, index: usize) -> Option<Number> {
        self.digits(index).try_fold(Number::ONE, |all, (_, own)| all.checked_mul(own.probability))
    }

    /// The luck of one step of a run. Each draw's outcome depends on the seed, the time and its own
    /// name alone: not on what any agent did, nor on which other draws there are.
    pub fn sample(&self, seed: u64, time: u64) -> Luck {
        let (mut luck, moment) = (self.assumed(), mix(mix(seed).wrapping_add(time)));
        for entry in &self.entries {
            let outcome = &entry.outcomes[entry.wheel.spin(mix(moment ^ entry.stream))];
            entry.bits.scatter(&outcome.packed, &mut luck.0);
        }
        luck
    }

    /// The outcomes that planning takes for granted.
    pub fn assumed(&self) -> Luck {
        self.assumed.clone()
    }

    /// As `slip = True, wind = 0`; empty if there are no draws.
    pub fn show(&self, luck: &Luck) -> String {
        let shown = self.entries.iter().filter_map(|entry| {
            let is_drawn =
                |own: &&Outcome| entry.bits.gather(|at| luck.0[at]).eq(own.packed.iter().copied());
            Some(format!("{} = {}", entry.name, entry.outcomes.iter().find(is_drawn)?.text))
        });
        shown.collect::<Vec<_>>().join(", ")
    }
}
