//! Grounding in the text: each sentence and quantity to its clause, and each rule to its sentence.
//!
//! The reviewer proposes the links, and polya checks that none is missing and that each points at
//! something. Whatever is left over on either side is a finding.

use polya_audit::{ProbeKind, Strength, clauses, probe, quote};
use polya_base::{Limit, Number, join_and};
use polya_reader::{Quantity, Sentence};

use super::bounds::{Widening, widen};
use super::memory::{Finding, Memory, Review};
use crate::asker::OTHER_REPAIRS;
use crate::draft::{Compiler, Draft, Refusal};
use crate::listing::{Listing, numbers_in};
use crate::prompt::{self, labelled};
use crate::{Analyst, Error, Link, reply};

/// Past this many quantities, the reviewer is asked only about those that the file lacks.
const QUANTITIES: usize = 40;

/// A rule, or a number that the text does not have.
struct Claim {
    line: usize,
    words: String,
}

/// All that the reviewer must account for.
struct Items<'a> {
    listing: Listing<'a>,
    sentences: Vec<Sentence>,
    /// With the index of its sentence.
    quantities: Vec<(usize, Quantity)>,
    /// The numbers of the text, with 0 and 1.
    stated: Vec<Number>,
    rules: Vec<Claim>,
    numbers: Vec<Claim>,
    evidence: Vec<String>,
    sample: Vec<String>,
}

/// What a reply comes to.
#[derive(Default)]
struct Account {
    faults: Vec<String>,
    /// Each item that has no usable line: its label, and what it is.
    missing: Vec<(String, String)>,
    /// The lines that set invented bounds.
    bounds: Vec<usize>,
    links: Vec<Link>,
    understood: Vec<String>,
}

/// What follows `word` at the start of a verdict.
fn after<'a>(verdict: &'a str, word: &str) -> Option<&'a str> {
    Some(verdict.strip_prefix(word)?.trim_start_matches([' ', ':', ',', '-', '*', '—', '.']))
}

/// The numbers of a list such as `4, 9-12`, which ends at the first other word.
fn cited(verdict: &str, most: usize) -> Vec<usize> {
    let words =
        verdict.split([',', ';', ' ']).filter(|word| !["", "and", "line", "lines"].contains(word));
    let range = |word: &str| {
        let word = word.trim_end_matches(['.', ':']).replace(['S', 'L'], "");
        let (first, last) = word.split_once(['-', '–']).unwrap_or((&word, &word));
        Some(first.parse::<usize>().ok()?.max(1)..=last.parse::<usize>().ok()?.min(most))
    };
    words.map_while(range).flatten().collect()
}

