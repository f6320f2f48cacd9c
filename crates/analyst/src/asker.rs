//! Asks the model, within an allowance, and sends back the replies that cannot be used.

use polya_base::{Budget, Limit, Progress, count};
use polya_library::Library;
use polya_llm::{LanguageModel, Request};

use crate::draft::{Compiler, Draft, Refusal};
use crate::prompt::{Node, Section};
use crate::reply;

/// Repairs of one reply that holds the whole file, and of any other reply.
pub const FILE_REPAIRS: usize = 3;
pub const OTHER_REPAIRS: usize = 1;
/// For providers that do not count tokens.
const BYTES_PER_TOKEN: usize = 4;

/// The most that one analysis may spend. No call starts once either is reached.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub calls: u64,
    pub tokens: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub calls: u64,
    /// In and out together.
    pub tokens: u64,
}

#[derive(Debug)]
pub enum Error {
    /// No formulation could be had; with the reason.
    Declined(String),
    /// The allowance ran out; with what was spent, in words.
    Spent(String),
    Model(polya_llm::Error),
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Error {
        Error::Model(polya_llm::Error::Limit(limit))
    }
}

/// A model at work on one problem.
pub struct Analyst<'a> {
    model: &'a mut dyn LanguageModel,
    pub(crate) compiler: Compiler<'a>,
    allowance: Allowance,
    usage: Usage,
    /// A revision often leaves a reviewer's request as it was, and then it is not made again.
    heard: Vec<(Request, String)>,
}

impl<'a> Analyst<'a> {
    pub fn new(
        model: &'a mut dyn LanguageModel,
        library: &'a Library,
        allowance: Allowance,
        budget: &'a Budget,
    ) -> Self {
        let compiler = Compiler { library, budget };
        Analyst { model, compiler, allowance, usage: Usage::default(), heard: Vec::new() }
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    fn call(&mut self, node: Node, request: &Request) -> Result<String, Error> {
        let (Usage { calls, tokens }, budget) = (self.usage, self.compiler.budget);
        if calls >= self.allowance.calls {
            return Err(Error::Spent(count(self.allowance.calls, "call")));
        }
        if tokens >= self.allowance.tokens {
            return Err(Error::Spent(count(self.allowance.tokens, "token")));
        }
        let phase = &format!("asking the model: {}", request.node);
        budget.report(Progress { phase, done: calls, total: None, unit: "replies" });
        let reply = self.model.ask(request, budget).map_err(Error::Model)?;
        let guess = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let sent = reply.input_tokens.unwrap_or(guess(request.system.len() + request.prompt.len()));
        let received = reply.output_tokens.unwrap_or(guess(reply.text.len()));
        self.usage = Usage {
            calls: calls + 1,
            tokens: tokens.saturating_add(sent).saturating_add(received),
        };
        match reply::marked(&reply.text, "CANNOT").first() {
            Some(reason) if node.may_decline() && reply::code_blocks(&reply.text).is_empty() => {
                Err(Error::Declined(format!("The model could not formulate this: {reason}")))
            }
            _ => Ok(reply.text),
        }
    }

    pub(crate) fn prose(&mut self, node: Node, sections: &[Section<'_>]) -> Result<String, Error> {
        self.call(node, &node.request(sections))
    }

    /// Asks until `accept` takes the reply; or else gives its last complaint.
    pub(crate) fn formal<T>(
        &mut self,
        node: Node,
        sections: &[Section<'_>],
        repairs: usize,
        mut accept: impl FnMut(&str) -> Result<T, Refusal>,
    ) -> Result<Result<T, String>, Error> {
        let first = node.request(sections);
        let known = self.heard.iter().find(|(request, _)| *request == first);
        let mut reply = match known {
            Some((_, reply)) => reply.clone(),
            None => self.call(node, &first)?,
        };
        for repairs_left in (0..=repairs).rev() {
            reply = match accept(&reply) {
                Ok(accepted) => {
                    self.heard.push((first, reply));
                    return Ok(Ok(accepted));
                }
                Err(Refusal::Limit(limit)) => return Err(limit.into()),
                Err(Refusal::Faults(faults)) if repairs_left == 0 => return Ok(Err(faults)),
                Err(Refusal::Faults(faults)) => {
                    self.call(node, &node.repair(sections, &reply, &faults))?
                }
            };
        }
        unreachable!("the last attempt returns")
    }
}

impl Compiler<'_> {
    /// The file in a reply, compiled and tried.
    pub(crate) fn reply(self, reply: &str) -> Result<Draft, Refusal> {
        self.file(reply::file(reply).ok_or("The reply has no file in a fenced code block.")?)
    }

    /// The file in a reply, or `None` if the reply has the line `marker` instead.
    pub(crate) fn reply_or(self, reply: &str, marker: &str) -> Result<Option<Draft>, Refusal> {
        match reply::file(reply).filter(|file| file.contains("problem ")) {
            Some(file) => self.file(file).map(Some),
            None if reply::marked(reply, marker).is_empty() => Err(Refusal::Faults(format!(
                "The reply has neither the whole file in a fenced code block nor the line `{marker}`."
            ))),
            None => Ok(None),
        }
    }
}

/// Declines with the first of the faults that repairs did not mend.
pub fn gave_up(faults: String) -> Error {
    let first = faults.split("\n\n").next().unwrap_or_default();
    Error::Declined(format!(
        "The model gave no usable formulation in {} attempts. Try a more capable one. The last attempt had this fault:\n{first}",
        FILE_REPAIRS + 1
    ))
}
