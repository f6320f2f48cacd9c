//! The path through the nodes.

use polya_base::{Budget, Limit, Progress};
use polya_llm::{LanguageModel, Request};
use polya_notation::Resolver;

use crate::draft::{Compiler, Draft, Refusal};
use crate::prompt::{self, Node, Section};
use crate::reply;

/// Repairs of one reply that holds the whole file, and of one that only adds to it.
const FILE_REPAIRS: usize = 3;
const ADDITION_REPAIRS: usize = 1;

#[derive(Clone, Debug)]
pub struct Formulation {
    /// A `.space` file with exactly one problem.
    pub source: String,
    pub understood: Vec<String>,
    pub doubts: Vec<String>,
}

#[derive(Debug)]
pub enum Error {
    /// No formulation could be had; with the reason.
    Declined(String),
    Model(polya_llm::Error),
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Error {
        Error::Model(polya_llm::Error::Limit(limit))
    }
}

/// Formulates `problem`. A `use` in a reply reaches only what `resolver` gives.
pub fn analyse(
    problem: &str,
    model: &mut dyn LanguageModel,
    resolver: Resolver<'_>,
    budget: &Budget,
) -> Result<Formulation, Error> {
    Analyst {
        problem,
        model,
        compiler: Compiler { resolver, budget },
        calls: 0,
        understood: Vec::new(),
        doubts: Vec::new(),
    }
    .run()
}

struct Analyst<'a> {
    problem: &'a str,
    model: &'a mut dyn LanguageModel,
    compiler: Compiler<'a>,
    calls: u64,
    understood: Vec<String>,
    doubts: Vec<String>,
}

/// The tests for the person's problem, and the further problems.
#[derive(Default)]
struct Tests {
    lines: String,
    problems: String,
}

fn only_block(reply: &str) -> Result<String, Refusal> {
    let blocks = reply::code_blocks(reply);
    if blocks.is_empty() {
        Err(Refusal::Faults("The reply has no fenced code block.".into()))
    } else {
        Ok(blocks.concat())
    }
}