impl<'a> Items<'a> {
    fn of(problem: &str, draft: &'a Draft, compiler: Compiler<'_>) -> Result<Items<'a>, Limit> {
        let (listing, sentences) = (Listing::of(draft), polya_reader::sentences(problem));
        let mut quantities = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            quantities.extend(sentence.quantities.iter().map(|quantity| (index, quantity.clone())));
        }
        let mut stated: Vec<Number> = quantities.iter().map(|one| one.1.number.abs()).collect();
        stated.extend(numbers_in(problem).into_iter().chain([Number::ZERO, Number::ONE]));
        if quantities.len() > QUANTITIES {
            let written = listing.numbers();
            quantities.retain(|(_, quantity)| !written.contains(&quantity.number.abs()));
        }
        let mut numbers = Vec::new();
        for (line, text) in (1..).zip(&listing.lines).filter(|row| row.1.span.file == draft.file) {
            let mut new: Vec<Number> = text.literals().into_iter().map(|found| found.1).collect();
            new.retain(|number| !stated.contains(number));
            new.sort();
            new.dedup();
            if !new.is_empty() {
                let new = join_and(new.iter().map(Number::to_string));
                numbers
                    .push(Claim { line, words: format!("{new} in `{}`", text.without_comment()) });
            }
        }
        let live = clauses(draft.model(), compiler.budget)?.into_iter().filter(|rule| rule.live);
        let rules = live.filter_map(|rule| {
            Some(Claim {
                line: listing.number(rule.span)?,
                words: quote(&draft.sources, rule.span),
            })
        });
        let probes = probe(draft.model(), &draft.sources, compiler.budget)?;
        // "No plan" has a node of its own.
        let evidence = probes
            .findings
            .into_iter()
            .filter(|one| one.strength == Strength::Suspicious && one.kind != ProbeKind::NoPlan);
        let evidence = evidence.map(|one| one.diagnostic.message).collect();
        let (rules, sample) = (rules.collect(), probes.sample);
        Ok(Items { listing, sentences, quantities, stated, rules, numbers, evidence, sample })
    }

    fn text(&self) -> String {
        let claim = |claim: &Claim| format!("line {}, {}", claim.line, claim.words);
        let quantity = |(at, one): &(usize, Quantity)| format!("\"{}\" in S{}", one.words, at + 1);
        let parts = [
            ("Sentences", labelled('S', self.sentences.iter().map(|sentence| &sentence.text))),
            ("Quantities", labelled('Q', self.quantities.iter().map(quantity))),
            ("Rules", labelled('R', self.rules.iter().map(claim))),
            ("Numbers that the text does not have", labelled('N', self.numbers.iter().map(claim))),
            ("Evidence from running the file", labelled('E', &self.evidence)),
        ];
        let filled = parts.iter().filter(|part| !part.1.is_empty());
        filled.map(|(title, lines)| format!("{title}:\n{lines}\n")).collect()
    }

    fn account(&self, reply: &str) -> Account {
        let mut account =
            Account { understood: reply::listed(reply, "UNDERSTOOD"), ..Account::default() };
        let (mut faults, mut missing) = (Vec::new(), Vec::new());
        // `holds` says whether a verdict other than WRONG accounts for the item.
        let mut judge = |label: String, what: String, holds: &mut dyn FnMut(&str) -> bool| {
            let verdicts = reply::verdicts(reply, &label);
            let objects = |verdict: &&String| {
                reply::has_word(verdict, "WRONG") || verdict.to_lowercase().starts_with("wrong")
            };
            match verdicts.iter().find(objects) {
                Some(verdict) => {
                    let how = verdict.split_once("WRONG").map_or(verdict.as_str(), |parts| parts.1);
                    faults.push(format!(
                        "A reviewer objects to {what}: {}",
                        after(how, "").unwrap_or(how)
                    ));
                }
                None if holds(verdicts.last().map_or("", String::as_str)) => {}
                None => missing.push((label, what)),
            }
        };
        let reason = |verdict: &str, word| {
            after(verdict, word).filter(|why| !why.is_empty()).map(String::from)
        };
        let lines = |verdict: &str| {
            cited(verdict, self.listing.lines.len())
                .into_iter()
                .filter_map(|number| self.listing.line(number))
                .filter(|line| !line.without_comment().is_empty())
                .collect::<Vec<_>>()
        };

        for (number, Sentence { text, .. }) in (1..).zip(&self.sentences) {
            let what = format!("the reading of \"{text}\"");
            judge(format!("S{number}"), what, &mut |verdict| {
                let clauses: Vec<String> =
                    lines(verdict).iter().map(|line| line.without_comment().into()).collect();
                let irrelevant = reason(verdict, "IRRELEVANT");
                let holds = !clauses.is_empty() || irrelevant.is_some();
                account.links.push(Link { sentence: text.clone(), clauses, irrelevant });
                holds
            });
        }
        for (number, (_, quantity)) in (1..).zip(&self.quantities) {
            judge(
                format!("Q{number}"),
                format!("the use of \"{}\"", quantity.words),
                &mut |verdict| {
                    let lines = lines(verdict);
                    let written =
                        lines.iter().any(|line| line.numbers().contains(&quantity.number.abs()));
                    // A count in words is seldom written as a digit: "two jugs" is a list of two.
                    let explained =
                        verdict.contains("because") || !quantity.words.contains(char::is_numeric);
                    written
                        || explained && !lines.is_empty()
                        || reason(verdict, "IRRELEVANT").is_some()
                },
            );
        }
        for (letter, kind, claims) in [('R', "rule", &self.rules), ('N', "number", &self.numbers)] {
            for (number, claim) in (1..).zip(claims) {
                judge(
                    format!("{letter}{number}"),
                    format!("the {kind} {}", claim.words),
                    &mut |verdict| {
                        if let Some(rest) = after(verdict, "BOUND") {
                            let set_at = cited(rest, self.listing.lines.len());
                            account.bounds.extend(if set_at.is_empty() {
                                vec![claim.line]
                            } else {
                                set_at
                            });
                            return true;
                        }
                        verdict.starts_with('S') && !cited(verdict, self.sentences.len()).is_empty()
                            || reason(verdict, "IMPLIED").is_some()
                    },
                );
            }
        }
        for (number, evidence) in (1..).zip(&self.evidence) {
            let what = format!("the finding that {evidence}");
            judge(format!("E{number}"), what, &mut |verdict| reason(verdict, "FINE").is_some());
        }
        Account { faults, missing, ..account }
    }
}

pub fn trace(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let (compiler, draft) = (analyst.compiler, memory.draft());
    let items = Items::of(&memory.problem, draft, compiler)?;
    let sections = [
        ("problem", memory.problem.as_str()),
        ("file", &items.listing.numbered()),
        ("sample_of_arbitrary_steps", &items.sample.join("\n")),
        ("items", &items.text()),
    ];
    let mut last = Account::default();
    let accept = |reply: &str| {
        last = items.account(reply);
        let labels = join_and(last.missing.iter().map(|item| &item.0));
        // A fault leads to a revision, after which all is traced again.
        if labels.is_empty() || !last.faults.is_empty() {
            return Ok(());
        }
        Err(Refusal::Faults(format!(
            "No line in one of the forms asked for was found for {labels}. A quantity's line must \
             have its number, or be followed by `because`."
        )))
    };
    // Whatever is still missing after the repairs is in `last`, and becomes a doubt.
    let _ = analyst.formal(prompt::TRACE, &sections, OTHER_REPAIRS, accept)?;
    let Account { faults, missing, bounds, links, understood } = last;
    let widened = widen(compiler, draft, &items.listing, bounds, &items.stated)?;

    let Review { findings, doubts, evidence, .. } = &mut memory.review;
    findings.extend(faults.into_iter().map(Finding::firm));
    if !missing.is_empty() {
        let items = join_and(missing.iter().map(|item| &item.1));
        doubts.push(format!("The reviewer did not account for {items}."));
    }
    match widened {
        Widening::Harmless(harmless) => evidence.push(harmless),
        Widening::Suspect(fault) => findings.push(Finding::firm(fault)),
        Widening::Needless => {}
    }
    (memory.review.trace, memory.review.understood) = (links, understood);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn citations_end_at_the_first_other_word_and_at_the_last_line() {
        assert_eq!(cited("4, 9-11 and 2 because 7 is a count", 20), [4, 9, 10, 11, 2]);
        assert_eq!(cited("S2, S4–S99999999999", 5), [2, 4, 5]);
        assert!(cited("none", 5).is_empty() && cited("6", 5).is_empty());
    }
}
