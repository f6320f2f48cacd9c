//! Answers questions about one system, each once, and shares out the time among them.

mod asker;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use polya_base::{Budget, Limit, Progress};
use polya_logic::{Meter, Numbering};
use rustc_hash::FxHashMap;

use crate::capable::Effectors;
use crate::game::Game;
use crate::situations::Runs;
use crate::{Answer, Body, OfBody, OfTask, Question, System};
use asker::Asker;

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
        let (mut hard, mut share) = (Numbering::from_iter(hard), FIRST_SHARE);
        let (total, mut rivals) = (hard.len() as u64, hard.len() as u32);
        while let Some(time) = self.budget.remaining().filter(|_| rivals > 0) {
            // A round that would leave too little for a longer one takes all that there is.
            let (is_last, before) = (share.saturating_mul(4) >= time / rivals, hard.len());
            let turn = if is_last { time / rivals } else { share };
            let (mut done, unit) = (total - before as u64, "questions");
            rivals = 0;
            hard.retain(|&question| {
                self.budget.report(Progress { phase: "assessing", done, total: Some(total), unit });
                let budget = self.budget.clone().with_time(turn);
                let is_late = matches!(self.ask(question, &budget), Err(Limit::Time));
                // One that only waits for another's answer takes no time of its own.
                rivals += u32::from(is_late && budget.check().is_err());
                done += u64::from(!is_late);
                is_late
            });
            if is_last && hard.len() == before || self.budget.check().is_err() || rivals == 0 {
                break;
            }
            self.answers.borrow_mut().retain(|_, known| !matches!(known, Err(Limit::Time)));
            share = turn.saturating_mul(8);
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
        let meter = Meter::new(budget.holding(self.held.get()));
        let asker = Asker { all: self, budget, meter };
        let known = self.budget.check().and_then(|()| asker.answer(question)).map(Rc::new);
        self.answers.borrow_mut().insert(question, known.clone());
        known
    }
}
