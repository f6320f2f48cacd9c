//! The three expected utilities. Weights stay whole numbers throughout, and are divided out once.

use num_bigint::BigInt;
use num_integer::Integer;
use polya_base::Limit;
use polya_logic::{Meter, Numbering};
use rustc_hash::FxHashMap;

use crate::controller::Plan;
use crate::situations::Runs;
use crate::{Answer, Body, Controller, Draw, Evidence, Fraction, Id, Rule, System, Utility, Value};

/// How many times' expected rewards are kept as evidence.
const REWARDS_KEPT: usize = 50;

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

fn best(value: Fraction, controller: Controller, exact: bool) -> Answer {
    let controller = controller.simplified();
    Answer { value: Value::Fraction(value), evidence: Evidence::Controller { controller, exact } }
}

/// Backward induction on the states that each time can bring. The policy's memory is the time.
/// From the horizon back to time 1, `each` gets the states, and by state the reward and the best to follow.
fn induct(
    system: &System,
    body: &Body,
    utility: &Utility,
    meter: &Meter,
    mut each: impl FnMut(&[Id], &[BigInt]) -> Result<(), Limit>,
) -> Result<(Fraction, Vec<Rule>), Limit> {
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
        each(&layers[time as usize + 1], &worth)?;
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
    Ok((Fraction::new(sum, unit * self::unit(system, utility)), rules))
}

pub fn capability(
    system: &System,
    body: &Body,
    utility: &Utility,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let (value, rules) = induct(system, body, utility, meter, |_, _| Ok(()))?;
    Ok(best(value, Controller::new(0, rules, Vec::new()), true))
}

/// States with their weights, in lowest terms so that beliefs in proportion are one.
type Belief = Vec<(Id, BigInt)>;

/// Adds up the weights of equal states, and takes out their common factor.
fn reduce(mut weights: Belief) -> (Belief, BigInt) {
    weights.sort_unstable_by_key(|part| part.0);
    let parts = weights.chunk_by(|a, b| a.0 == b.0);
    let mut belief: Belief = parts.map(|p| (p[0].0, p.iter().map(|x| &x.1).sum())).collect();
    let factor = belief.iter().fold(BigInt::ZERO, |factor, part| factor.gcd(&part.1));
    belief.iter_mut().for_each(|part| part.1 /= &factor);
    (belief, factor)
}

/// Induction on weighted beliefs, depth first. A command is tried only if it could beat the best so
/// far were the state in view from then on: the QMDP bound of Littman, Cassandra and Kaelbling.
struct Planner<'a> {
    system: &'a System<'a>,
    body: &'a Body,
    utility: &'a Utility,
    meter: &'a Meter,
    /// By the steps left and the state: its reward and the best that could follow.
    bounds: Vec<FxHashMap<Id, BigInt>>,
    /// By the steps left, what worths and bounds are multiplied by to keep them whole.
    units: Vec<BigInt>,
    known: FxHashMap<(usize, Belief), (BigInt, usize)>,
    plans: Numbering<Plan>,
}

impl Planner<'_> {
    /// The most to be had in the steps that are `left`, and the plan for it.
    fn solve(&mut self, belief: Belief, left: usize) -> Result<(BigInt, usize), Limit> {
        let key = (left, belief);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        self.meter.keep(1024 + 16 * key.1.iter().map(|part| words(&part.1)).sum::<usize>())?;
        let mut seen: Vec<(Id, Id, BigInt)> = Vec::new();
        for (state, weight) in key.1.iter().filter(|_| left > 0) {
            let percepts = self.system.seen(self.body, *state).iter().zip(&self.system.noise);
            seen.extend(percepts.map(|(&percept, noise)| (percept, *state, weight * noise.weight)));
        }
        seen.sort_by_key(|part| part.0);
        let (mut sum, mut plan) = (BigInt::ZERO, Plan::new());
        for part in seen.chunk_by(|a, b| a.0 == b.0) {
            let (worth, command, later) = polya_base::deep(|| self.choose(part, left - 1))?;
            sum += worth;
            plan.push((part[0].0, command, later));
        }
        let solved = (sum, self.plans.insert_full(plan).0);
        self.known.insert(key, solved.clone());
        Ok(solved)
    }

    /// The best command on one percept, with its worth and the plan for the steps `left` after it.
    fn choose(
        &mut self,
        seen: &[(Id, Id, BigInt)],
        left: usize,
    ) -> Result<(BigInt, Id, usize), Limit> {
        let (system, mut options) = (self.system, Vec::new());
        for command in self.body.commands() {
            self.meter.tick(seen.len() * system.luck.len() * words(&self.units[left]))?;
            let outcomes = seen.iter().flat_map(|(_, state, weight)| {
                let each = system.after(self.body, *state, command).iter().zip(&system.luck);
                each.map(move |(&next, luck)| (next, weight * luck.weight))
            });
            let outcomes: Belief = outcomes.collect();
            let bound: BigInt =
                outcomes.iter().map(|(s, weight)| weight * &self.bounds[left][s]).sum();
            options.push((bound, command, outcomes));
        }
        options.sort_by(|a, b| b.0.cmp(&a.0));
        let mut best: Option<(BigInt, Id, usize)> = None;
        for (bound, command, outcomes) in options {
            if best.as_ref().is_some_and(|best| best.0 >= bound) {
                break;
            }
            let (belief, factor) = reduce(outcomes);
            let reward: BigInt =
                belief.iter().map(|(s, w)| w * self.utility.reward[*s as usize]).sum();
            let (later, plan) = self.solve(belief, left)?;
            let worth = (reward * &self.units[left] + later) * factor;
            if best.as_ref().is_none_or(|best| best.0 < worth) {
                best = Some((worth, command, plan));
            }
        }
        Ok(best.unwrap_or_default())
    }
}

pub fn perceptiveness(
    system: &System,
    body: &Body,
    utility: &Utility,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let (mut bounds, mut units, mut noises) = (Vec::new(), vec![BigInt::from(1)], BigInt::from(1));
    induct(system, body, utility, meter, |layer, worth| {
        let unit = &units[bounds.len()] * total(&system.luck) * total(&system.noise);
        meter.keep((1 + layer.len()) * (64 + 8 * words(&unit)))?;
        bounds.push(layer.iter().map(|&state| (state, &worth[state as usize] * &noises)).collect());
        units.push(unit);
        noises *= total(&system.noise);
        Ok(())
    })?;
    let (known, plans) = Default::default();
    let mut planner = Planner { system, body, utility, meter, bounds, units, known, plans };
    let start = system.init.iter().map(|&(state, weight)| (state, weight.into())).collect();
    let (worth, plan) = planner.solve(start, utility.horizon as usize)?;
    let value =
        Fraction::new(worth, &planner.units[utility.horizon as usize] * unit(system, utility));
    Ok(best(value, Controller::following(&planner.plans, plan), false))
}
