//! Planning for conditions that the world's file does not declare, such as a user's instructions.

use polya_model::{Expr, Step, Stop};
use polya_world::DesireId;

use super::view::{Outlook, Question};
use super::{Found, Prospect, Space};

impl Space<'_> {
    /// Gives a closed condition an id, for [`Space::seek`].
    pub fn add_aim(&mut self, condition: Expr) -> DesireId {
        self.aims.push(condition);
        DesireId::new(self.world.desires().len() + self.aims.len() - 1)
    }

    pub(super) fn aim(&self, id: DesireId) -> Option<&Expr> {
        self.aims.get(id.index().checked_sub(self.world.desires().len())?)
    }

    /// A plan that reaches `goal` through states that satisfy `kept`, on the assumed luck or else
    /// on good luck. No event is counted on.
    pub fn seek(
        &mut self,
        from: &Prospect,
        goal: DesireId,
        kept: Vec<DesireId>,
        barred: Vec<Step>,
    ) -> Result<Found, Stop> {
        let question = Question {
            outlook: Outlook::Assumed,
            timed: false,
            starts: vec![from.state.clone()],
            recent: from.recent.clone(),
            // As goals too, so that the steps which keep them are not pruned as irrelevant.
            goals: [&[goal], &kept[..]].concat(),
            guarded: kept,
            barred,
        };
        let has_chance = self.model.world.draws.iter().any(|draw| !draw.is_noise);
        match self.ask(question.clone())? {
            Found::Nothing | Found::Unknown if has_chance => {
                self.ask(Question { outlook: Outlook::Hoped, ..question })
            }
            found => Ok(found),
        }
    }
}
