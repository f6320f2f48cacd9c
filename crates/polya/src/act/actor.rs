//! The BDI agent, with its reasoning put into words.

use std::collections::HashMap;

use polya_base::{count, join_and};
use polya_bdi::{
    Act, Adoption, Agent, Command, Control, Dropping, Note, Percept, Refusal, Space, Wish,
};
use polya_model::{Interpreter, Model, Stop, Style, Value};
use polya_world::DesireId;

use super::Log;
use crate::Status;

/// The most items of one list that a line of the trace spells out.
const SHOWN: usize = 12;

pub struct Actor<'w> {
    pub space: Space<'w>,
    pub agent: Agent<Space<'w>>,
    control: Control,
    /// Why each option was last left out, so that the trace says it once.
    refusals: HashMap<DesireId, Refusal<DesireId>>,
    is_thinking: bool,
}

fn listed(mut items: Vec<String>) -> String {
    if items.len() > SHOWN {
        let rest = format!("and {} more", items.len() - SHOWN);
        items.splice(SHOWN.., [rest]);
    }
    items.join(", ")
}

impl<'w> Actor<'w> {
    pub fn new(space: Space<'w>, control: Control) -> Self {
        let agent = Agent::new(space.beliefs());
        Actor { space, agent, control, refusals: HashMap::new(), is_thinking: false }
    }

