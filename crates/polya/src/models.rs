//! The language model that the options name or hold.

use polya_base::Budget;
use polya_llm::{Error, LanguageModel, Reply, Request};

use crate::Options;
use crate::options::OwnModel;

struct Own(OwnModel);

impl LanguageModel for Own {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        budget.check()?;
        let text = (self.0)(&request.system, &request.prompt).map_err(Error::Transport)?;
        Ok(Reply { text, ..Reply::default() })
    }
}

pub fn open(spec: &str, options: &Options) -> Result<Box<dyn LanguageModel>, Error> {
    match &options.own_model {
        Some(own) => Ok(Box::new(Own(own.clone()))),
        None => polya_llm::open(spec),
    }
}
