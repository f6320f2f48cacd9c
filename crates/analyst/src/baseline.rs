//! The two baselines of Wray, Kirk and Laird (2024): one call each, and no repairs.

use crate::{Analyst, Error, Formulation, prompt, reply};

impl Analyst<'_> {
    /// The whole formulation from one request.
    pub fn one_shot(&mut self, problem: &str) -> Result<Formulation, Error> {
        let compiler = self.compiler;
        let draft = self
            .formal(prompt::ONE_SHOT, &[("problem", problem)], 0, |reply| compiler.reply(reply))?
            .map_err(|faults| Error::Declined(format!("The formulation has a fault:\n{faults}")))?;
        Ok(Formulation { understood: draft.summary(), source: draft.text, ..Default::default() })
    }

    /// The model's own, unchecked answer: the least cost, or `None` for "no plan exists".
    pub fn direct(&mut self, problem: &str) -> Result<Option<f64>, Error> {
        let reply = self.prose(prompt::DIRECT, &[("problem", problem)])?;
        let answer = reply::marked(&reply, "ANSWER").pop().unwrap_or_default().to_lowercase();
        if answer.contains("unsolvable") {
            return Ok(None);
        }
        let number = answer.split_whitespace().next().unwrap_or_default();
        let number = number.trim_matches(|c: char| !c.is_ascii_digit()).replace(',', "");
        number.parse().map(Some).map_err(|_| Error::Declined("The model gave no answer.".into()))
    }
}
