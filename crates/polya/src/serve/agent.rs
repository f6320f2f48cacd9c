//! `act` in a simulated world, tick by tick, and `assess`. No request can start a program.

use serde::Deserialize;
use serde_json::{Value, json};

use super::scene::Scene;
use super::work::Subject;
use crate::act::Run;
use crate::assess::Request;
use crate::options::DEFAULT_TIME;
use crate::report::Halt;
use crate::{Format, Report};

const MOST_TICKS: u64 = 1000;
/// Every tick's state is kept until the run ends, so a large state gets fewer ticks drawn.
const MOST_VALUES: usize = 4 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Act {
    agent: Option<String>,
    task: Option<String>,
    commitment: Option<String>,
    reconsider: Option<String>,
    seed: u64,
    steps: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Assess {
    task: Option<String>,
    commitments: Vec<String>,
    formulas: Vec<String>,
    axioms: bool,
}

fn parse<T: std::str::FromStr<Err = &'static str>>(name: &String) -> Result<T, Halt> {
    name.parse().map_err(|help| Halt::error(format!("`{name}` is not known: {help}.")))
}

impl Act {
    pub fn run(self, mut subject: Subject) -> Value {
        subject.options.time_limit.get_or_insert(DEFAULT_TIME);
        let mut answer = Value::Null;
        let report = Report::of(&subject.options, |report| {
            let model = subject.load(report)?.model(&subject.options, report)?;
            let run = Run {
                commitment: self.commitment.as_ref().map(parse).transpose()?,
                reconsider: self.reconsider.as_ref().map(parse).transpose()?,
                steps: self.steps.map(|steps| steps.min(MOST_TICKS)),
                moments: (MOST_VALUES / model.slots.len().max(1)).min(MOST_TICKS as usize) + 1,
                seed: self.seed,
                agent: self.agent,
                task: self.task,
                ..Run::default()
            };
            let mut done = crate::act(&subject.input, &run, &subject.options, None);
            let (moments, scene) = (std::mem::take(&mut done.moments), Scene::new(&model));
            done.trace.retain(|entry| entry.time < run.moments as u64);
            let frames = scene.frames(moments.iter().map(|moment| &moment.world));
            let ticks = moments.iter().zip(frames).map(|(moment, frame)| {
                let errors = moment.believed.as_ref().map(|it| scene.frame(&moment.world, it));
                let (desires, intentions) = (&moment.desires, &moment.intentions);
                json!({"frame": frame, "believed": errors, "desires": desires, "intentions": intentions})
            });
            let first = moments.first().map(|moment| scene.show(&moment.world));
            answer = json!({"report": done, "scene": first, "ticks": ticks.collect::<Vec<_>>()});
            Ok(())
        });
        if answer.is_null() { json!({"report": report}) } else { answer }
    }
}

impl Assess {
    pub fn run(self, Subject { input, options }: Subject) -> Value {
        let mut answer = Value::Null;
        let report = Report::of(&options, |_| {
            if options.format == Some(Format::English) {
                return Err(Halt::error("Solve the English first, so that there is a space."));
            }
            let request = Request {
                commitments: self.commitments.iter().map(parse).collect::<Result<_, _>>()?,
                task: self.task,
                formulas: self.formulas,
                axioms: self.axioms,
                explain: true,
                ..Request::default()
            };
            answer = json!({"report": crate::assess(&input, &request, &options)});
            Ok(())
        });
        if answer.is_null() { json!({"report": report}) } else { answer }
    }
}
