//! Test cases. A reviewer who cannot see the rules says what should happen, the search says what
//! does, and a test is kept only where the two agree.

use polya_audit::{Instance, Verdict, edge_instances};
use polya_base::Limit;

use super::memory::{Finding, Memory};
use super::signature;
use crate::asker::OTHER_REPAIRS;
use crate::draft::{Compiler, Draft, Place, Refusal, if_sound};
use crate::{Analyst, Error, prompt, reply};

/// Nobody can be sure of the answer to an edge case whose settings are longer.
const EDGE_BYTES: usize = 600;

/// An `expect` line of the problem, or a whole `test` block.
#[derive(Clone)]
pub struct Test {
    pub text: String,
}

impl Test {
    pub fn is_block(&self) -> bool {
        self.text.starts_with("test ")
    }

    fn compile(&self, compiler: Compiler<'_>, draft: &Draft) -> Result<Draft, Refusal> {
        let place = if self.is_block() { Place::File } else { Place::Problem };
        compiler.extend(draft, place, &self.text)
    }
}

/// The tests in a code block. Anything else in it is passed over.
fn written(code: &str) -> Vec<Test> {
    let (mut tests, mut depth) = (Vec::<Test>::new(), 0);
    for line in code.lines() {
        let starts = ["expect ", "test "].iter().any(|word| line.trim_start().starts_with(word));
        match tests.last_mut() {
            Some(block) if depth > 0 => block.text += &format!("\n{line}"),
            _ if starts => tests.push(Test { text: line.trim().to_owned() }),
            _ => continue,
        }
        let code = line.split('#').next().unwrap_or_default();
        depth += code.matches('{').count() as isize - code.matches('}').count() as isize;
    }
    tests
}

/// The edge instances for which the reply commits to an answer.
fn predicted(reply: &str, problem: &str, edges: &[Instance]) -> Vec<Test> {
    let test = |edge: &Instance| {
        let said = reply::labelled(reply, &edge.name)?;
        let said = said.split(['(', ';', '#', '—']).next()?.trim().trim_end_matches(['.', '`']);
        let sure = said.starts_with("cost ") || said == "unsolvable" || said == "solvable";
        let settings: String = edge.settings.iter().map(|line| format!("  {line}\n")).collect();
        let text = format!("test {}: {problem} {{\n{settings}  expect {said}\n}}", edge.name);
        sure.then_some(Test { text })
    };
    edges.iter().filter_map(test).collect()
}

/// Those of `tests` that compile against the draft, or else the first complaint.
fn usable(compiler: Compiler<'_>, draft: &Draft, tests: &[Test]) -> Result<Vec<Test>, Refusal> {
    let (mut kept, mut complaint) = (Vec::new(), None);
    for test in tests {
        match test.compile(compiler, draft) {
            Ok(_) => kept.push(test.clone()),
            Err(Refusal::Faults(faults)) => complaint = complaint.or(Some(faults)),
            Err(limit) => return Err(limit),
        }
    }
    if kept.len() * 2 > tests.len() {
        return Ok(kept);
    }
    Err(Refusal::Faults(
        complaint.unwrap_or("The reply has no test in a fenced code block.".into()),
    ))
}

/// Runs the tests, after asking for some if those of an earlier draft no longer fit.
pub fn test(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let (compiler, draft) = (analyst.compiler, memory.draft());
    let tests = match usable(compiler, draft, &memory.tests) {
        Ok(tests) => tests,
        Err(Refusal::Limit(limit)) => return Err(limit.into()),
        Err(Refusal::Faults(_)) => {
            let mut edges = edge_instances(draft.subject(), compiler.budget)?;
            edges.retain(|edge| edge.settings.concat().len() <= EDGE_BYTES);
            let listed = |edge: &Instance| format!("{}: {}\n", edge.name, edge.settings.join("; "));
            let sections = [
                ("problem", memory.problem.as_str()),
                ("signature", &signature::without_rules(draft)),
                ("edge_cases", &edges.iter().map(listed).collect::<String>()),
            ];
            let accept = |reply: &str| {
                let mut tests = written(&reply::code_blocks(reply).concat());
                tests.extend(predicted(reply, &draft.model().problem, &edges));
                usable(compiler, draft, &tests)
            };
            analyst.formal(prompt::TESTS, &sections, OTHER_REPAIRS, accept)?.unwrap_or_default()
        }
    };
    memory.tests = tests;
    Ok(run(compiler, memory)?)
}

fn run(compiler: Compiler<'_>, memory: &mut Memory) -> Result<(), Limit> {
    let (draft, mut passed, mut findings) = (memory.draft(), Vec::new(), Vec::new());
    let exhibit = format!("The names that the tests use:\n{}", signature::without_rules(draft));
    for test in &memory.tests {
        let Some(tested) = if_sound(test.compile(compiler, draft))? else { continue };
        let verdicts = compiler.expects(&tested)?;
        let failure = verdicts.iter().find_map(|(_, verdict)| match verdict {
            Verdict::Failed(diagnostic) | Verdict::Error(diagnostic) => Some(&diagnostic.message),
            Verdict::Passed | Verdict::Unknown(_) => None,
        });
        if let Some(failure) = failure {
            let lines = test.text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
            let test = lines.collect::<Vec<_>>().join("; ").replace("{;", "{").replace("; }", " }");
            let text = format!("The formulation fails a reviewer's test, `{test}`: {failure}.");
            findings.push(Finding { text, exhibit: Some(exhibit.clone()) });
        } else if !verdicts.is_empty()
            && verdicts.iter().all(|one| matches!(one.1, Verdict::Passed))
        {
            passed.push(test.clone());
        }
    }
    let review = &mut memory.review;
    if passed.is_empty() && findings.is_empty() {
        review
            .doubts
            .push("The formulation is untested: no test of the model's could be run.".into());
    }
    review.findings.extend(findings);
    review.passed = passed;
    Ok(())
}
