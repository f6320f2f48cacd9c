//! Answers questions about one system, each once, and shares out the time among them.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use polya_base::{Budget, Limit, Progress};
use polya_logic::Meter;
use rustc_hash::FxHashMap;

use crate::capable::{Effectors, capable};
use crate::game::Game;
use crate::mind::Thinker;
use crate::situations::Runs;
use crate::{
    Answer, Body, Controller, Evidence, OfAgent, OfBody, OfTask, Order, Question, System, Utility,
    Value, beliefs, compare, expected, memory, profiles, task,
};

/// The time that each hard question gets at first. Each later round gives eight times as much.
const FIRST_SHARE: Duration = Duration::from_millis(250);

type Known = Result<Rc<Answer>, Limit>;

pub struct Assessment<'a> {
    pub system: &'a System<'a>,
    budget: Budget,
    answers: RefCell<FxHashMap<Question, Known>>,
    /// By agent.
    runs: Vec<OnceCell<Runs<'a>>>,
    /// By body.
    games: Vec<OnceCell<Game<Effectors<'a>>>>,
    winnable: OnceCell<Result<bool, Limit>>,
    /// The bytes of the system and of `runs`.
    held: Cell<usize>,
}

fn because(truth: bool, reasons: &[Question]) -> Answer {
    Answer::truth(truth, Evidence::Because(reasons.to_vec()))
}

impl<'a> Assessment<'a> {
    pub fn new(system: &'a System<'a>, budget: &Budget) -> Self {
        Assessment {
            system,
            budget: budget.clone(),
            answers: RefCell::default(),
            runs: system.agents.iter().map(|_| OnceCell::new()).collect(),
            games: system.bodies.iter().map(|_| OnceCell::new()).collect(),
            winnable: OnceCell::new(),
            held: system.bytes().into(),
        }
    }

    /// Answers the linear questions, and then the rest in rounds of growing length, so that one
    /// hopeless question does not starve the others.
    pub fn settle(&self, questions: &[Question]) {
        let (linear, mut hard): (Vec<Question>, _) = questions.iter().partition(|q| q.is_linear());
        linear.iter().for_each(|&question| drop(self.answer(question)));
        // The task's classes rest on the bodies' answers, which should each have a share.
        if hard.iter().any(|q| matches!(q, Question::Task(OfTask::Achievable | OfTask::Inevitable)))
        {
            hard.extend(
                (0..self.system.bodies.len()).map(|b| Question::Body(OfBody::Perceptive, b)),
            );
        }
        hard.sort_by_key(|question| matches!(question, Question::Task(_) | Question::AtLeast(..)));
        let mut share = FIRST_SHARE;
        while let Some(time) = self.budget.remaining().filter(|_| !hard.is_empty()) {
            let (even, before) = (time / hard.len() as u32, hard.len());
            let total = Some(questions.len() as u64);
            let mut asked = rustc_hash::FxHashSet::default();
            hard.retain(|&question| {
                let done = (self.answers.borrow().len() as u64).min(questions.len() as u64);
                self.budget.report(Progress { phase: "assessing", done, total, unit: "questions" });
                let budget = self.budget.clone().with_time(share.min(even));
                asked.insert(question) && matches!(self.ask(question, &budget), Err(Limit::Time))
            });
            if hard.len() == before && share >= even || self.budget.check().is_err() {
                break;
            }
            self.answers.borrow_mut().retain(|_, known| !matches!(known, Err(Limit::Time)));
            share = share.saturating_mul(8);
        }
    }

    /// The answer to a question that [applies](Question::applies), or why there is none.
    pub fn answer(&self, question: Question) -> Known {
        self.ask(question, &self.budget)
    }

    /// The answer, if it has been found already.
    pub fn known(&self, question: Question) -> Option<Rc<Answer>> {
        self.answers.borrow().get(&question)?.clone().ok()
    }

    /// Whether a body with every move would be capable: if not, no effectors can help.
    pub(crate) fn is_winnable(&self) -> Result<bool, Limit> {
        let solve = || {
            let (system, meter) = (self.system, Meter::new(self.budget.holding(self.held.get())));
            let effects = system.moves.iter().cloned().zip(0..).collect();
            let body = &Body { name: String::new(), effects, see: Vec::new() };
            let game = Game::solve(Effectors { system, body }, system.task.kind, &meter)?;
            Ok(system.starts().all(|start| game.wins(start, system.task.deadline)))
        };
        let has_all = |body: &Body| body.moves().len() == self.system.moves.len();
        match self.system.bodies.iter().position(has_all) {
            Some(body) => Ok(self.answer(Question::Body(OfBody::Capable, body))?.holds()),
            None => *self.winnable.get_or_init(solve),
        }
    }

    fn ask(&self, question: Question, budget: &Budget) -> Known {
        if let Some(known) = self.answers.borrow().get(&question) {
            return known.clone();
        }
        let asker = Asker { all: self, budget, meter: Meter::new(budget.holding(self.held.get())) };
        let known = match question {
            Question::Task(property) => asker.of_task(property),
            Question::Body(property, body) => asker.of_body(property, body),
            Question::Agent(property, agent) => asker.of_agent(property, agent),
            Question::AtLeast(order, a, b) if order.is_of_bodies() => asker.bodies(order, a, b),
            Question::AtLeast(order, a, b) => asker.agents(order, a, b),
        };
        let known = known.map(Rc::new);
        self.answers.borrow_mut().insert(question, known.clone());
        known
    }
}

/// The work on one question.
struct Asker<'s, 'a> {
    all: &'s Assessment<'a>,
    budget: &'s Budget,
    meter: Meter,
}

impl<'s, 'a> Asker<'s, 'a> {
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
        let (compared, best) = if order == Order::Capable {
            let moves = a.moves();
            if b.moves().iter().all(|step| moves.contains(step)) {
                return plain(true, "The first can make every move that the second can.");
            }
            let exact = [a, b].map(|body| system.with_exact_sensor(body));
            let compared = profiles::matches(system, exact.each_ref(), self.utility(), &self.meter);
            (compared, Some(OfBody::ExpectedCapability))
        } else if !a.same_effects(b) {
            return plain(false, "Their effectors differ.");
        } else if let Some(table) = profiles::translation(system, a, b) {
            return Ok(Answer::truth(true, Evidence::Translation(table)));
        } else {
            let is_steady = b.see.chunks(system.noise.len()).all(|p| p.iter().all(|x| *x == p[0]));
            let compared = profiles::matches(system, [a, b], self.utility(), &self.meter);
            (compared, is_steady.then_some(OfBody::ExpectedPerceptiveness))
        };
        // A controller with a higher mean than any of the first body's, owed to no noise, has no match.
        let by_means = || {
            let [a, b] = [first, second].map(|body| self.all.known(Question::Body(best?, body)));
            match (&a?.value, &*b?) {
                (
                    Value::Fraction(a),
                    Answer {
                        value: Value::Fraction(b),
                        evidence: Evidence::Controller { controller, .. },
                    },
                ) if a.is_below(b) => {
                    Some(Answer::truth(false, Evidence::Unmatched(controller.clone())))
                }
                _ => None,
            }
        };
        compared.or_else(|limit| by_means().ok_or(limit))
    }
}
