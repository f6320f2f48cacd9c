//! Each kind of evidence, in words.

use polya_base::count;

use super::{abridged, party, some, statement};
use crate::{
    Answer, Assessment, Body, Change, Conflict, Controller, Error, Evidence, Fraction, Id, Kind,
    LosingBelief, Moment, OfAgent, OfBody, Order, Question, Reply, System, Tape, Value,
};

/// How many parts of a long piece of evidence are told.
const PARTS: usize = 4;

fn under(heading: impl Into<String>, lines: Vec<String>) -> Vec<String> {
    [heading.into()].into_iter().chain(lines.into_iter().map(|line| format!("  {line}"))).collect()
}

/// The system, and the body that the evidence is about.
#[derive(Clone, Copy)]
pub(super) struct Teller<'a> {
    pub system: &'a System<'a>,
    pub body: &'a Body,
}

impl Teller<'_> {
    fn command(&self, command: Id) -> &str {
        &self.body.effects[command as usize].0
    }

    pub fn commands(&self, commands: &[Id]) -> String {
        some(commands.iter().map(|&command| self.command(command).into())).replace(" and ", " or ")
    }

    pub fn states(&self, states: &[Id]) -> String {
        some(states.iter().map(|&state| self.system.state_words(state)))
    }

    fn amount(&self, total: i128) -> Fraction {
        Fraction::new(total, self.system.utility.as_ref().map_or(1, |utility| utility.denominator))
    }

    /// A clause that follows "it".
    pub fn error(&self, error: &Error) -> String {
        let (state, outcome) = (self.system.state_words(error.state), error.outcome);
        let verb = if error.invented { "wrongly believes" } else { "does not know" };
        match error.command.map(|command| self.command(command)) {
            Some(command) => {
                format!(
                    "{verb} that {command} in {state} can lead to {}",
                    self.system.state_words(outcome)
                )
            }
            None => {
                format!("{verb} that {state} can look like `{}`", self.system.percepts.of(outcome))
            }
        }
    }

    fn conflict(&self, conflict: &Conflict) -> Vec<String> {
        let percept = |percept| self.system.percepts.of(percept);
        let step = |time: usize| {
            let (seen, command) = conflict.history[time];
            format!("{time}: it sees `{}` and commands {}", percept(seen), self.command(command))
        };
        let need = match self.system.task.kind {
            Kind::Reach => "the quickest sure way to the goal is",
            Kind::Keep => "it is safe only with",
        };
        let states = conflict.states.iter().map(|(state, commands)| {
            format!("{}, where {need} {}", self.system.state_words(*state), self.commands(commands))
        });
        let time = conflict.history.len();
        let last = format!("{time}: it sees `{}`, and may be in", percept(conflict.percept));
        [abridged(time, step), under(last, states.collect())].concat()
    }

    fn beliefs(&self, beliefs: &[LosingBelief]) -> Vec<String> {
        let line = |at: usize| {
            let reply = |(command, reply): (Id, &Reply)| match *reply {
                Reply::Belief(next) => {
                    format!("{} may lead to belief {}", self.command(command), next + 1)
                }
                Reply::Loses { state, .. } => {
                    format!(
                        "{} may lose from {}",
                        self.command(command),
                        self.system.state_words(state)
                    )
                }
            };
            let replies: Vec<String> = (0..).zip(&beliefs[at].replies).map(reply).collect();
            let replies =
                if replies.is_empty() { "the time is up".into() } else { replies.join("; ") };
            format!("belief {}, of {}: {replies}", at + 1, self.states(&beliefs[at].states))
        };
        under("No command leads out of these losing beliefs:", abridged(beliefs.len(), line))
    }

    fn moment(&self, controller: &Controller, moment: &Moment) -> Vec<String> {
        let (lines, last) = self.system.tape_words(self.body, controller, &moment.tape);
        let (place, commands) = (self.system.state_words(last), self.commands(&moment.commands));
        under(
            format!("At time {} in {place}, it needs {commands}.", moment.tape.steps.len()),
            lines,
        )
    }

    /// A clause that follows "it".
    pub fn change(&self, plans: &[(String, Controller)], change: &Change) -> String {
        let [from, to] = [change.from, change.to].map(|plan| &plans[plan as usize].0);
        let start = self.system.state_words(change.start);
        let worth =
            |total: Option<i128>| total.map_or("a dead end".into(), |t| self.amount(t).to_string());
        let loss = match change.utilities.map(|both| both.map(worth)) {
            Some([old, new]) => {
                format!("the worst that it predicts from {start} falls from {old} to {new}")
            }
            None => format!("it predicts success from {start} only for {from}"),
        };
        format!("drops the plan {from} for {to}, although {loss}")
    }

    fn totalled(
        &self,
        name: &str,
        controller: &Controller,
        tape: &Tape,
        total: i128,
    ) -> Vec<String> {
        let (mut lines, last) = self.system.tape_words(self.body, controller, tape);
        lines.push(format!("{}: in {}", tape.steps.len(), self.system.state_words(last)));
        under(format!("{name} gets {}:", self.amount(total)), lines)
    }
}

