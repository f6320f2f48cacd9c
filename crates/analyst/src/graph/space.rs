//! The nodes that write the space, and mend it.

use polya_notation::{DeclarationKind as Kind, print};

use super::Node;
use super::memory::Memory;
use crate::asker::{FILE_REPAIRS, gave_up};
use crate::draft::{Draft, Refusal};
use crate::listing::Listing;
use crate::prompt::{self, labelled};
use crate::{Analyst, Error, reply};

/// Advice and tests enter a file only through the nodes that check them.
pub fn rules_only(draft: Draft) -> Result<Draft, Refusal> {
    let blocks = draft.document.outline().filter(|block| block.span.file == draft.file);
    let extras = [Kind::Avoid, Kind::Prefer, Kind::Estimate, Kind::Expect, Kind::Test];
    if blocks
        .flat_map(|block| block.items.iter().chain([block]))
        .any(|item| extras.contains(&item.kind))
    {
        return Err("The file may have no `avoid`, `prefer`, `estimate`, `expect` or `test` at \
            this step. Write a rule of the text with `require` or `illegal`."
            .into());
    }
    Ok(draft)
}

pub fn notation(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let sections = [
        ("problem", memory.problem.as_str()),
        ("knowns", &memory.knowns),
        ("states", &memory.states),
    ];
    let reply = analyst.prose(prompt::NOTATION, &sections)?;
    memory.declarations = reply::code_blocks(&reply).concat();
    Ok(())
}

pub fn operators(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let compiler = analyst.compiler;
    let sections = [
        ("problem", memory.problem.as_str()),
        ("knowns", &memory.knowns),
        ("states", &memory.states),
        ("declarations", &memory.declarations),
        ("library_space", &memory.base),
    ];
    let accept = |reply: &str| compiler.reply(reply).and_then(rules_only);
    match analyst.formal(prompt::OPERATORS, &sections, FILE_REPAIRS, accept)? {
        Ok(draft) => memory.adopt(draft),
        Err(faults) if memory.visited.contains(&Node::Notation) => return Err(gave_up(faults)),
        // The graph tries again in smaller steps.
        Err(_) => {}
    }
    Ok(())
}

/// What a node that may replace the file gives back.
pub enum Rewrite {
    File(Box<Draft>),
    Kept,
    Failed,
}

/// Shows `node` the draft and `evidence`. Its reply has a new file, or else the line `marker`.
pub fn rewrite(
    analyst: &mut Analyst<'_>,
    memory: &Memory,
    node: prompt::Node,
    evidence: prompt::Section<'_>,
    marker: &str,
) -> Result<(Rewrite, String), Error> {
    let (compiler, draft) = (analyst.compiler, memory.draft());
    let borrowed = Listing::of(draft).borrowed(draft);
    let sections = [
        ("problem", memory.problem.as_str()),
        ("library_space", &borrowed),
        ("file", &draft.text),
        evidence,
    ];
    let mut said = String::new();
    let accept = |reply: &str| {
        said = reply.to_owned();
        match compiler.reply_or(reply, marker)? {
            // A new comment or layout answers no finding.
            Some(new) if print(new.model()) != print(draft.model()) => rules_only(new).map(Some),
            _ => Ok(None),
        }
    };
    let rewrite = match analyst.formal(node, &sections, FILE_REPAIRS, accept)? {
        Ok(Some(draft)) => Rewrite::File(Box::new(draft)),
        Ok(None) => Rewrite::Kept,
        Err(_) => Rewrite::Failed,
    };
    Ok((rewrite, said))
}

pub fn constraints(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let listed = labelled('P', &memory.path_constraints);
    let evidence = ("path_constraints", listed.as_str());
    match rewrite(analyst, memory, prompt::CONSTRAINTS, evidence, "UNCHANGED")?.0 {
        Rewrite::File(draft) => memory.adopt(*draft),
        Rewrite::Kept => {}
        Rewrite::Failed => memory.doubts.push(
            "The rules on the order of steps may be wrong: an attempt to mend them did not compile."
                .into(),
        ),
    }
    Ok(())
}

/// Answers the findings with a new draft, or with a defence of each.
pub fn revise(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let listed = labelled('F', memory.review.findings.iter().map(|finding| &finding.text));
    let listed = format!("polya's answer for this file: {}.\n\n{listed}", memory.draft().answer());
    let (rewrite, reply) =
        rewrite(analyst, memory, prompt::REVISE, ("findings", &listed), "UNCHANGED")?;
    memory.revisions += 1;
    let defences = match rewrite {
        Rewrite::File(draft) => {
            memory.adopt(*draft);
            return Ok(());
        }
        Rewrite::Kept => reply,
        Rewrite::Failed => String::new(),
    };
    let review = &mut memory.review;
    for (number, finding) in (1..).zip(review.findings.drain(..)) {
        match reply::labelled(&defences, &format!("F{number}")) {
            Some(defence) if finding.exhibit.is_some() => review.disputes.push((finding, defence)),
            _ => review.doubts.push(finding.text),
        }
    }
    Ok(())
}
