//! Other readings of the text, compared with the draft by behaviour.

use polya_audit::{Behaviour, Comparison, Difference, Effort, compare};

use super::memory::Memory;
use super::space::{Rewrite, rewrite, rules_only};
use super::{Ask, signature};
use crate::asker::FILE_REPAIRS;
use crate::draft::Draft;
use crate::{Analyst, Error, Question, prompt, reply};

/// Tries the other reading of words that were found ambiguous. It matters only if the answer
/// depends on it.
pub fn alternative(
    analyst: &mut Analyst<'_>,
    memory: &mut Memory,
    ask: Option<Ask<'_>>,
) -> Result<(), Error> {
    let words = memory.ambiguities[0].clone();
    let (rewrite, reply) =
        rewrite(analyst, memory, prompt::ALTERNATIVE, ("ambiguity", &words), "SETTLED")?;
    memory.ambiguities.remove(0);
    let other = match rewrite {
        Rewrite::File(other) => *other,
        Rewrite::Kept | Rewrite::Failed => {
            let settled = reply::marked(&reply, "SETTLED").pop();
            match settled.filter(|why| !["", "no"].contains(&reply::first_clause(why).as_str())) {
                Some(why) => {
                    memory.evidence.push(format!("The text rules out another reading: {why}"))
                }
                None => {
                    memory.doubts.push(format!("Another reading could not be formulated: {words}"))
                }
            }
            return Ok(());
        }
    };
    let comparison =
        compare(memory.draft().model(), other.model(), Effort::Quick, analyst.compiler.budget)?;
    let said = |marker| reply::marked(&reply, marker).pop();
    let meanings = said("FIRST").zip(said("SECOND"));
    if comparison.same_answer == Some(true) && comparison.plan_holds[0] != Some(false) {
        let reading = meanings.map_or(words, |meanings| meanings.1);
        memory
            .review
            .evidence
            .push(format!("The answer is the same under this other reading: {reading}"));
    } else {
        put(memory, other, &comparison, meanings, ask);
    }
    Ok(())
}

/// Has the text formulated again, by a model that sees only the draft's objects and operators.
pub fn independent(
    analyst: &mut Analyst<'_>,
    memory: &mut Memory,
    ask: Option<Ask<'_>>,
) -> Result<(), Error> {
    let (compiler, number) = (analyst.compiler, memory.readings + 2);
    // The number keeps the requests distinct, so that no cache gives one reply twice.
    let signature = format!("# For formulator {number}\n{}", signature::shared(memory.draft()));
    let sections = [("problem", memory.problem.as_str()), ("signature", &signature)];
    let accept = |reply: &str| compiler.reply(reply).and_then(rules_only);
    let reading = analyst.formal(prompt::READING, &sections, FILE_REPAIRS, accept)?;
    memory.readings += 1;
    let Ok(other) = reading else {
        memory.doubts.push(format!("Reading {number} did not compile, so it was not compared."));
        return Ok(());
    };
    let comparison =
        compare(memory.draft().model(), other.model(), Effort::Quick, compiler.budget)?;
    let agreement = match (&comparison.behaviour, comparison.same_answer) {
        (Behaviour::Differs(scenario), _) if scenario.difference != Difference::IdleStep => None,
        (_, Some(false)) => None,
        (Behaviour::Same { .. }, _) => Some("behaves in the same way"),
        (Behaviour::Unfinished { .. } | Behaviour::Differs(_), _) => {
            Some("behaves in the same way as far as it was tried")
        }
        (Behaviour::Incomparable(_), Some(true)) => Some("has other names, and the same answer"),
        (Behaviour::Incomparable(_), None) => None,
    };
    match agreement {
        Some(how) => memory.review.evidence.push(format!("Independent reading {number} {how}.")),
        None => put(memory, other, &comparison, None, ask),
    }
    Ok(())
}

/// Puts the difference to the person if they can be asked, and else makes it a doubt.
fn put(
    memory: &mut Memory,
    other: Draft,
    comparison: &Comparison,
    meanings: Option<(String, String)>,
    ask: Option<Ask<'_>>,
) {
    let (text, scenario, mut answers) = match &comparison.behaviour {
        Behaviour::Differs(scenario) => {
            (scenario.question.clone(), scenario.steps.clone(), scenario.answers.clone())
        }
        _ if meanings.is_some() => (
            "Which reading is meant?".into(),
            Vec::new(),
            ["the first", "the second"].map(String::from),
        ),
        _ => {
            let described = |draft: &Draft| format!("\"{}\"", draft.result().replace('\n', " "));
            (
                "Which of these fits the text?".into(),
                Vec::new(),
                [memory.draft(), &other].map(described),
            )
        }
    };
    for (answer, meaning) in
        answers.iter_mut().zip(meanings.into_iter().flat_map(<[String; 2]>::from))
    {
        *answer += &format!(" (\"{}\")", meaning.trim_end_matches('.'));
    }
    let question = Question { text, scenario, answers };
    let Question { text, answers, .. } = &question;
    match ask.and_then(|ask| ask(&question)).filter(|&chosen| chosen < 2) {
        Some(chosen) => {
            let settled = format!("{text} Answer: {}.", answers[chosen]);
            memory.problem += &format!("\n\n{settled}");
            memory.evidence.push(format!("You were asked: {settled}"));
            if chosen == 1 {
                // They were written before the person had answered.
                memory.tests.clear();
                memory.adopt(other);
            }
            memory.chosen = Some(memory.draft().model().clone());
        }
        None => {
            let [ours, theirs] = &comparison.answers;
            let doubt = format!(
                "The text can be read in two ways. {text} Here that is taken as {}, which gives \
                 {ours}. Taking it as {} gives {theirs}.",
                answers[0], answers[1]
            );
            if !memory.doubts.contains(&doubt) {
                memory.doubts.push(doubt);
            }
            memory.question.get_or_insert(question);
        }
    }
}
