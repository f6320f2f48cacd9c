//! Test cases. A reviewer who cannot see the rules says what should happen, the search says what
//! does, and a test is kept only where the two agree.

use polya_audit::{Instance, Verdict, edge_instances};
use polya_base::{Limit, count};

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
        let said = said.split(['(', ';', '#', '—']).next()?.replace(['*', '`'], "");
        let said = said
            .trim()
            .trim_end_matches('.')
            .replacen("Cost", "cost", 1)
            .replace("Unsolv", "unsolv");
        let said = ["steps", "step", "moves"]
            .iter()
            .fold(&*said, |said, unit| said.trim_end_matches(unit))
            .trim();
        let sure = said.starts_with("cost ") || said == "unsolvable" || said == "solvable";
        let settings: String = edge.settings.iter().map(|line| format!("  {line}\n")).collect();
        let text = format!("test {}: {problem} {{\n{settings}  expect {said}\n}}", edge.name);
        sure.then_some(Test { text })
    };
    edges.iter().filter_map(test).collect()
}

/// The complaints about those of `tests` that do not compile against the draft.
fn complaints(compiler: Compiler<'_>, draft: &Draft, tests: &[Test]) -> Result<Vec<String>, Limit> {
    let complaint = |test: &Test| match test.compile(compiler, draft) {
        Ok(_) => None,
        Err(Refusal::Faults(faults)) => Some(Ok(faults)),
        Err(Refusal::Limit(limit)) => Some(Err(limit)),
    };
    tests.iter().filter_map(complaint).collect()
}

/// Runs the tests, after asking for some if those of an earlier draft no longer all fit.
pub fn test(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let (compiler, draft) = (analyst.compiler, memory.draft());
    if memory.tests.is_empty() || !complaints(compiler, draft, &memory.tests)?.is_empty() {
        let mut edges = edge_instances(draft.subject(), compiler.budget)?;
        edges.retain(|edge| edge.settings.concat().len() <= EDGE_BYTES);
        let listed = |edge: &Instance| format!("{}: {}\n", edge.name, edge.settings.join("; "));
        let sections = [
            ("problem", memory.problem.as_str()),
            ("signature", &signature::without_rules(draft)),
            ("edge_cases", &edges.iter().map(listed).collect::<String>()),
        ];
        let mut tests = Vec::new();
        let accept = |reply: &str| {
            tests = written(&reply::code_blocks(reply).concat());
            tests.extend(predicted(reply, &draft.model().problem, &edges));
            match complaints(compiler, draft, &tests)?.join("\n\n") {
                _ if tests.is_empty() => {
                    Err("The reply has no test in a fenced code block.".into())
                }
                faults if faults.is_empty() => Ok(()),
                faults => Err(Refusal::Faults(faults)),
            }
        };
        // A test that still does not compile becomes a doubt when it is run.
        let _ = analyst.formal(prompt::TESTS, &sections, OTHER_REPAIRS, accept)?;
        memory.tests = tests;
    }
    Ok(run(compiler, memory)?)
}

fn run(compiler: Compiler<'_>, memory: &mut Memory) -> Result<(), Limit> {
    let (draft, mut passed, mut findings) = (memory.draft(), Vec::new(), Vec::new());
    let exhibit = format!("The names that the tests use:\n{}", signature::without_rules(draft));
    let mut unusable = 0;
    for test in &memory.tests {
        let Some(tested) = if_sound(test.compile(compiler, draft))? else {
            unusable += 1;
            continue;
        };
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
    } else if unusable > 0 {
        review
            .doubts
            .push(format!("{} of the reviewer's could not be run.", count(unusable, "test")));
    }
    review.findings.extend(findings);
    review.passed = passed;
    Ok(())
}
