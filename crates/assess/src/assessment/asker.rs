//! Which algorithm answers each question, and which answers follow from others.

use polya_base::{Budget, Limit};
use polya_logic::Meter;

use super::{Assessment, Known};
use crate::capable::{Effectors, capable};
use crate::game::Game;
use crate::mind::Thinker;
use crate::situations::Runs;
use crate::{
    Answer, Controller, Evidence, OfAgent, OfBody, OfTask, Order, Question, Utility, Value,
    beliefs, compare, expected, memory, profiles, task,
};

fn because(truth: bool, reasons: &[Question]) -> Answer {
    Answer::truth(truth, Evidence::Because(reasons.to_vec()))
}

/// The work on one question.
pub struct Asker<'s, 'a> {
    pub all: &'s Assessment<'a>,
    pub budget: &'s Budget,
    pub meter: Meter,
}

impl<'s, 'a> Asker<'s, 'a> {
    pub fn answer(&self, question: Question) -> Result<Answer, Limit> {
        match question {
            Question::Task(property) => self.of_task(property),
            Question::Body(property, body) => self.of_body(property, body),
            Question::Agent(property, agent) => self.of_agent(property, agent),
            Question::AtLeast(order, a, b) if order.is_of_bodies() => self.bodies(order, a, b),
            Question::AtLeast(order, a, b) => self.agents(order, a, b),
        }
    }

    fn ask(&self, question: Question) -> Known {
        self.all.ask(question, self.budget)
    }

    fn runs(&self, index: usize) -> Result<&'s Runs<'a>, Limit> {
        let (system, cell) = (self.all.system, &self.all.runs[index]);
        if let Some(runs) = cell.get() {
            return Ok(runs);
        }
        let agent = &system.agents[index];
        let runs = Runs::new(system, system.body(agent), &agent.controller, &self.meter)?;
        self.meter.keep(runs.situations.bytes())?;
        self.all.held.set(self.all.held.get() + runs.situations.bytes());
        Ok(cell.get_or_init(|| runs))
    }

    fn game(&self, index: usize) -> Result<&'s Game<Effectors<'a>>, Limit> {
        let (system, cell) = (self.all.system, &self.all.games[index]);
        if let Some(game) = cell.get() {
            return Ok(game);
        }
        let arena = Effectors { system, body: &system.bodies[index] };
        let game = Game::solve(arena, system.task.kind, &self.meter)?;
        Ok(cell.get_or_init(|| game))
    }

