//! Reads a file of jobs. Nothing runs unless every line is good.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use polya_base::{Diagnostic, Limit, Sources, Span, limits};
use serde_json::Value;

use super::Job;
use super::inputs::Inputs;
use super::spec::{Fields, Flaw, Spec, Verb, flaw, model_in, plain};
use super::sweep::{MOST_JOBS, Sweep};
use crate::report::Halt;
use crate::{Options, Report, files};

const FORM: &str =
    r#"write one object a line, such as {"id": "a", "file": "a.space", "time_limit": 10}"#;
/// Of all jobs' fields together, as a sweep repeats its line's.
const MOST_BYTES: usize = 256 << 20;

struct Reading<'a> {
    folder: PathBuf,
    library: Option<PathBuf>,
    options: &'a Options,
    inputs: Inputs,
    ids: HashSet<String>,
    bytes: usize,
    jobs: Vec<Job>,
}

pub fn jobs(
    path: &Path,
    text: &str,
    options: &Options,
    report: &mut Report,
) -> Result<Vec<Job>, Halt> {
    let mut sources = Sources::default();
    let file = sources.add(&path.display().to_string(), text);
    crate::library::open(options)?;
    let mut reading = Reading {
        folder: absolute(path)?.parent().map(Path::to_owned).unwrap_or_default(),
        library: options.library.as_deref().map(absolute).transpose()?,
        options,
        inputs: Inputs::default(),
        ids: HashSet::new(),
        bytes: 0,
        jobs: Vec::new(),
    };
    let (mut errors, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let within = |at: usize, length: usize| Span::new(file, start + at..start + at + length);
        match serde_json::from_str::<Value>(line.trim_end()) {
            _ if line.trim().is_empty() => {}
            Ok(Value::Object(fields)) => {
                if let Err(Flaw { field, message }) = reading.add(number, fields) {
                    let name = format!("\"{field}\"");
                    let at = line.find(&name).filter(|_| !field.is_empty());
                    let span =
                        at.map_or(within(0, line.trim_end().len()), |at| within(at, name.len()));
                    errors.push(Diagnostic::error(span, message));
                }
            }
            Ok(_) => errors.push(Diagnostic::error(within(0, 0), "this is no object").help(FORM)),
            Err(cause) => {
                let at = (0..cause.column()).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0);
                let cause = cause.to_string();
                let message =
                    format!("this is not JSON: {}", cause.split(" at line").next().unwrap_or(""));
                errors.push(Diagnostic::error(within(at, 0), message).help(FORM));
            }
        }
        start += line.len();
        if errors.len() >= limits::ERRORS {
            break;
        }
        if options.cancel.load(Ordering::Relaxed) {
            return Err(Limit::Interrupted.into());
        }
    }
    report.diagnose(&sources, &errors);
    match (errors.is_empty(), reading.jobs.is_empty()) {
        (false, _) => Err(report.halt_on_errors()),
        (_, true) => Err(Halt::error(format!("{} has no jobs: {FORM}.", path.display()))),
        _ => Ok(reading.jobs),
    }
}

/// Jobs travel as JSON, to processes that may start in other folders.
fn absolute(path: &Path) -> Result<PathBuf, Halt> {
    let whole = std::path::absolute(path).ok().filter(|whole| whole.to_str().is_some());
    whole.ok_or_else(|| Halt::error(format!("The path of {} is not Unicode.", path.display())))
}

impl Reading<'_> {
    fn add(&mut self, line: usize, mut base: Fields) -> Result<(), Flaw> {
        let id = match base.shift_remove("id") {
            None | Some(Value::Null) => format!("line-{line}"),
            Some(id @ (Value::String(_) | Value::Number(_))) if id != "" => plain(&id),
            _ => return flaw("id", "`id` must be a name or a number"),
        };
        let sweep = Sweep::take(&mut base, MOST_JOBS - self.jobs.len())?;
        for (id, mut fields) in sweep.jobs(&id, &base) {
            if !self.ids.insert(id.clone()) {
                return flaw("id", format!("an earlier job has the id `{id}`"));
            }
            fields.retain(|_, value| !value.is_null());
            let mut spec = Spec::new(&fields, &self.folder)?;
            spec.options.library.clone_from(&self.library);
            let (inputs, is_english) = self.inputs.digest(&fields, &spec);
            self.fill_in(&mut fields, is_english && spec.verb == Verb::Solve);
            let written = in_order(&fields);
            self.bytes += written.len() + id.len();
            if self.bytes > MOST_BYTES {
                return flaw("", format!("the jobs come to more than {} MiB", MOST_BYTES >> 20));
            }
            let (key, folder) = (files::digest(&[&written, &inputs]), self.folder.clone());
            self.jobs.push(Job { id, key, fields, inputs, folder, library: self.library.clone() });
        }
        Ok(())
    }

    /// The batch's defaults become the job's own, so that a change in one is a change in the job.
    fn fill_in(&self, fields: &mut Fields, takes_model: bool) {
        let Options { time_limit, memory_limit, .. } = *self.options;
        let seconds = |time: Duration| match time {
            Duration::MAX => "none".into(),
            _ if time.subsec_nanos() == 0 => time.as_secs().into(),
            _ => Value::from(time.as_secs_f64()),
        };
        let size = |bytes: usize| match bytes % (1 << 20) {
            0 => format!("{}M", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        let here = std::env::current_dir().unwrap_or_default();
        let model = self.options.model().filter(|_| takes_model);
        for (name, value) in [
            ("time_limit", time_limit.map(seconds)),
            ("memory_limit", memory_limit.map(|bytes| size(bytes).into())),
            ("model", model.map(|model| model_in(&here, model).into())),
        ] {
            if let Some(value) = value {
                fields.entry(name).or_insert(value);
            }
        }
    }
}

/// The fields as text, whatever their order. Within one, order may matter, as it does in `set`.
fn in_order(fields: &Fields) -> String {
    let mut sorted = fields.clone();
    sorted.sort_keys();
    Value::Object(sorted).to_string()
}
