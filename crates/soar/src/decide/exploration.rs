//! The pick among indifferent operators.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Softmax,
    EpsilonGreedy,
    Boltzmann,
    First,
    Last,
}

#[derive(Clone, Debug)]
pub struct Exploration {
    pub policy: Policy,
    pub epsilon: f64,
    pub temperature: f64,
    /// An operator's value is the mean of its numeric preferences, not their sum.
    pub averages: bool,
    /// Whether epsilon and the temperature fall after each decision, and how each does.
    pub reduces: bool,
    pub reductions: [Reduction; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    pub linear: bool,
    pub step: f64,
    pub factor: f64,
}

impl Default for Exploration {
    fn default() -> Self {
        Self {
            policy: Policy::Softmax,
            epsilon: 0.1,
            temperature: 25.0,
            averages: false,
            reduces: false,
            reductions: [Reduction { linear: false, step: 0.0, factor: 1.0 }; 2],
        }
    }
}

impl Exploration {
    pub fn reduce(&mut self) {
        for (value, how) in
            [&mut self.epsilon, &mut self.temperature].into_iter().zip(self.reductions)
        {
            // The temperature divides, so it must stay above 0.
            *value = if how.linear { *value - how.step } else { *value * how.factor }
                .max(f64::MIN_POSITIVE);
        }
    }

    pub fn value(&self, numbers: impl Iterator<Item = f64>) -> f64 {
        let (count, sum) =
            numbers.fold((0.0, 0.0), |(count, sum), number| (count + 1.0, sum + number));
        if self.averages && count > 0.0 { sum / count } else { sum }
    }

    /// The index of the operator picked, given each one's value.
    pub fn pick(&self, values: &mut [f64], random: &mut Rng) -> usize {
        let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        match self.policy {
            Policy::First => return 0,
            Policy::Last => return values.len() - 1,
            Policy::Softmax => {}
            Policy::EpsilonGreedy => {
                let explores = random.f64() < self.epsilon;
                values.iter_mut().for_each(|value| *value = f64::from(explores || *value == top));
            }
            Policy::Boltzmann => {
                values
                    .iter_mut()
                    .for_each(|value| *value = ((*value - top) / self.temperature).exp());
            }
        }
        in_proportion(values, random)
    }
}

/// Weights that are not positive count as 0; if all are, each index is as likely.
fn in_proportion(weights: &[f64], random: &mut Rng) -> usize {
    let positive = || weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
    let Some((last, _)) = positive().next_back() else {
        return random.u64(..weights.len() as u64) as usize;
    };
    let mut left = random.f64() * positive().map(|(_, weight)| weight).sum::<f64>();
    let found = positive().find(|(_, weight)| {
        left -= *weight;
        left < 0.0
    });
    found.map_or(last, |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(policy: Policy, values: [f64; 3]) -> [f64; 3] {
        let exploration =
            Exploration { policy, epsilon: 0.3, temperature: 1.0, ..Exploration::default() };
        let (mut random, mut shares) = (Rng::with_seed(1), [0.0; 3]);
        for _ in 0..20_000 {
            shares[exploration.pick(&mut values.clone(), &mut random)] += 1.0 / 20_000.0;
        }
        shares
    }

    #[test]
    fn each_policy_has_its_distribution() {
        for (policy, values, expected) in [
            (Policy::Softmax, [1.0, 3.0, -5.0], [0.25, 0.75, 0.0]),
            (Policy::Softmax, [0.0, -1.0, 0.0], [1.0 / 3.0; 3]),
            (Policy::EpsilonGreedy, [-2.0, -2.0, -3.0], [0.45, 0.45, 0.1]),
            (Policy::Boltzmann, [900.0, 900.0, 900.0 + 2f64.ln()], [0.25, 0.25, 0.5]),
        ] {
            let found = shares(policy, values);
            assert!(
                (0..3).all(|i| (found[i] - expected[i]).abs() < 0.015),
                "{policy:?}: {found:?}"
            );
        }
    }
}
