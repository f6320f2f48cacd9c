//! `replay:FILE`. Replies are matched by node, so rewording a prompt keeps transcripts usable.

use std::collections::HashMap;
use std::path::Path;

use polya_base::Budget;

use crate::transcript::{Exchange, Transcript};
use crate::{Error, LanguageModel, Reply, Request, Source};

pub struct Replay {
    source: Source,
    exchanges: Vec<Exchange>,
    /// Replies given so far, by node.
    given: HashMap<String, usize>,
}

impl Replay {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let Transcript { note, exchanges } = Transcript::load(path)?;
        let source = Source { path: path.to_owned(), note };
        Ok(Self { source, exchanges, given: HashMap::new() })
    }
}

impl LanguageModel for Replay {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        budget.check()?;
        let node = &request.node;
        let given = self.given.entry(node.clone()).or_default();
        let mut of_node = self.exchanges.iter().filter(|exchange| exchange.node == *node);
        let exchange = of_node.nth(*given).ok_or_else(|| Error::Transcript {
            path: self.source.path.clone(),
            line: None,
            message: format!(
                "the run needs reply {} of step `{node}`, and the transcript has {given}; \
                 record it again with a model",
                *given + 1
            ),
        })?;
        *given += 1;
        Ok(exchange.to_reply())
    }

    fn source(&self) -> Option<&Source> {
        Some(&self.source)
    }
}
