//! `plan DOMAIN PROBLEM [--any] [--method NAME] [--time-limit S] [--plan-file F] [--read-only]
//! [--threads N] [--trace]`
//!
//! Solves a PDDL task without the program, and prints one JSON object.

use std::error::Error;
use std::time::Duration;

use polya_base::{Budget, Sources, decode};
use polya_model::Style;
use polya_pddl::Typing;
use polya_search::{Answer, Method, Options, solve_with};
use serde_json::json;

/// This thread's time on a processor, on Linux.
fn cpu_seconds() -> Option<f64> {
    std::thread::yield_now();
    let stat = std::fs::read_to_string("/proc/self/schedstat").ok()?;
    Some(stat.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut sources, mut files, mut budget) = (Sources::default(), Vec::new(), Budget::default());
    let (mut method, mut plan_file, mut read_only) = (Method::Cheapest, None, false);
    let (mut threads, mut traced) = (1, false);
    let named = |name: &str| {
        Method::NAMED.iter().find(|m| m.0 == name).map(|m| m.1).ok_or("no such method")
    };
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or("a value is missing");
        match &*argument {
            "--any" => method = Method::Any,
            "--method" => method = named(&value()?)?,
            "--time-limit" => budget = budget.with_time(Duration::from_secs_f64(value()?.parse()?)),
            "--plan-file" => plan_file = Some(value()?),
            "--read-only" => read_only = true,
            "--trace" => traced = true,
            "--threads" => threads = value()?.parse()?,
            path => files.push(sources.add(path, &decode(&std::fs::read(path)?)?)),
        }
    }
    let reading = polya_pddl::read(&sources, &files, Typing::Inferred, &budget)?;
    let read_s = cpu_seconds();
    let Some(model) = reading.model else {
        reading.diagnostics.iter().for_each(|each| eprintln!("{}", each.render(&sources)));
        println!("{}", json!({"status": "error"}));
        std::process::exit(2);
    };
    let mut report = json!({"status": "ok", "slots": model.slots.len(), "read_cpu_s": read_s});
    if read_only {
        report["objective"] = json!(format!("{:?}", reading.objective));
        report["warnings"] = reading.diagnostics.iter().map(|each| each.message.clone()).collect();
    } else {
        let say = |line: &str| eprintln!("{:.3} {line}", cpu_seconds().unwrap_or_default());
        let options = Options { threads, trace: traced.then_some(&say), on_plan: None };
        let solution = solve_with(&model, method, &budget, options);
        report["expanded"] = json!(solution.expanded);
        report["method"] = json!(solution.method.name());
        report["status"] = json!(match solution.answer {
            Answer::Plan { run, optimal, .. } => {
                report["cost"] = json!(run.cost.to_f64());
                report["optimal"] = json!(optimal);
                report["length"] = json!(run.transitions.len());
                let line = |t: &polya_model::Transition| {
                    model.show_step(&t.step, Style::Plan).replace('"', "") + "\n"
                };
                if let Some(path) = plan_file {
                    std::fs::write(path, run.transitions.iter().map(line).collect::<String>())?;
                }
                "solved"
            }
            Answer::Exhausted { .. } => "unsolvable",
            Answer::GaveUp | Answer::Limit { .. } => "limit",
            other => {
                report["message"] = json!(format!("{other:?}"));
                "error"
            }
        });
    }
    report["cpu_s"] = json!(cpu_seconds());
    println!("{report}");
    std::process::exit(0)
}
