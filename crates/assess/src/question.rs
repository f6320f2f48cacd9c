//! What can be asked of a system, and the names that users ask it by.

use crate::{Evidence, Fraction, Id, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OfTask {
    Consistent,
    Achievable,
    Independent,
    Inevitable,
    DefaultAchievable,
}

/// Properties that an agent has by its body alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OfBody {
    Capable,
    Perceptive,
    ExpectedPerceptiveness,
    ExpectedCapability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OfAgent {
    Successful,
    Reflexive,
    MinMemory,
    ExpectedSuccess,
    Predictive,
    Interpretive,
    PredictedSuccess,
    Rational,
    UtilityRational,
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Successful,
    Reactive,
    Capable,
    Perceptive,
    Reflexive,
    Predictive,
    Interpretive,
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Task(OfTask),
    Body(OfBody, usize),
    Agent(OfAgent, usize),
    /// Whether the first is at least as … as the second: bodies for capable and perceptive, and
    /// agents for the rest.
    AtLeast(Order, usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Truth(bool),
    Count(usize),
    Fraction(Fraction),
    /// For each plan, some initial states.
    Starts(Vec<Vec<Id>>),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub value: Value,
    pub evidence: Evidence,
}

impl Answer {
    pub(crate) fn truth(value: bool, evidence: Evidence) -> Answer {
        Answer { value: Value::Truth(value), evidence }
    }

    pub fn holds(&self) -> bool {
        self.value == Value::Truth(true)
    }
}

/// Those of `all` that the system has what it takes to ask.
fn askable<const N: usize>(
    system: &System,
    all: [(&'static str, Question); N],
) -> Vec<(&'static str, Question)> {
    all.into_iter().filter(|(_, question)| question.applies(system)).collect()
}

impl Question {
    pub fn of_task(system: &System) -> Vec<(&'static str, Question)> {
        let all = [
            ("consistent", OfTask::Consistent),
            ("achievable", OfTask::Achievable),
            ("independent", OfTask::Independent),
            ("inevitable", OfTask::Inevitable),
            ("default_achievable", OfTask::DefaultAchievable),
        ];
        askable(system, all.map(|(name, property)| (name, Question::Task(property))))
    }

    pub fn of_body(system: &System, body: usize) -> Vec<(&'static str, Question)> {
        let all = [
            ("capable", OfBody::Capable),
            ("perceptive", OfBody::Perceptive),
            ("expected_perceptiveness", OfBody::ExpectedPerceptiveness),
            ("expected_capability", OfBody::ExpectedCapability),
        ];
        askable(system, all.map(|(name, property)| (name, Question::Body(property, body))))
    }

    pub fn of_agent(system: &System, agent: usize) -> Vec<(&'static str, Question)> {
        let own = |property| Question::Agent(property, agent);
        let body = |property| Question::Body(property, system.agents[agent].body);
        let all = [
            ("successful", own(OfAgent::Successful)),
            ("capable", body(OfBody::Capable)),
            ("perceptive", body(OfBody::Perceptive)),
            ("reactive", own(OfAgent::Successful)),
            ("reflexive", own(OfAgent::Reflexive)),
            ("min_memory", own(OfAgent::MinMemory)),
            ("expected_success", own(OfAgent::ExpectedSuccess)),
            ("expected_perceptiveness", body(OfBody::ExpectedPerceptiveness)),
            ("expected_capability", body(OfBody::ExpectedCapability)),
            ("predictive", own(OfAgent::Predictive)),
            ("interpretive", own(OfAgent::Interpretive)),
            ("predicted_success", own(OfAgent::PredictedSuccess)),
            ("rational", own(OfAgent::Rational)),
            ("utility_rational", own(OfAgent::UtilityRational)),
            ("sound", own(OfAgent::Sound)),
        ];
        askable(system, all)
    }

    /// Some questions need a utility, and some a mind.
    pub fn applies(self, system: &System) -> bool {
        use {OfAgent::*, OfBody::*};
        let has_mind = |agent: usize| system.agents[agent].mind.is_some();
        match self {
            Question::Task(_)
            | Question::Body(Capable | Perceptive, _)
            | Question::Agent(Successful | Reflexive | MinMemory, _)
            | Question::AtLeast(Order::Reflexive | Order::Predictive | Order::Interpretive, ..) => {
                true
            }
            Question::Body(..) | Question::Agent(ExpectedSuccess, _) | Question::AtLeast(..) => {
                system.utility.is_some()
            }
            Question::Agent(UtilityRational, agent) => has_mind(agent) && system.utility.is_some(),
            Question::Agent(_, agent) => has_mind(agent),
        }
    }

    /// Whether it takes time only in proportion to the tables.
    pub(crate) fn is_linear(self) -> bool {
        use OfAgent::*;
        matches!(
            self,
            Question::Task(OfTask::Consistent)
                | Question::Body(OfBody::Capable, _)
                | Question::Agent(Successful | Reflexive | Predictive | Interpretive, _)
                | Question::Agent(PredictedSuccess | Rational | Sound, _)
        )
    }
}

impl Order {
    pub const ALL: [(&str, Order); 8] = [
        ("successful", Order::Successful),
        ("reactive", Order::Reactive),
        ("capable", Order::Capable),
        ("perceptive", Order::Perceptive),
        ("reflexive", Order::Reflexive),
        ("predictive", Order::Predictive),
        ("interpretive", Order::Interpretive),
        ("sound", Order::Sound),
    ];

    pub fn name(self) -> &'static str {
        Order::ALL[self as usize].0
    }

    pub fn is_of_bodies(self) -> bool {
        matches!(self, Order::Capable | Order::Perceptive)
    }

    /// Whether agent `a` is at least as … as agent `b`.
    pub fn question(self, system: &System, a: usize, b: usize) -> Question {
        let subject = |agent: usize| match self.is_of_bodies() {
            true => system.agents[agent].body,
            false => agent,
        };
        Question::AtLeast(self, subject(a), subject(b))
    }
}
