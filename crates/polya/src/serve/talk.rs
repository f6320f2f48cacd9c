//! The conversation. The page keeps what was said, and the agent hears it all anew.

use serde_json::{Value, json};

use super::work::Subject;
use crate::talk::{Partner, Talk};
use crate::{Format, Options, Report};

struct Script {
    lines: std::vec::IntoIter<String>,
    picture: String,
}

impl Partner for Script {
    fn say(&mut self) -> Option<String> {
        self.lines.next()
    }

    fn looks(&self) -> bool {
        self.lines.len() == 0
    }

    fn see(&mut self, picture: &str) {
        self.picture = picture.into();
    }
}

pub fn talk(Subject { input, options }: Subject, lines: Vec<String>) -> Value {
    if options.format == Some(Format::English) {
        return json!({"report": Report::error("Solve the English first, so that there is a space.")});
    }
    // A model would be asked again at every turn, and might answer differently.
    let options = Options { model: None, ..options };
    let mut script = Script { lines: lines.into_iter(), picture: String::new() };
    let report = crate::talk(&input, &Talk::default(), &options, &mut script);
    json!({"report": report, "picture": script.picture})
}
