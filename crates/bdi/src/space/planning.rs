//! Finding plans for intentions, and proving that there can be none.

use polya_base::Number;
use polya_model::{Interpreter, State, Stop, Value};
use polya_world::DesireId;

use super::foresight::Prospect;
use super::view::{Found, Outlook, Question};
use super::{Act, Beliefs, Space, Wish};

impl Space<'_> {
    /// Tries the safest assumptions first: the assumed luck before any, the likeliest state before
    /// the others, and the cheapest plan before the quickest.
    pub(super) fn find_plan(
        &mut self,
        beliefs: &Beliefs,
        ends: &[DesireId],
    ) -> Result<Option<Vec<Act>>, Stop> {
        if ends.iter().any(|&end| beliefs.wish(end).is_expired()) {
            return Ok(None);
        }
        let has_chance = self.model.world.draws.iter().any(|draw| !draw.is_noise);
        let has_deadline = ends.iter().any(|&end| beliefs.wish(end).left().is_some());
        let mut gambles = self.gambles(beliefs);
        gambles.retain(|state| *state != beliefs.state);
        for start in std::iter::once(beliefs.state.clone()).chain(gambles) {
            for (outlook, timed) in [Outlook::Assumed, Outlook::Hoped]
                .into_iter()
                .flat_map(|outlook| [(outlook, false), (outlook, true)])
                .filter(|&(outlook, timed)| {
                    (has_chance || outlook == Outlook::Assumed) && (has_deadline || !timed)
                })
            {
                for agenda in agendas(beliefs, ends) {
                    if let Some(plan) = self.follow(beliefs, &start, &agenda, outlook, timed)?
                        && self.foresee(beliefs, &plan, ends)?.is_some()
                    {
                        return Ok(Some(plan));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Plans for each stage of the agenda from where the one before it ends.
    fn follow(
        &mut self,
        beliefs: &Beliefs,
        start: &State,
        agenda: &[Vec<DesireId>],
        outlook: Outlook,
        timed: bool,
    ) -> Result<Option<Vec<Act>>, Stop> {
        let (mut prospect, mut plan) = (Prospect::at(start.clone(), beliefs), Vec::new());
        for goals in agenda {
            let is_live = |goal: &DesireId| matches!(beliefs.wish(*goal), Wish::Live { .. });
            let question = Question {
                outlook,
                timed,
                starts: Vec::new(),
                recent: Vec::new(),
                goals: goals.clone(),
                guarded: goals.iter().copied().filter(is_live).collect(),
                barred: self.barred(beliefs).cloned().collect(),
            };
            let Some(stage) = self.stage(&prospect, question)? else { return Ok(None) };
            for act in stage {
                if !self.advance(&mut prospect, &act)? {
                    return Ok(None);
                }
                plan.push(Act { is_gamble: *start != beliefs.state, ..act });
            }
        }
        Ok(Some(plan))
    }

    fn stage(&mut self, from: &Prospect, question: Question) -> Result<Option<Vec<Act>>, Stop> {
        if self.interpreter().broken_rule(&from.state)?.is_none() {
            return self.search_from(from, question);
        }
        // The world has broken a rule, so the first step must mend that.
        let mut best = None::<Vec<Act>>;
        for step in self.interpreter().steps()? {
            let (act, mut next) = (Act::plain(step), from.clone());
            if self.can_command(&act.step)
                && !question.barred.contains(&act.step)
                && self.advance(&mut next, &act)?
                && let Some(rest) = self.search_from(&next, question.clone())?
                && best.as_ref().is_none_or(|best| 1 + rest.len() < best.len())
            {
                best = Some([vec![act], rest].concat());
            }
        }
        Ok(best)
    }

    /// Prefers a plan that does not itself make a desire lapse on the way.
    fn search_from(
        &mut self,
        from: &Prospect,
        question: Question,
    ) -> Result<Option<Vec<Act>>, Stop> {
        let (starts, recent) = (vec![from.state.clone()], from.recent.clone());
        let mut question = Question { starts, recent, ..question };
        let desires = self.world.desires();
        question.guarded.retain(|id| self.model.state_read(&desires[id.index()].when).is_some());
        let mut found = self.ask(question.clone())?;
        if matches!(found, Found::Nothing) && !question.guarded.is_empty() {
            found = self.ask(Question { guarded: Vec::new(), ..question })?;
        }
        Ok(if let Found::Plan { acts, .. } = found { Some(acts) } else { None })
    }

    /// Whether a complete search shows that no commands, luck and events bring the desire about in
    /// time, from any state that the agent may be in; or, given a plan, from where that leads.
    pub(super) fn refute(
        &mut self,
        beliefs: &Beliefs,
        plan: &[Act],
        id: DesireId,
    ) -> Result<bool, Stop> {
        let wish = beliefs.wish(id);
        if wish.is_expired() {
            return Ok(true);
        }
        let (starts, recent, spent) = match (plan, self.possible(beliefs)) {
            ([], Some(states)) => (states, beliefs.recent.clone(), 0),
            ([], None) => return Ok(false),
            _ => match self.foresee(beliefs, plan, &[])? {
                Some(Prospect { state, recent, ticks }) => (vec![state], recent, ticks),
                None => return Ok(false),
            },
        };
        // An illegal state is no start for a search, yet a step may lead out of it.
        let mut is_closed = !self.model.is_uncertain();
        for start in &starts {
            is_closed &= self.interpreter().broken_rule(start)?.is_none();
        }
        // By a real clock, an action may take less time than the file says.
        let left = wish.left().filter(|_| !self.setup.is_real || self.model.world.tick.is_none());
        let question = Question {
            outlook: if is_closed { Outlook::Assumed } else { Outlook::Possible },
            timed: left.is_some(),
            starts,
            recent: if is_closed { recent } else { Vec::new() },
            goals: vec![id],
            guarded: Vec::new(),
            barred: Vec::new(),
        };
        Ok(match (self.ask(question)?, left) {
            (Found::Nothing, _) => true,
            (Found::Plan { least: Some(least), .. }, Some(left)) => {
                least > Number::from(left.saturating_sub(spent) as usize)
            }
            _ => false,
        })
    }

    /// The lasting changes that a plan makes, and that no later step and no end depends on. The
    /// agent foresees them, but does not intend them.
    pub fn side_effects(
        &mut self,
        beliefs: &Beliefs,
        plan: &[Act],
        ends: &[DesireId],
    ) -> Result<Vec<(usize, Value)>, Stop> {
        if plan.iter().any(|act| act.is_gamble || !act.luck.is_empty()) {
            return Ok(Vec::new());
        }
        let steps: Vec<_> = plan.iter().map(|act| act.step.clone()).collect();
        let run =
            Interpreter::new(&self.model, &self.budget).replay(&beliefs.state, &steps, false)?;
        let Some(links) = self.links(&run, ends)? else { return Ok(Vec::new()) };
        let serves = |slot| links.iter().any(|link| link.slot == slot && link.producer.is_some());
        let last = run.states().last().unwrap_or_default().into_iter().enumerate();
        Ok(last.filter(|(slot, value)| beliefs.state[*slot] != *value && !serves(*slot)).collect())
    }
}

/// The ways to go about some ends: all at once, or one by one in a few likely orders.
fn agendas(beliefs: &Beliefs, ends: &[DesireId]) -> Vec<Vec<Vec<DesireId>>> {
    let mut urgent = ends.to_vec();
    urgent.sort_by_key(|&end| beliefs.wish(end).left().unwrap_or(u64::MAX));
    let mut together = ends.to_vec();
    together.sort();
    let mut agendas = vec![vec![together]];
    for order in [urgent, ends.to_vec(), ends.iter().rev().copied().collect()] {
        let agenda: Vec<_> = order.into_iter().map(|end| vec![end]).collect();
        if !agendas.contains(&agenda) {
            agendas.push(agenda);
        }
    }
    agendas
}