pub fn evidence(all: &Assessment, question: Question, answer: &Answer) -> Vec<String> {
    let system = all.system;
    let (body, agent) = match question {
        Question::Task(_) => (0, None),
        Question::Body(_, body)
        | Question::AtLeast(Order::Capable | Order::Perceptive, body, _) => (body, None),
        Question::Agent(_, at) | Question::AtLeast(_, at, _) => {
            (system.agents[at].body, Some(&system.agents[at]))
        }
    };
    let (body, idle) = (&system.bodies[body], Controller::reflex([]));
    let (teller, own) = (Teller { system, body }, agent.map_or(&idle, |agent| &agent.controller));
    let plans = agent.and_then(|agent| agent.mind.as_ref()).map_or(&[][..], |mind| &mind.plans);
    let (order, second) = match question {
        Question::AtLeast(order, _, second) => (order, second),
        _ => (Order::Capable, 0),
    };
    let theirs = |controller: &Controller| {
        system.controller_words(&system.bodies[second], controller, order == Order::Capable)
    };
    match &answer.evidence {
        Evidence::Plain(why) => vec![(*why).into()],
        Evidence::Because(reasons) => {
            let reason = |&reason| Some(statement(system, reason, &all.known(reason)?.value));
            vec![format!("Because {}.", polya_base::join_and(reasons.iter().filter_map(reason)))]
        }
        Evidence::Exhausted(number, noun) => {
            vec![format!("There is no counterexample in its {}.", count(*number as u64, noun))]
        }
        Evidence::LosingRun(tape) => system.run_words(body, own, tape),
        Evidence::Controller { controller, exact } => {
            let heading = match (question, &answer.value) {
                (Question::Body(OfBody::Capable, _), _) => {
                    "With the state in view, this policy always wins:"
                }
                (Question::Body(OfBody::Perceptive, _), _) => "This controller always wins:",
                (Question::Body(..), _) => "Nothing has a higher mean than this:",
                (Question::Agent(OfAgent::MinMemory, _), Value::Count(2..)) => {
                    "This controller gives the same runs, and none with less memory does:"
                }
                _ => "This controller gives the same runs:",
            };
            under(heading, system.controller_words(body, controller, *exact))
        }
        Evidence::CounterStrategy(strategy) => {
            let line = |at: usize| {
                let (state, lucks) = &strategy.replies[at];
                let reply = |(command, &luck): (Id, &Id)| {
                    let outcomes = system.after(body, *state, command);
                    let next = system.state_words(outcomes[luck as usize]);
                    let luck = system.luck_words(outcomes, luck).replacen(';', " if", 1);
                    format!("{} leads to {next}{luck}", teller.command(command))
                };
                let replies: Vec<String> = (0..).zip(lucks).map(reply).collect();
                format!("in {}: {}", system.state_words(*state), replies.join("; "))
            };
            let heading = format!(
                "From {} it can lose, whatever it commands.",
                system.state_words(strategy.start)
            );
            under(heading, abridged(strategy.replies.len(), line))
        }
        Evidence::Confusion { beliefs, conflict } => conflict
            .iter()
            .flat_map(|conflict| teller.conflict(conflict))
            .chain(teller.beliefs(beliefs))
            .collect(),
        Evidence::Clash(moments) => {
            let heading = format!(
                "No one command serves for the percept `{}`.",
                system.percepts.of(moments[0].percept)
            );
            under(heading, moments.iter().flat_map(|moment| teller.moment(own, moment)).collect())
        }
        Evidence::Errors(errors, number) => {
            let whose = if matches!(question, Question::AtLeast(..)) {
                " that the other does not"
            } else {
                ""
            };
            let lines =
                errors.iter().take(2 * PARTS).map(|error| format!("it {}", teller.error(error)));
            under(format!("It makes {}{whose}:", count(*number as u64, "error")), lines.collect())
        }
        Evidence::Predictions(losses) => {
            let plan = |(at, (name, plan)): (Id, &(String, Controller))| match losses
                .iter()
                .find(|l| l.0 == at)
            {
                None => vec![format!("It predicts that {name} wins from every start.")],
                Some((_, run)) => under(
                    format!("It predicts that {name} may go so:"),
                    system.believed_words(body, plan, run),
                ),
            };
            (0..).zip(plans).flat_map(plan).collect()
        }
        Evidence::Change(change) => {
            let lines = system.tape_words(body, own, &change.tape).0;
            [lines, vec![format!("With that it {}.", teller.change(plans, change))]].concat()
        }
        Evidence::Rewards(rewards) => {
            let line = |at: usize| format!("time {}: {}", at + 1, rewards[at].decimal());
            under("The sum of the expected rewards:", abridged(rewards.len(), line))
        }
        Evidence::Behind { tape, totals } => {
            let side = |(agent, &total): (&crate::Agent, &i128)| {
                Teller { system, body: system.body(agent) }.totalled(
                    &agent.name,
                    &agent.controller,
                    tape,
                    total,
                )
            };
            agent.into_iter().chain([&system.agents[second]]).zip(totals).flat_map(side).collect()
        }
        Evidence::Translation(table) => {
            let line = |at: usize| {
                format!(
                    "`{}` as `{}`",
                    system.percepts.of(table[at].0),
                    system.percepts.of(table[at].1)
                )
            };
            under("It can run any controller of the other, by taking", abridged(table.len(), line))
        }
        Evidence::Matched(pairs) => {
            let pair = |(starts, other, own): &(Vec<Id>, _, _)| {
                let other =
                    under(format!("From {}, the other's", teller.states(starts)), theirs(other));
                [
                    other,
                    under(
                        "is matched by",
                        system.controller_words(body, own, order == Order::Capable),
                    ),
                ]
                .concat()
            };
            under(
                "Every undominated controller of the other is matched. For example:",
                pairs.iter().take(2).flat_map(pair).collect(),
            )
        }
        Evidence::Unmatched(controller) => under(
            format!("Nothing matches this controller of {}:", party(system, order, second)),
            theirs(controller),
        ),
        Evidence::WinningPaths(paths) => {
            let told = paths
                .iter()
                .take(PARTS)
                .flat_map(|path| under("A run that wins:", system.path_words(None, path)));
            let more = system.init.len().checked_sub(PARTS).filter(|&more| more > 0);
            told.chain(
                more.map(|more| format!("So it is for {}.", count(more as u64, "more start"))),
            )
            .collect()
        }
        Evidence::Hopeless(start) => {
            vec![format!("From {} no moves and no luck win.", system.state_words(*start))]
        }
        Evidence::Split { winner, loser } => {
            let side = |(verb, (body, path)): (&str, &(usize, _))| {
                let body = &system.bodies[*body];
                under(
                    format!("{verb} with body {}:", body.name),
                    system.path_words(Some(body), path),
                )
            };
            [("An agent wins", winner), ("On the same tape another loses", loser)]
                .into_iter()
                .flat_map(side)
                .collect()
        }
        Evidence::Idle(body) => {
            vec![format!(
                "Body {} wins by always commanding null, yet an agent can lose.",
                system.bodies[*body].name
            )]
        }
        Evidence::IdleLoses(tapes) => {
            let side = |(body, tape): (&Body, _)| {
                under(
                    format!("Idle, body {} can lose:", body.name),
                    system.run_words(body, &idle, tape),
                )
            };
            system.bodies.iter().zip(tapes).flat_map(side).collect()
        }
    }
}
