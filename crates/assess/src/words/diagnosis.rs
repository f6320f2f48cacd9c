//! What an agent's designer should change: the effectors, the sensors, the controller or the model.

use std::rc::Rc;

use polya_base::join_and;

use super::evidence::Teller;
use crate::{Answer, Assessment, Evidence, OfAgent, OfBody, OfTask, Question};

/// A few sentences on an agent, from the answers found so far, and the questions that they rest on.
pub fn diagnosis(all: &Assessment, index: usize) -> (String, Vec<Question>) {
    let (system, agent) = (all.system, &all.system.agents[index]);
    let teller = Teller { system, body: system.body(agent) };
    let own = |property| Question::Agent(property, index);
    let [capable, perceptive] =
        [OfBody::Capable, OfBody::Perceptive].map(|p| Question::Body(p, agent.body));
    let successful = own(OfAgent::Successful);
    let holds = |question| all.known(question).map(|answer| answer.holds());
    let (first, mut grounds) = match [successful, capable, perceptive].map(holds) {
        [Some(true), ..] => ("successful: it wins every run.".into(), vec![]),
        [_, Some(false), _] => (incapable(all, teller, all.known(capable)), vec![capable]),
        [_, _, Some(false)] => (confused(teller, all.known(perceptive)), vec![perceptive]),
        [Some(false), _, Some(true)] => {
            let words = "perceptive but not successful: it can lose, but another controller on the \
                same body cannot. Change the controller.";
            (words.into(), vec![successful, perceptive])
        }
        [Some(false), Some(true), _] => {
            let words = "capable but not successful: change the controller or the sensors. Whether \
                it is perceptive would tell which.";
            (words.into(), vec![successful])
        }
        [Some(false), ..] => ("not successful: it can lose.".into(), vec![successful]),
        [None, ..] => (String::new(), vec![]),
    };
    let mut sentences = vec![first];
    let plans = agent.mind.as_ref().map_or(&[][..], |mind| &mind.plans);
    for (property, name, remedy) in [
        (OfAgent::Predictive, "predictive", "its model of the world"),
        (OfAgent::Interpretive, "interpretive", "its model of the sensors"),
        (OfAgent::Rational, "rational", "how it chooses plans"),
    ] {
        let fault = match all.known(own(property)).as_ref().map(|answer| &answer.evidence) {
            Some(Evidence::Errors(errors, _)) => teller.error(&errors[0]),
            Some(Evidence::Change(change)) => teller.change(plans, change),
            _ => continue,
        };
        sentences.push(format!("Not {name}: it {fault}. Change {remedy}."));
        grounds.push(own(property));
    }
    if holds(own(OfAgent::Sound)) == Some(true) {
        sentences.push("Its mind is sound.".into());
    }
    (sentences.join(" ").trim().into(), grounds)
}

fn incapable(all: &Assessment, teller: Teller, answer: Option<Rc<Answer>>) -> String {
    let consistent = all.known(Question::Task(OfTask::Consistent));
    let evidence =
        [&consistent, &answer].map(|answer| answer.as_ref().map(|answer| &answer.evidence));
    match evidence {
        [Some(Evidence::Hopeless(start)), _] => format!(
            "not capable, as the task is inconsistent: from {} no moves and no luck win. Change the task.",
            teller.states(&[*start])
        ),
        [_, Some(Evidence::CounterStrategy(strategy))] => format!(
            "not capable: from {} no commands are sure to win, even with the state in view. {}",
            teller.states(&[strategy.start]),
            match all.is_winnable() {
                Ok(true) => "Change the effectors.",
                Ok(false) =>
                    "No body could do better with this world's moves: change the world or the task.",
                Err(_) => "Change the effectors or the task.",
            }
        ),
        _ => "not capable.".into(),
    }
}

fn confused(teller: Teller, answer: Option<Rc<Answer>>) -> String {
    let Some(Evidence::Confusion { conflict: Some(conflict), .. }) =
        answer.as_ref().map(|a| &a.evidence)
    else {
        return "capable but not perceptive. Change the sensors.".into();
    };
    let states = join_and(conflict.states.iter().map(|state| teller.states(&[state.0])));
    let needs: Vec<String> =
        conflict.states.iter().map(|state| teller.commands(&state.1)).collect();
    format!(
        "capable but not perceptive: it cannot tell {states} apart, and they need different commands ({}). \
         Change the sensors.",
        needs.join("; ")
    )
}
