//! The reviews of the answer itself, and the arbiter of those that the analyst denies.

use polya_audit::unsolvable_core;

use super::memory::{Finding, Memory};
use crate::asker::OTHER_REPAIRS;
use crate::draft::{STEPS_SHOWN, Trial};
use crate::listing::Listing;
use crate::prompt::{self, Section, labelled};
use crate::{Analyst, Error, reply};

/// A reviewer's faults; or, if there is none, what it said beside `VALID`.
enum Opinion {
    Faults(Vec<String>),
    Valid(String),
}

fn opinion(
    analyst: &mut Analyst<'_>,
    node: prompt::Node,
    sections: &[Section<'_>],
) -> Result<Option<Opinion>, Error> {
    let accept = |reply: &str| {
        let faults = reply::listed(reply, "FAULT");
        if !faults.is_empty() {
            return Ok(Opinion::Faults(faults));
        }
        let objects = |line: &str| {
            ["FAULT", "INVALID"].iter().any(|word| reply::has_word(line, word))
                && !line.to_lowercase().contains("none")
        };
        let denies = |remark: &str| {
            ["no", "not", "false", "not quite"].contains(&reply::first_clause(remark).as_str())
        };
        match reply::marked(reply, "VALID").pop() {
            Some(remark) if !denies(&remark) && !reply.lines().any(objects) => Ok(Opinion::Valid(remark)),
            _ => Err("Write either lines that start with `FAULT: `, or else a line that starts with `VALID`.".into()),
        }
    };
    Ok(analyst.formal(node, sections, OTHER_REPAIRS, accept)?.ok())
}

pub fn answer(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let draft = memory.draft();
    let unseen = |why: &str| format!("No reviewer held the answer against the text, as {why}.");
    match &draft.trial {
        // The trial search knows only the top level.
        _ if draft.model().is_hierarchical() => {
            memory.review.doubts.push(unseen("the space has several levels"));
            Ok(())
        }
        Trial::Plan { run, .. } => {
            let is_cut = run.transitions.len() > STEPS_SHOWN;
            walk(analyst, memory)?;
            let doubt = format!("Only the first {STEPS_SHOWN} steps of the plan were reviewed.");
            memory.review.doubts.extend(is_cut.then_some(doubt));
            Ok(())
        }
        Trial::NoPlan => core(analyst, memory),
        Trial::Unknown => {
            memory.review.doubts.push(unseen("a short search found none"));
            Ok(())
        }
    }
}

/// The reviewer sees only the English, and the plan in words.
fn walk(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let plan = memory.draft().result();
    let said = opinion(analyst, prompt::WALK, &[("problem", &memory.problem), ("plan", &plan)])?;
    let review = &mut memory.review;
    match said {
        Some(Opinion::Faults(faults)) => {
            review.findings.extend(faults.iter().map(|fault| Finding {
                text: format!("A reviewer of the plan objects: {fault}"),
                exhibit: Some(format!("The plan:\n{plan}")),
            }))
        }
        Some(Opinion::Valid(_)) => {}
        None => review.doubts.push("The reviewer of the plan gave no verdict.".into()),
    }
    Ok(())
}

/// The second look at "no plan exists".
fn core(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let draft = memory.draft();
    let core = match unsolvable_core(draft.model(), &draft.sources, analyst.compiler.budget)? {
        Some(core) => format!("{}\n{}", core.text, core.steps.join("\n")),
        None => "No small set of rules is to blame.".into(),
    };
    let file = Listing::of(draft).numbered();
    let sections = [("problem", memory.problem.as_str()), ("file", &file), ("core", &core)];
    let said = opinion(analyst, prompt::CORE, &sections)?;
    let review = &mut memory.review;
    match said {
        Some(Opinion::Faults(faults)) => review.findings.extend(faults.iter().map(|fault| {
            Finding::firm(format!("A reviewer doubts that there is no plan: {fault}"))
        })),
        Some(Opinion::Valid(why)) if why.is_empty() => {}
        Some(Opinion::Valid(why)) => review.evidence.push(format!("In the model's words: {why}")),
        None => review.doubts.push("The reviewer of \"no plan\" gave no verdict.".into()),
    }
    Ok(())
}

/// A third opinion, from the text alone. Only a plain dismissal keeps a dispute from the person.
pub fn arbitrate(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let disputes = &memory.review.disputes;
    let mut exhibits: Vec<&str> =
        disputes.iter().filter_map(|(finding, _)| finding.exhibit.as_deref()).collect();
    exhibits.dedup();
    let points = disputes
        .iter()
        .map(|(finding, defence)| format!("{}\n    The defence: {defence}", finding.text));
    let sections = [
        ("problem", memory.problem.as_str()),
        ("exhibits", &exhibits.join("\n\n")),
        ("points", &labelled('D', points)),
    ];
    let reply = analyst.prose(prompt::ARBITER, &sections)?;
    let review = &mut memory.review;
    for (number, (finding, _)) in (1..).zip(review.disputes.drain(..)) {
        let ruling = reply::labelled(&reply, &format!("D{number}")).unwrap_or_default();
        if ruling.starts_with("DISMISSED") {
            review.evidence.push(format!("Dismissed by two other opinions. {}", finding.text));
        } else {
            review.doubts.push(finding.text);
        }
    }
    Ok(())
}
