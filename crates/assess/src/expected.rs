//! The three expected utilities. Weights stay whole numbers throughout, and are divided out once.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use polya_base::Limit;
use polya_logic::{Meter, Numbering};

use crate::situations::Runs;
use crate::system::sorted;
use crate::{Answer, Body, Controller, Draw, Evidence, Id, Rule, System, Utility, Value};

/// How many times' expected rewards are kept as evidence.
const REWARDS_KEPT: usize = 50;

/// In lowest terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction(BigInt, BigInt);

impl Fraction {
    /// `below` is positive.
    pub fn new(above: impl Into<BigInt>, below: impl Into<BigInt>) -> Fraction {
        let (above, below) = (above.into(), below.into());
        let common = above.gcd(&below);
        Fraction(above / &common, below / &common)
    }

    pub fn is_below(&self, other: &Fraction) -> bool {
        &self.0 * &other.1 < &other.0 * &self.1
    }

    /// Rounded to six places.
    pub fn decimal(&self) -> String {
        let millionths: BigInt = (&self.0 * 2_000_000u32 + &self.1).div_floor(&(&self.1 * 2u32));
        let sign = if millionths < BigInt::ZERO { "-" } else { "" };
        let digits = format!("{:0>7}", millionths.magnitude().to_string());
        let (whole, part) = digits.split_at(digits.len() - 6);
        format!("{sign}{whole}.{part}").trim_end_matches('0').trim_end_matches('.').into()
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.0)?;
        if self.1 == 1.into() { Ok(()) } else { write!(out, "/{}", self.1) }
    }
}

fn total(draws: &[Draw]) -> BigInt {
    draws.iter().map(|draw| BigInt::from(draw.weight)).sum()
}

/// What sums over the initial states are to be divided by.
fn unit(system: &System, utility: &Utility) -> BigInt {
    system.init.iter().map(|start| BigInt::from(start.1)).sum::<BigInt>() * utility.denominator
}

/// The cost of one operation on a number of this size.
fn words(number: &BigInt) -> usize {
    8 + number.bits() as usize / 64
}

/// Carries the weight of each situation forwards.
pub fn success(runs: &Runs, utility: &Utility, meter: &Meter) -> Result<Answer, Limit> {
    let (all, system) = (&runs.situations, runs.situations.system);
    let scale = total(&system.luck) * total(&system.noise);
    let mut layer: Vec<(Id, BigInt)> = (0..).zip(system.init.iter().map(|s| s.1.into())).collect();
    let mut weights = vec![BigInt::ZERO; all.len()];
    let (mut sum, mut unit, mut rewards) = (BigInt::ZERO, unit(system, utility), Vec::new());
    for _ in 0..utility.horizon {
        meter.afford(32 * all.len() + 16 * words(&unit) * layer.len())?;
        let mut reached = Vec::new();
        for (situation, weight) in layer {
            for ((noise, luck), next) in runs.steps(situation) {
                meter.tick(words(&weight))?;
                if weights[next as usize] == BigInt::ZERO {
                    reached.push(next);
                }
                let (noise, luck) = (&system.noise[noise as usize], &system.luck[luck as usize]);
                weights[next as usize] += &weight * noise.weight * luck.weight;
            }
        }
        layer = reached.iter().map(|&at| (at, std::mem::take(&mut weights[at as usize]))).collect();
        let reward = |(at, weight): &(Id, BigInt)| weight * utility.reward[all.state(*at) as usize];
        let reward: BigInt = layer.iter().map(reward).sum();
        unit *= &scale;
        sum = sum * &scale + &reward;
        if rewards.len() < REWARDS_KEPT {
            rewards.push(Fraction::new(reward, unit.clone()));
        }
    }
    Ok(Answer {
        value: Value::Fraction(Fraction::new(sum, unit)),
        evidence: Evidence::Rewards(rewards),
    })
}

fn best(value: Fraction, rules: Vec<Rule>, exact: bool) -> Answer {
    let controller = Controller::new(0, rules, Vec::new()).simplified();
    Answer { value: Value::Fraction(value), evidence: Evidence::Controller { controller, exact } }
}

/// Backward induction on the states that each time can bring. The policy's memory is the time.
pub fn capability(
    system: &System,
    body: &Body,
    utility: &Utility,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let mut layers = vec![system.starts().collect::<Vec<_>>()];
    let mut met_at = vec![0; system.states.count];
    for time in 1..=utility.horizon {
        let mut layer = Vec::new();
        for &state in &layers[time as usize - 1] {
            meter.tick(body.effects.len() * system.luck.len())?;
            let all = body.commands().flat_map(|command| system.after(body, state, command));
            layer
                .extend(all.filter(|&&s| std::mem::replace(&mut met_at[s as usize], time) != time));
        }
        meter.keep(64 + 28 * layer.len())?;
        layers.push(layer);
    }
    let (scale, mut unit) = (total(&system.luck), BigInt::from(1));
    // By state, the best to be had from the next time on, in `unit`s.
    let (mut worth, mut rules) = (vec![BigInt::ZERO; system.states.count], Vec::new());
    for time in (0..utility.horizon).rev() {
        meter.afford((32 + 16 * words(&unit)) * worth.len())?;
        for &state in &layers[time as usize + 1] {
            worth[state as usize] += &unit * utility.reward[state as usize];
        }
        let mut found = Vec::new();
        for &state in &layers[time as usize] {
            meter.tick(body.effects.len() * system.luck.len() * words(&unit))?;
            let mean = |command| -> BigInt {
                let outcomes = system.after(body, state, command).iter().zip(&system.luck);
                outcomes.map(|(&next, luck)| &worth[next as usize] * luck.weight).sum()
            };
            let options = body.commands().rev().map(|command| (command, mean(command)));
            let (command, most) = options.max_by(|a, b| a.1.cmp(&b.1)).unwrap_or_default();
            let next = (time + 1).min(utility.horizon - 1);
            rules.push(Rule { memory: time, percept: state, command, next });
            found.push((state, most));
        }
        found.into_iter().for_each(|(state, most)| worth[state as usize] = most);
        unit *= &scale;
    }
    let sum: BigInt = system.init.iter().map(|&(s, weight)| &worth[s as usize] * weight).sum();
    Ok(best(Fraction::new(sum, unit * self::unit(system, utility)), rules, true))
}

