//! The transcript format: JSON lines, a header and then one exchange a line.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, LanguageModel, Reply, Request};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    polya_transcript: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// All that a header of any version is sure to have.
#[derive(Deserialize)]
struct Version {
    polya_transcript: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Exchange {
    pub node: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub reply: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
}

impl Exchange {
    /// Without the keys that `model` knows.
    pub fn new(model: &dyn LanguageModel, request: &Request, reply: &Reply) -> Exchange {
        Exchange {
            node: request.node.clone(),
            system: Some(model.redact(&request.system)),
            prompt: Some(model.redact(&request.prompt)),
            reply: reply.text.clone(),
            input_tokens: reply.input_tokens,
            output_tokens: reply.output_tokens,
        }
    }

    pub fn to_reply(&self) -> Reply {
        let Exchange { input_tokens, output_tokens, .. } = *self;
        Reply { text: self.reply.clone(), input_tokens, output_tokens }
    }
}

pub struct Transcript {
    pub note: Option<String>,
    pub exchanges: Vec<Exchange>,
}

impl Transcript {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let fault = |line, message| Error::Transcript { path: path.to_owned(), line, message };
        let bytes = std::fs::File::open(path)
            .and_then(polya_files::bytes)
            .map_err(Error::file("read the transcript", path))?;
        // JSON leaves some control characters unescaped that `decode` takes for binary data.
        let text = polya_base::decode(&bytes)
            .or_else(|not_text| String::from_utf8(bytes).map_err(|_| not_text))
            .map_err(|not_text| fault(None, format!("not a transcript: {not_text}")))?;
        Self::parse(&text).map_err(|(line, message)| fault(Some(line), message))
    }

    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let first = lines.next().unwrap_or((1, ""));
        match parse_line(first) {
            Ok(Version { polya_transcript: VERSION }) => {}
            Ok(Version { polya_transcript: newer }) if newer > VERSION => {
                let message = format!(
                    "this transcript has version {newer}, and this polya reads version \
                     {VERSION}; upgrade polya"
                );
                return Err((first.0, message));
            }
            _ => {
                let header = format!("{{\"polya_transcript\":{VERSION}}}");
                return Err((first.0, format!("not a transcript: it must begin with {header}")));
            }
        }
        let Header { note, .. } = parse_line(first)?;
        Ok(Self { note, exchanges: lines.map(parse_line).collect::<Result<_, _>>()? })
    }

    pub fn save(&self, path: &Path) -> std::io::Result<()> {
        let header = Header { polya_transcript: VERSION, note: self.note.clone() };
        let mut text = serde_json::to_string(&header)? + "\n";
        for exchange in &self.exchanges {
            text += &(serde_json::to_string(exchange)? + "\n");
        }
        polya_files::Draft::private(path)?.commit(&text).map(drop)
    }
}

fn parse_line<T: DeserializeOwned>((number, line): (usize, &str)) -> Result<T, (usize, String)> {
    serde_json::from_str(line).map_err(|error| {
        let error = error.to_string().replace("line 1 column", "column");
        (number, format!("damaged transcript: {error}; repair the line or record the run again"))
    })
}
