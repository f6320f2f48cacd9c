//! The fields of a job, and the call that they stand for.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use polya_base::closest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::eval::Expected;
use crate::{Analysis, Input, Options, act, assess, spelling};

pub type Fields = Map<String, Value>;

const OF_ALL: &str = "command file second text format problem set data time_limit memory_limit";
const OF_SOLVE: &str =
    "any method threads model analysis using readings max_calls max_tokens expect";
const OF_ACT: &str = "seed steps agent body task loop commitment reconsider effort";
const OF_ASSESS: &str = "only formula axioms fair world agent body task commitment reconsider";
/// Flags that write files, or act on real systems. Taken as labels, they would silently do nothing.
const REFUSED: &str = "against env explain journal knowledge learn library output picture \
    plan_file report save trace transcript";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Solve,
    Check,
    Act,
    Assess,
}

/// What is wrong, and in which field.
pub struct Flaw {
    pub field: String,
    pub message: String,
}

pub fn flaw<T>(field: &str, message: impl Into<String>) -> Result<T, Flaw> {
    Err(Flaw { field: field.into(), message: message.into() })
}

/// A job as the library's functions take it.
pub struct Spec {
    pub verb: Verb,
    pub input: Input,
    pub options: Options,
    pub run: act::Run,
    pub request: assess::Request,
    pub expect: Option<Expected>,
}

struct Reader<'a>(&'a Fields);

impl Reader<'_> {
    fn get<T: DeserializeOwned>(&self, name: &str, wanted: &str) -> Result<Option<T>, Flaw> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        Option::<T>::deserialize(value)
            .or_else(|_| flaw(name, format!("`{name}` must be {wanted}")))
    }

    fn text(&self, name: &str) -> Result<Option<String>, Flaw> {
        self.get(name, "a string")
    }

    fn whole<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Flaw> {
        self.get(name, "a whole number in its flag's range")
    }

    fn switch(&self, name: &str) -> Result<bool, Flaw> {
        Ok(self.get(name, "true or false")?.unwrap_or(false))
    }

    fn list(&self, name: &str) -> Result<Vec<String>, Flaw> {
        match self.0.get(name) {
            Some(Value::String(one)) => Ok(vec![one.clone()]),
            _ => Ok(self.get(name, "a string or a list of strings")?.unwrap_or_default()),
        }
    }

    /// A value as its flag takes it.
    fn spelt<T, E: std::fmt::Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Flaw> {
        let Some(text) = self.0.get(name).filter(|value| !value.is_null()).map(plain) else {
            return Ok(None);
        };
        parse(&text).map(Some).or_else(|help| flaw(name, format!("for `{name}`, {help}")))
    }
}

impl Spec {
    /// Paths start at `folder`.
    pub fn new(fields: &Fields, folder: &Path) -> Result<Spec, Flaw> {
        let read = Reader(fields);
        let command = read.text("command")?.unwrap_or("solve".into());
        let (verb, own) = match command.as_str() {
            "solve" => (Verb::Solve, OF_SOLVE),
            "check" => (Verb::Check, ""),
            "act" => (Verb::Act, OF_ACT),
            "assess" => (Verb::Assess, OF_ASSESS),
            _ => return flaw("command", "`command` must be `solve`, `check`, `act` or `assess`"),
        };
        fields.keys().try_for_each(|name| admit(name, &command, own))?;
        let spec = Spec {
            verb,
            input: input(&read, folder)?,
            options: options(&read, folder)?,
            run: run(&read)?,
            request: request(&read)?,
            expect: read.get(
                "expect",
                r#"like {"status": "solved", "cost": 6} or {"status": "unsolvable"}"#,
            )?,
        };
        let is_scored = spec.expect.is_some() && fields.contains_key("text");
        if spec.options.analysis == Analysis::Direct && !is_scored {
            return flaw("analysis", "`direct` checks nothing, so it needs `text` and `expect`");
        }
        Ok(spec)
    }
}