/// States with their weights, in lowest terms so that beliefs in proportion are one.
type Belief = Vec<(Id, BigInt)>;

/// A percept and a command, which lead to `factor` times a belief of the next layer.
struct Edge {
    from: usize,
    percept: Id,
    command: Id,
    to: usize,
    factor: BigInt,
}

/// Adds up the weights of equal states, and takes out their common factor.
fn reduce(mut weights: Belief) -> (Belief, BigInt) {
    weights.sort_unstable_by_key(|part| part.0);
    let parts = weights.chunk_by(|a, b| a.0 == b.0);
    let mut belief: Belief = parts.map(|p| (p[0].0, p.iter().map(|x| &x.1).sum())).collect();
    let factor = belief.iter().fold(BigInt::ZERO, |factor, part| factor.gcd(&part.1));
    belief.iter_mut().for_each(|part| part.1 /= &factor);
    (belief, factor)
}

/// The beliefs that follow `layer`, and the edges to them in order.
fn advance(
    system: &System,
    body: &Body,
    layer: &Numbering<Belief>,
    meter: &Meter,
) -> Result<(Numbering<Belief>, Vec<Edge>), Limit> {
    let (mut following, mut edges, mut bytes) = (Numbering::default(), Vec::new(), 0);
    for (from, belief) in layer.iter().enumerate() {
        let mut seen: Vec<(Id, Id, BigInt)> = Vec::new();
        for (state, weight) in belief {
            let percepts = system.seen(body, *state).iter().zip(&system.noise);
            seen.extend(percepts.map(|(&percept, noise)| (percept, *state, weight * noise.weight)));
        }
        seen.sort_by_key(|part| part.0);
        for part in seen.chunk_by(|a, b| a.0 == b.0) {
            for command in body.commands() {
                let size = part.len() * system.luck.len() * words(&part[0].2);
                meter.tick(8 * size)?;
                let outcomes = part.iter().flat_map(|(_, state, weight)| {
                    let each = system.after(body, *state, command).iter().zip(&system.luck);
                    each.map(move |(&next, luck)| (next, weight * luck.weight))
                });
                let (belief, factor) = reduce(outcomes.collect());
                let held = 64 + 8 * belief.iter().map(|part| words(&part.1)).sum::<usize>();
                let (to, is_new) = following.insert_full(belief);
                bytes += if is_new { held } else { 0 };
                meter.keep(2 * size_of::<Edge>() + 16 * words(&factor))?;
                meter.afford(2 * bytes)?;
                edges.push(Edge { from, percept: part[0].0, command, to, factor });
            }
        }
    }
    Ok((following, edges))
}

/// Backward induction on weighted beliefs. The policy's memory is the time and the belief.
pub fn perceptiveness(
    system: &System,
    body: &Body,
    utility: &Utility,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let start: Belief = system.init.iter().map(|&(state, weight)| (state, weight.into())).collect();
    let (mut layer, mut steps) = (Numbering::from_iter([start]), Vec::new());
    for _ in 0..utility.horizon {
        let (following, edges) = advance(system, body, &layer, meter)?;
        let reward = |belief: &Belief| -> BigInt {
            belief.iter().map(|(state, weight)| weight * utility.reward[*state as usize]).sum()
        };
        steps.push((layer.len(), edges, following.iter().map(reward).collect::<Vec<_>>()));
        layer = following;
    }
    let (scale, mut unit) = (total(&system.luck) * total(&system.noise), BigInt::from(1));
    let (mut worth, mut chosen) = (vec![BigInt::ZERO; layer.len()], Vec::new());
    for (beliefs, edges, rewards) in steps.iter().rev() {
        worth.iter_mut().zip(rewards).for_each(|(worth, reward)| *worth += reward * &unit);
        let (mut before, mut choices) = (vec![BigInt::ZERO; *beliefs], vec![Vec::new(); *beliefs]);
        for options in edges.chunks(body.effects.len()) {
            meter.tick(options.len() * words(&unit))?;
            let options = options.iter().rev().map(|edge| (edge, &worth[edge.to] * &edge.factor));
            if let Some((edge, most)) = options.max_by(|a, b| a.1.cmp(&b.1)) {
                before[edge.from] += most;
                choices[edge.from].push(edge);
            }
        }
        worth = before;
        chosen.push(choices);
        unit *= &scale;
    }
    let (mut rules, mut reached, mut first) = (Vec::new(), vec![0], 0);
    while let Some(choices) = chosen.pop() {
        let following = sorted(reached.iter().flat_map(|&at| &choices[at]).map(|edge| edge.to));
        for (memory, &belief) in (first..).zip(&reached) {
            for &&Edge { percept, command, to, .. } in &choices[belief] {
                let later = first + (reached.len() + following.partition_point(|&b| b < to)) as Id;
                let next = if chosen.is_empty() { memory } else { later };
                rules.push(Rule { memory, percept, command, next });
            }
        }
        (first, reached) = (first + reached.len() as Id, following);
    }
    Ok(best(Fraction::new(worth.swap_remove(0), unit * self::unit(system, utility)), rules, false))
}
