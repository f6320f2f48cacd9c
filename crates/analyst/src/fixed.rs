//! The fixed path of Figure 4: six nodes in a row, and one more if a test fails.

use polya_audit::Verdict;
use polya_base::Limit;

use crate::asker::{FILE_REPAIRS, OTHER_REPAIRS, gave_up};
use crate::draft::{Compiler, Draft, Place, Refusal, if_sound};
use crate::prompt::{self, Node, Section};
use crate::{Analyst, Error, Formulation, reply};

/// The tests for the person's problem, and further problems as `test` blocks.
#[derive(Default)]
struct Tests {
    lines: String,
    blocks: String,
}

impl Tests {
    fn read(reply: &str) -> Result<Tests, Refusal> {
        let code = format!("\n{}", only_block(reply)?).replace("\nproblem ", "\ntest ");
        let (lines, blocks) = code.split_at(code.find("\ntest ").unwrap_or(code.len()));
        Ok(Tests { lines: lines.into(), blocks: blocks.into() })
    }

    fn compile(&self, compiler: Compiler<'_>, draft: &Draft) -> Result<Draft, Refusal> {
        let with_lines = compiler.extend(draft, Place::Problem, &self.lines)?;
        compiler.extend(&with_lines, Place::File, &self.blocks)
    }

    /// For each test that fails: its text, and what happened instead.
    fn failures(
        &self,
        compiler: Compiler<'_>,
        draft: &Draft,
    ) -> Result<Vec<(String, String)>, Limit> {
        let Some(tested) = if_sound(self.compile(compiler, draft))? else {
            return Ok(vec![(String::new(), "its tests no longer compile".into())]);
        };
        let failure = |(test, verdict): (String, Verdict)| match verdict {
            Verdict::Failed(diagnostic) | Verdict::Error(diagnostic) => {
                let happened = format!("`{test}`: {}", diagnostic.message);
                Some((test, happened))
            }
            Verdict::Passed | Verdict::Unknown(_) => None,
        };
        Ok(compiler.expects(&tested)?.into_iter().filter_map(failure).collect())
    }
}

fn only_block(reply: &str) -> Result<String, Refusal> {
    let blocks = reply::code_blocks(reply);
    if blocks.is_empty() {
        Err("The reply has no fenced code block.".into())
    } else {
        Ok(blocks.concat())
    }
}

impl Analyst<'_> {
    /// Formulates `problem` as the paper's prototype does, but compiles each step's result.
    pub fn fixed(&mut self, problem: &str) -> Result<Formulation, Error> {
        let (problem, compiler, mut told) =
            (("problem", problem), self.compiler, Formulation::default());
        let first = self.prose(prompt::CHARACTERISE, &[problem])?;
        let refined =
            self.prose(prompt::REFINE_PROBLEM, &[problem, ("characterisation", &first)])?;
        let sections = [problem, ("characterisation", &refined)];
        let draft = self
            .formal(prompt::DEFINE_OPERATORS, &sections, FILE_REPAIRS, |reply| {
                compiler.reply(reply)
            })?
            .map_err(gave_up)?;
        let sections = [problem, ("file", &draft.text), ("result", &draft.result())];
        let mut draft = self.refine(prompt::REFINE_SPACE, &sections, &mut told)?.unwrap_or(draft);

        let sections = [problem, ("file", &draft.text)];
        let advice = |reply: &str| {
            let lines = only_block(reply)?;
            compiler.extend(&draft, Place::Space, &lines).map(|_| lines)
        };
        let advice = self
            .formal(prompt::SEARCH_CONTROL, &sections, OTHER_REPAIRS, advice)?
            .unwrap_or_default();
        let tests = |reply: &str| {
            let tests = Tests::read(reply)?;
            tests.compile(compiler, &draft).map(|_| tests)
        };
        let tests = self
            .formal(prompt::TEST_CASES, &sections, OTHER_REPAIRS, tests)?
            .unwrap_or_else(|_| {
                told.doubts.push(
                    "The formulation is untested, as the model's tests did not compile.".into(),
                );
                Tests::default()
            });
        let mut failures = tests.failures(compiler, &draft)?;
        if !failures.is_empty() {
            let report: Vec<&str> = failures.iter().map(|failure| failure.1.as_str()).collect();
            let sections = [
                problem,
                ("file", &draft.text),
                ("tests", &format!("{}{}", tests.lines, tests.blocks)),
                ("failures", &report.join("\n")),
            ];
            draft = self.refine(prompt::RECONCILE, &sections, &mut told)?.unwrap_or(draft);
            failures = tests.failures(compiler, &draft)?;
        }
        told.doubts.extend(failures.iter().map(|failure| {
            format!("The formulation fails a test that the model wrote: {}.", failure.1)
        }));
        let passes = |line: &&str| !failures.iter().any(|failure| line.contains(&failure.0));
        let passing: Vec<&str> = tests.lines.lines().filter(passes).collect();
        for (place, lines) in [(Place::Space, advice), (Place::Problem, passing.join("\n"))] {
            // They may have been written for an earlier version of the file.
            draft = if_sound(compiler.extend(&draft, place, &lines))?.unwrap_or(draft);
        }
        if told.understood.is_empty() {
            told.understood = draft.summary();
        }
        Ok(Formulation { source: draft.text, ..told })
    }

    /// Lets a reviewer replace the file. What it tells the person goes into `told`.
    fn refine(
        &mut self,
        node: Node,
        sections: &[Section<'_>],
        told: &mut Formulation,
    ) -> Result<Option<Draft>, Error> {
        let (compiler, mut understood, mut doubts) = (self.compiler, Vec::new(), Vec::new());
        let accept = |reply: &str| {
            // A repair need not repeat what the first reply told the person.
            for (kept, marker) in [(&mut understood, "UNDERSTOOD"), (&mut doubts, "DOUBT")] {
                let said = reply::listed(reply, marker);
                if !said.is_empty() {
                    *kept = said;
                }
            }
            compiler.reply_or(reply, "UNCHANGED")
        };
        let replacement = self.formal(node, sections, FILE_REPAIRS, accept)?.map_err(gave_up)?;
        if replacement.is_some() || told.understood.is_empty() {
            told.understood = understood;
        }
        told.doubts.extend(doubts);
        Ok(replacement)
    }
}