    pub fn model(&self) -> &'w Model {
        self.space.world().model()
    }

    pub fn name(&self, desire: DesireId) -> String {
        self.space.world().desires()[desire.index()].name.clone()
    }

    fn names(&self, desires: &[DesireId]) -> String {
        join_and(desires.iter().map(|&desire| self.name(desire)))
    }

    fn facts<'v>(&self, facts: impl Iterator<Item = (usize, &'v Value)>) -> String {
        let model = self.model();
        let fact =
            |(slot, value)| format!("{} = {}", model.slot_name(slot), model.show_slot(slot, value));
        listed(facts.map(fact).collect())
    }

    pub fn step(&mut self, percept: &Percept, log: &mut Log<'_, '_>) -> Result<Command<Act>, Stop> {
        let expected = self.space.expected(self.agent.beliefs())?;
        let mut notes = Vec::new();
        let command = if log.is_quiet {
            self.agent.step(&mut self.space, &self.control, percept, &mut ())?
        } else {
            self.agent.step(&mut self.space, &self.control, percept, &mut notes)?
        };
        let believed = self.agent.beliefs().likeliest().iter().enumerate();
        let news = self.facts(believed.filter(|(slot, value)| expected[*slot] != **value));
        if !news.is_empty() {
            log.say("believe", news, "");
        }
        notes.into_iter().try_for_each(|note| self.tell(note, log))?;
        let was_thinking = std::mem::replace(&mut self.is_thinking, command == Command::Think);
        if self.is_thinking && !was_thinking && matches!(percept, Percept::Sensed(_)) {
            log.say("think", "", "the world goes on meanwhile");
        }
        log.report.intentions = self.agent.intentions().map(|desire| self.name(desire)).collect();
        log.report.expanded = self.space.expanded();
        Ok(command)
    }

    /// Records an action that is about to be taken.
    pub fn announce(&self, act: &Act, log: &mut Log<'_, '_>) {
        let (model, budget) = (self.model(), Default::default());
        log.report.actions.push(model.show_step(&act.step, Style::Plan));
        let code = model.show_step(&act.step, Style::Code);
        let text =
            Interpreter::new(model, &budget).describe(self.agent.beliefs().likeliest(), &act.step);
        let text = if text == code { String::new() } else { text };
        log.say("do", code, text);
    }

    /// Ends a run in which the agent can do no more, and something that is wanted is not achieved.
    pub fn conclude_stuck(&self, log: &mut Log<'_, '_>) {
        let barred = self.space.barred(self.agent.beliefs());
        let barred = join_and(barred.map(|step| self.model().show_step(step, Style::Code)));
        let is_open = self.agent.desires().next().is_some();
        let is_mistaken = |id| {
            let (name, report) = (self.name(id), &log.report);
            self.agent.beliefs().wish(id) == Wish::Achieved
                && report.unmet.contains(&name)
                && !report.achieved.contains(&name)
        };
        if is_open && self.space.ran_out() {
            log.stop_at("effort", "No plan was found within --effort, though there may be one,");
        } else if is_open && !barred.is_empty() {
            log.conclude(Status::Failed, &format!("Gave up, as {barred} kept failing,"));
        } else if is_open || !log.report.intentions.is_empty() {
            log.conclude(Status::Failed, "Stuck without a plan");
        } else if (0..self.space.world().desires().len()).map(DesireId::new).any(is_mistaken) {
            log.conclude(Status::Failed, "Wrongly believed that it had succeeded");
        } else if self.agent.hopeless().is_empty() {
            log.conclude(Status::Failed, "Fell short");
        } else {
            let hopeless = self.names(self.agent.hopeless());
            log.conclude(Status::Failed, &format!("Proved {hopeless} impossible"));
        }
    }

    fn worth(&self, desire: DesireId) -> String {
        match self.agent.beliefs().wish(desire) {
            Wish::Live { value, left: Some(left) } => {
                format!("value {value}, within {}", count(left, "tick"))
            }
            Wish::Live { value, left: None } => format!("value {value}"),
            _ => String::new(),
        }
    }

    fn lapse(&self, desire: DesireId) -> (&'static str, &'static str) {
        match self.agent.beliefs().wish(desire) {
            Wish::Expired { .. } => ("expired", "its deadline has passed"),
            _ => ("undesired", "it is no longer desired"),
        }
    }

    fn tell(&mut self, note: Note<DesireId, Act>, log: &mut Log<'_, '_>) -> Result<(), Stop> {
        const IMPOSSIBLE: &str = "it is proved impossible";
        let (kind, desire, (reason, text)): (_, _, (_, String)) = match note {
            Note::Considered { deliberated, changes } => {
                log.report.situations[2 * usize::from(deliberated) + usize::from(changes)] += 1;
                return Ok(());
            }
            Note::Arose(desire) => {
                self.refusals.remove(&desire);
                let (name, state) = (self.name(desire), self.agent.beliefs().likeliest());
                let text = self.space.world().describe_desire(desire, state);
                let worth = self.worth(desire);
                let text = if text == name { worth } else { format!("{text} ({worth})") };
                log.say("desire", name, text);
                return Ok(());
            }
            Note::Suspended(desire) => {
                log.say("keep", self.name(desire), "it is still intended, with no plan for now");
                return Ok(());
            }
            Note::Unsound => {
                log.say("unsound", "", "the plan would no longer work");
                return Ok(());
            }
            Note::Planned { plan, ends, from_library } => {
                return self.tell_plan(&plan, &ends, from_library, log);
            }
            Note::Lapsed(desire) => {
                let (reason, text) = self.lapse(desire);
                ("lapse", desire, (reason, text.into()))
            }
            Note::Adopted(desire, why) => {
                self.refusals.remove(&desire);
                let why = match why {
                    Adoption::Best => {
                        ("best", "it is the most valuable option that has a plan".into())
                    }
                    Adoption::CompatibleWith(held) => (
                        "compatible",
                        format!("it has a plan that is compatible with {}", self.names(&held)),
                    ),
                    Adoption::Outweighs(rivals) => (
                        "outweighs",
                        format!(
                            "it is worth more than {}, which it rules out",
                            self.names(&rivals)
                        ),
                    ),
                };
                ("adopt", desire, why)
            }
            Note::Dropped(desire, why) => {
                let why = match why {
                    Dropping::Achieved => ("achieved", "it is achieved".into()),
                    Dropping::Impossible => {
                        self.refusals.insert(desire, Refusal::Impossible);
                        ("impossible", IMPOSSIBLE.into())
                    }
                    Dropping::Undesired => (self.lapse(desire).0, self.lapse(desire).1.into()),
                    Dropping::OutweighedBy(rival) => {
                        ("outweighed", format!("{} is worth more", self.name(rival)))
                    }
                    Dropping::PlanEnded => ("plan-ended", "its plan has ended".into()),
                };
                ("drop", desire, why)
            }
            Note::Declined(desire, why) => {
                if self.refusals.insert(desire, why.clone()).as_ref() == Some(&why) {
                    return Ok(());
                }
                let why = match why {
                    Refusal::Impossible => ("impossible", IMPOSSIBLE.into()),
                    Refusal::NoPlan => {
                        ("no-plan", "no plan was found, though it may yet be possible".into())
                    }
                    Refusal::IncompatibleWith(held) => (
                        "incompatible",
                        format!(
                            "no plan was found for it that would not rule out {}",
                            self.names(&held)
                        ),
                    ),
                };
                ("decline", desire, why)
            }
        };
        log.explain(kind, self.name(desire), Some(reason), text);
        Ok(())
    }

    fn tell_plan(
        &mut self,
        plan: &[Act],
        ends: &[DesireId],
        from_library: bool,
        log: &mut Log<'_, '_>,
    ) -> Result<(), Stop> {
        let steps =
            listed(plan.iter().map(|act| self.model().show_step(&act.step, Style::Code)).collect());
        let remarks = [
            (from_library, " (from the library)"),
            (plan.iter().any(|act| !act.luck.is_empty()), " (it needs luck)"),
            (plan.iter().any(|act| act.is_gamble), " (on a guess about what cannot be seen)"),
        ];
        let remarks: String =
            remarks.iter().filter(|remark| remark.0).map(|remark| remark.1).collect();
        log.say("plan", self.names(ends), steps + &remarks);
        let effects = self.space.side_effects(self.agent.beliefs(), plan, ends)?;
        if !effects.is_empty() {
            let effects = self.facts(effects.iter().map(|(slot, value)| (*slot, value)));
            log.say("foresee", effects, "expected, but not intended");
        }
        Ok(())
    }
}