/// Any field that polya does not know is a label, unless it looks like a slip.
fn admit(name: &str, command: &str, own: &str) -> Result<(), Flaw> {
    let among = |names: &str| names.split_whitespace().any(|known| known == name);
    let all = [OF_ALL, OF_SOLVE, OF_ACT, OF_ASSESS];
    if among(OF_ALL) || among(own) || name.starts_with('_') {
        Ok(())
    } else if all.into_iter().any(among) {
        flaw(name, format!("`{command}` takes no `{name}`"))
    } else if REFUSED.split_whitespace().any(|flag| flag == name.replace('-', "_")) {
        flaw(name, format!("a job cannot have `{name}`"))
    } else if let Some(setting) = name.strip_prefix("set.") {
        flaw(name, format!(r#"outside a sweep, write "set": {{"{setting}": ...}}"#))
    } else {
        let known = all.into_iter().flat_map(str::split_whitespace).chain(["id", "sweep"]);
        closest(name, known).map_or(Ok(()), |near| {
            flaw(name, format!("there is no field `{name}`; did you mean `{near}`? For a label, write `_{name}`"))
        })
    }
}

fn input(read: &Reader<'_>, folder: &Path) -> Result<Input, Flaw> {
    let input = match (read.text("file")?, read.text("text")?) {
        (Some(file), None) if crate::agentspeak::is_program(file.as_ref()) => {
            return flaw("file", "a batch does not run AgentSpeak");
        }
        (Some(file), None) => Input::file(folder.join(file)),
        // By its name, a `use` in it looks beside the jobs.
        (None, Some(text)) => Input::named_text(&text, &folder.join("<text>").to_string_lossy()),
        (Some(_), Some(_)) => return flaw("text", "a job has `file` or `text`, not both"),
        (None, None) => return flaw("", "a job needs `file` or `text`"),
    };
    Ok(match read.text("second")? {
        Some(second) => input.with(Input::file(folder.join(second))),
        None => input,
    })
}

fn options(read: &Reader<'_>, folder: &Path) -> Result<Options, Flaw> {
    let settings: Option<Fields> =
        read.get("set", r#"an object, such as {"target": "4 litre"}"#)?;
    let setting = |(name, value): (&String, &Value)| format!("{name}={}", notation(value));
    let beside = |name: String| {
        if name.contains(['.', '/', '\\']) { folder.join(name).display().to_string() } else { name }
    };
    Ok(Options {
        format: read.spelt("format", spelling::format)?,
        problem: read.text("problem")?,
        set: settings.iter().flatten().map(setting).collect(),
        data: read.text("data")?.map(|data| folder.join(data)),
        time_limit: read.spelt::<Duration, _>("time_limit", spelling::seconds)?,
        memory_limit: read.spelt("memory_limit", spelling::size)?,
        any: read.switch("any")?,
        method: read.text("method")?,
        threads: read.whole::<std::num::NonZeroUsize>("threads")?.map_or(1, usize::from),
        model: read.text("model")?.map(|model| model_in(folder, &model)),
        analysis: read.spelt("analysis", spelling::analysis)?.unwrap_or_default(),
        using: read.text("using")?.map(beside),
        readings: read.whole::<u8>("readings")?.map_or(1, usize::from),
        max_calls: read.whole("max_calls")?,
        max_tokens: read.whole("max_tokens")?,
        ..Options::default()
    })
}

fn run(read: &Reader<'_>) -> Result<act::Run, Flaw> {
    let usual = act::Run::default();
    Ok(act::Run {
        seed: read.whole("seed")?.unwrap_or(usual.seed),
        steps: read.whole("steps")?,
        agent: read.text("agent")?,
        body: read.text("body")?,
        task: read.text("task")?,
        version: read.whole("loop")?.unwrap_or(usual.version),
        commitment: read.spelt("commitment", FromStr::from_str)?,
        reconsider: read.spelt("reconsider", FromStr::from_str)?,
        effort: read.whole("effort")?.unwrap_or(usual.effort),
        quiet: true,
        ..usual
    })
}

fn request(read: &Reader<'_>) -> Result<assess::Request, Flaw> {
    Ok(assess::Request {
        only: read.list("only")?,
        formulas: read.list("formula")?,
        axioms: read.switch("axioms")?,
        fair: read.list("fair")?,
        world: read.switch("world")?,
        agents: read.text("agent")?.into_iter().collect(),
        body: read.text("body")?,
        task: read.text("task")?,
        commitments: read.spelt("commitment", FromStr::from_str)?.into_iter().collect(),
        reconsider: read.spelt("reconsider", FromStr::from_str)?,
        ..assess::Request::default()
    })
}

/// The model, with any folder that it names taken from `folder`.
pub fn model_in(folder: &Path, model: &str) -> String {
    match model.split_once(':') {
        Some((kind @ ("manual" | "replay"), path)) => {
            format!("{kind}:{}", folder.join(path).display())
        }
        _ => model.into(),
    }
}

/// A value without the quotes of a string.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A value as a problem would write it. A string is notation already.
fn notation(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(notation)).join(", "))
        }
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{key}: {}", notation(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        _ => plain(value),
    }
}