impl Analyst<'_> {
    fn run(mut self) -> Result<Formulation, Error> {
        let (problem, compiler) = (("problem", self.problem), self.compiler);
        let first = self.prose(prompt::CHARACTERISE, &[problem])?;
        let characterisation =
            self.prose(prompt::REFINE_PROBLEM, &[problem, ("characterisation", &first)])?;
        let context = [problem, ("characterisation", &characterisation)];
        let file = |reply: &str| {
            compiler.file(reply::file(reply).ok_or_else(|| {
                Refusal::Faults("The reply has no file in a fenced code block.".into())
            })?)
        };
        let (draft, result) =
            self.formal(prompt::OPERATORS, &context, FILE_REPAIRS, file)?.map_err(gave_up)?;
        let mut draft = self.review(prompt::REFINE_SPACE, draft, &[("result", &result)])?;

        let with_advice = |reply: &str| {
            only_block(reply)
                .and_then(|lines| compiler.extend(&draft, &lines, true, "").map(|_| lines))
        };
        let advice = self
            .formal(
                prompt::SEARCH_CONTROL,
                &[problem, ("file", &draft.text)],
                ADDITION_REPAIRS,
                with_advice,
            )?
            .unwrap_or_default();
        let tests = self.tests(&draft)?;
        let mut failures = self.failures(&draft, &tests)?;
        if !failures.is_empty() {
            let report =
                failures.iter().map(|failure| failure.1.as_str()).collect::<Vec<_>>().join("\n");
            draft = self.review(
                prompt::RECONCILE,
                draft,
                &[("tests", &format!("{}{}", tests.lines, tests.problems)), ("failures", &report)],
            )?;
            failures = self.failures(&draft, &tests)?;
        }
        self.doubts.extend(failures.iter().map(|failure| {
            format!("The formulation fails a test that the model wrote: {}.", failure.1)
        }));
        let passing: Vec<&str> = tests
            .lines
            .lines()
            .filter(|line| !failures.iter().any(|failure| line.contains(&failure.0)))
            .collect();
        for (lines, in_space) in [(advice, true), (passing.join("\n"), false)] {
            match compiler.extend(&draft, &lines, in_space, "") {
                Ok(extended) => draft = extended,
                Err(Refusal::Limit(limit)) => return Err(limit.into()),
                // They were written for an earlier version of the file.
                Err(Refusal::Faults(_)) => {}
            }
        }
        let understood = if self.understood.is_empty() { draft.summary() } else { self.understood };
        Ok(Formulation { source: draft.text, understood, doubts: self.doubts })
    }

    fn ask(&mut self, request: &Request) -> Result<String, Error> {
        let budget = self.compiler.budget;
        budget.report(Progress {
            phase: &format!("asking the model: {}", request.node),
            done: self.calls,
            total: None,
            unit: "replies",
        });
        self.calls += 1;
        let reply = self.model.ask(request, budget).map_err(Error::Model)?.text;
        match reply::marked(&reply, "CANNOT").first() {
            Some(reason) if reply::code_blocks(&reply).is_empty() => {
                Err(Error::Declined(format!("The model could not formulate this: {reason}")))
            }
            _ => Ok(reply),
        }
    }

    fn prose(&mut self, node: Node, sections: &[Section<'_>]) -> Result<String, Error> {
        self.ask(&node.request(sections))
    }

    /// Asks until `accept` takes the reply; or else gives its last complaint.
    fn formal<T>(
        &mut self,
        node: Node,
        sections: &[Section<'_>],
        repairs: usize,
        mut accept: impl FnMut(&str) -> Result<T, Refusal>,
    ) -> Result<Result<T, String>, Error> {
        let mut request = node.request(sections);
        for repairs_left in (0..=repairs).rev() {
            let reply = self.ask(&request)?;
            match accept(&reply) {
                Ok(accepted) => return Ok(Ok(accepted)),
                Err(Refusal::Limit(limit)) => return Err(limit.into()),
                Err(Refusal::Faults(faults)) if repairs_left == 0 => return Ok(Err(faults)),
                Err(Refusal::Faults(faults)) => request = node.repair(sections, &reply, &faults),
            }
        }
        unreachable!("the last attempt returns")
    }

    /// Lets a reviewer replace the file, or say that it stands.
    fn review(
        &mut self,
        node: Node,
        draft: Draft,
        evidence: &[Section<'_>],
    ) -> Result<Draft, Error> {
        let (compiler, mut understood, mut doubts) = (self.compiler, Vec::new(), Vec::new());
        let sections = [&[("problem", self.problem), ("file", &draft.text)], evidence].concat();
        let accept = |reply: &str| {
            // A repair need not repeat what the first reply told the person.
            for (kept, marker) in [(&mut understood, "UNDERSTOOD"), (&mut doubts, "DOUBT")] {
                let said = reply::marked(reply, marker);
                if !said.is_empty() {
                    *kept = said;
                }
            }
            match (reply::file(reply).filter(|file| file.contains("problem ")), reply::marked(reply, "UNCHANGED").is_empty()) {
                (Some(file), _) => compiler.file(file).map(|(draft, _)| Some(draft)),
                (None, false) => Ok(None),
                (None, true) => Err(Refusal::Faults("The reply has neither the whole file in a fenced code block nor the line `UNCHANGED`.".into())),
            }
        };
        let replacement = self.formal(node, &sections, FILE_REPAIRS, accept)?.map_err(gave_up)?;
        if replacement.is_some() || self.understood.is_empty() {
            self.understood = understood;
        }
        self.doubts.extend(doubts.into_iter().filter(|doubt| {
            !doubt.trim_end_matches('.').eq_ignore_ascii_case("none") && !doubt.is_empty()
        }));
        Ok(replacement.unwrap_or(draft))
    }

    fn tests(&mut self, draft: &Draft) -> Result<Tests, Error> {
        let compiler = self.compiler;
        let accept = |reply: &str| {
            let block = format!("\n{}", only_block(reply)?);
            let (lines, problems) = block.split_at(block.find("\nproblem ").unwrap_or(block.len()));
            compiler
                .extend(draft, lines, false, problems)
                .map(|_| Tests { lines: lines.into(), problems: problems.into() })
        };
        let tests = self.formal(
            prompt::TEST_CASES,
            &[("problem", self.problem), ("file", &draft.text)],
            ADDITION_REPAIRS,
            accept,
        )?;
        Ok(tests.unwrap_or_else(|_| {
            self.doubts
                .push("The formulation is untested, as the model's tests did not compile.".into());
            Tests::default()
        }))
    }

    fn failures(&self, draft: &Draft, tests: &Tests) -> Result<Vec<(String, String)>, Limit> {
        match self.compiler.extend(draft, &tests.lines, false, &tests.problems) {
            Ok(tested) => self.compiler.failures(&tested),
            Err(Refusal::Limit(limit)) => Err(limit),
            Err(Refusal::Faults(_)) => {
                Ok(vec![(String::new(), "its tests no longer compile".into())])
            }
        }
    }
}

fn gave_up(faults: String) -> Error {
    let first = faults.split("\n\n").next().unwrap_or_default();
    Error::Declined(format!(
        "The model gave no usable formulation in {} attempts. Try a more capable one. The last attempt had this fault:\n{first}",
        FILE_REPAIRS + 1
    ))
}