    fn utility(&self) -> &'a Utility {
        self.all.system.utility.as_ref().expect("the question applies")
    }

    fn thinker(&self, agent: usize) -> Option<Thinker<'a>> {
        let (system, agent) = (self.all.system, &self.all.system.agents[agent]);
        Some(Thinker { system, body: system.body(agent), mind: agent.mind.as_ref()? })
    }

    /// `decisive` if any of the answers is, even where others are unknown.
    fn combine(&self, decisive: bool, parts: &[Question]) -> Result<Answer, Limit> {
        let mut unknown = None;
        for &part in parts {
            match self.ask(part) {
                Ok(answer) if answer.holds() == decisive => return Ok(because(decisive, &[part])),
                Ok(_) => {}
                // More time may yet help.
                Err(limit) => unknown = unknown.filter(|&old| old == Limit::Time).or(Some(limit)),
            }
        }
        unknown.map_or(Ok(because(!decisive, parts)), Err)
    }

    fn of_task(&self, property: OfTask) -> Result<Answer, Limit> {
        let (system, meter) = (self.all.system, &self.meter);
        let independent = Question::Task(OfTask::Independent);
        match property {
            OfTask::Consistent => task::consistent(system, meter),
            OfTask::Independent => task::independent(system, meter),
            OfTask::Achievable => {
                let each = (0..system.bodies.len()).map(|b| Question::Body(OfBody::Perceptive, b));
                self.combine(true, &each.collect::<Vec<_>>())
            }
            OfTask::Inevitable => {
                self.combine(false, &[independent, Question::Task(OfTask::Achievable)])
            }
            OfTask::DefaultAchievable => {
                let (idle, mut tapes) = (Controller::reflex([]), Vec::new());
                for (index, body) in system.bodies.iter().enumerate() {
                    match Runs::new(system, body, &idle, meter)?.losing_tape(meter)? {
                        Some(tape) => tapes.push(tape),
                        None if self.ask(independent)?.holds() => {
                            return Ok(because(false, &[independent]));
                        }
                        None => return Ok(Answer::truth(true, Evidence::Idle(index))),
                    }
                }
                Ok(Answer::truth(false, Evidence::IdleLoses(tapes)))
            }
        }
    }

    fn of_body(&self, property: OfBody, index: usize) -> Result<Answer, Limit> {
        let (system, meter) = (self.all.system, &self.meter);
        let body = &system.bodies[index];
        let (ideal, own) = match property {
            OfBody::Capable => return capable(self.game(index)?, meter),
            OfBody::ExpectedCapability => {
                return expected::capability(system, body, self.utility(), meter);
            }
            OfBody::Perceptive => (OfBody::Capable, OfAgent::Successful),
            OfBody::ExpectedPerceptiveness => {
                (OfBody::ExpectedCapability, OfAgent::ExpectedSuccess)
            }
        };
        // The answer lies between an agent's on this body and that of an exact sensor.
        let question = Question::Body(ideal, index);
        let ideal = self.ask(question)?;
        let Evidence::Controller { controller, .. } = &ideal.evidence else {
            return Ok(because(false, &[question]));
        };
        let value = ideal.value.clone();
        if system.sees_exactly(body) {
            let controller = controller.on_percepts(system, body);
            return Ok(Answer {
                value,
                evidence: Evidence::Controller { controller, exact: false },
            });
        }
        for (at, agent) in system.agents.iter().enumerate().filter(|a| a.1.body == index) {
            if self.ask(Question::Agent(own, at)).is_ok_and(|own| own.value == value) {
                let controller = agent.controller.clone();
                let evidence = Evidence::Controller { controller, exact: false };
                return Ok(Answer { value, evidence });
            }
        }
        match property {
            OfBody::Perceptive => beliefs::perceptive(self.game(index)?, meter),
            _ => expected::perceptiveness(system, body, self.utility(), meter),
        }
    }

    fn of_agent(&self, property: OfAgent, agent: usize) -> Result<Answer, Limit> {
        use OfAgent::*;
        let (meter, own) = (&self.meter, |property| Question::Agent(property, agent));
        let thinker = || self.thinker(agent).expect("the question applies");
        match property {
            Successful => self.runs(agent)?.successful(meter),
            Reflexive => memory::reflexive(self.runs(agent)?, meter),
            MinMemory => match self.ask(own(Reflexive))? {
                reflex if reflex.holds() => {
                    Ok(Answer { value: Value::Count(1), ..(*reflex).clone() })
                }
                _ => memory::min_memory(self.runs(agent)?, meter),
            },
            ExpectedSuccess => expected::success(self.runs(agent)?, self.utility(), meter),
            Predictive | Interpretive => thinker().is_right(property == Predictive, meter),
            PredictedSuccess => thinker().predicted_success(meter),
            Rational => match &self.ask(own(PredictedSuccess))?.value {
                Value::Starts(wins) => thinker().rational(self.runs(agent)?, wins, meter),
                _ => unreachable!("predicted success is a list of starts"),
            },
            UtilityRational => thinker().utility_rational(self.runs(agent)?, self.utility(), meter),
            Sound => self.combine(false, &[Predictive, Interpretive, Rational].map(own)),
        }
    }

    fn agents(&self, order: Order, a: usize, b: usize) -> Result<Answer, Limit> {
        let plain = |truth, why| Ok(Answer::truth(truth, Evidence::Plain(why)));
        match (order, self.thinker(a).zip(self.thinker(b))) {
            (Order::Successful | Order::Reactive | Order::Reflexive, _) if a == b => {
                plain(true, "They are the same agent.")
            }
            (Order::Successful | Order::Reactive, _) => {
                let both = [self.runs(a)?, self.runs(b)?];
                compare::never_behind(both, self.utility(), order == Order::Reactive, &self.meter)
            }
            (Order::Reflexive, _) => {
                let reflexive = [a, b].map(|agent| Question::Agent(OfAgent::Reflexive, agent));
                if self.ask(reflexive[0])?.holds() {
                    return Ok(because(true, &reflexive[..1]));
                } else if self.ask(reflexive[1])?.holds() {
                    return Ok(because(false, &reflexive));
                }
                let both = [a, b].map(|agent| Question::Agent(OfAgent::MinMemory, agent));
                let (a, b) = (self.ask(both[0])?, self.ask(both[1])?);
                let fits =
                    matches!((&a.value, &b.value), (Value::Count(a), Value::Count(b)) if a <= b);
                Ok(because(fits, &both))
            }
            (_, None) => plain(false, "They do not both have a mind."),
            (Order::Sound, _) => {
                let models =
                    [Order::Predictive, Order::Interpretive].map(|o| Question::AtLeast(o, a, b));
                let choices = [a, b].map(|agent| Question::Agent(OfAgent::UtilityRational, agent));
                self.combine(false, [models, choices].as_flattened())
            }
            (_, Some((a, b))) => a.errs_within(b, order == Order::Predictive, &self.meter),
        }
    }

    fn bodies(&self, order: Order, first: usize, second: usize) -> Result<Answer, Limit> {
        let system = self.all.system;
        let (a, b) = (&system.bodies[first], &system.bodies[second]);
        let plain = |truth, why| Ok(Answer::truth(truth, Evidence::Plain(why)));
        if first == second {
            return plain(true, "They are the same body.");
        }
        if order == Order::Capable {
            let moves = a.moves();
            if b.moves().iter().all(|step| moves.contains(step)) {
                return plain(true, "The first can make every move that the second can.");
            } else if let Some(answer) = self.outdone(OfBody::ExpectedCapability, first, second) {
                return Ok(answer);
            }
            let exact = [a, b].map(|body| system.with_exact_sensor(body));
            return profiles::matches(system, exact.each_ref(), self.utility(), &self.meter);
        } else if !a.same_effects(b) {
            return plain(false, "Their effectors differ.");
        } else if let Some(table) = profiles::translation(system, a, b) {
            return Ok(Answer::truth(true, Evidence::Translation(table)));
        }
        // Where noise counts, a mean may be above all that the worst noise leaves.
        let is_steady = b.see.chunks(system.noise.len()).all(|p| p.iter().all(|x| *x == p[0]));
        match is_steady.then(|| self.outdone(OfBody::ExpectedPerceptiveness, first, second)) {
            Some(Some(answer)) => Ok(answer),
            _ => profiles::matches(system, [a, b], self.utility(), &self.meter),
        }
    }

    /// The second body's best controller has no match if its mean is above the first body's best.
    fn outdone(&self, best: OfBody, first: usize, second: usize) -> Option<Answer> {
        let [a, b] = [first, second].map(|body| self.ask(Question::Body(best, body)).ok());
        let (a, b) = (a?, b?);
        match (&a.value, &b.value, &b.evidence) {
            (Value::Fraction(a), Value::Fraction(b), Evidence::Controller { controller, .. })
                if a.is_below(b) =>
            {
                Some(Answer::truth(false, Evidence::Unmatched(controller.clone())))
            }
            _ => None,
        }
    }
}
