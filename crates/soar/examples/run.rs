//! Runs one agent and prints what happened as JSON.

use std::path::Path;

use polya_base::Budget;
use polya_soar::{Agent, Decision, Host, Length, Stop};
use serde_json::{Value, json};

#[derive(Default)]
struct Files {
    text: String,
    selections: Option<Vec<String>>,
    warnings: Vec<String>,
}

impl Host for Files {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        let bytes = std::fs::read(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    fn write(&mut self, text: &str) {
        self.text += text;
    }

    fn trace(&mut self, line: &str) {
        eprintln!("{line}");
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }

    fn follows_decisions(&self) -> bool {
        self.selections.is_some()
    }

    fn decided(&mut self, decision: Decision) {
        self.selections.get_or_insert_default().push(match decision {
            Decision::Operator(name) => name.unwrap_or("?").into(),
            Decision::Impasse(impasse) => format!("==>{impasse}"),
        });
    }
}

fn cpu_seconds() -> f64 {
    std::thread::yield_now();
    let text = std::fs::read_to_string("/proc/self/schedstat").unwrap_or_default();
    text.split(' ').next().and_then(|nanos| nanos.parse().ok()).unwrap_or(0.0) / 1e9
}

fn run(words: &[String]) -> Result<Value, Box<dyn std::error::Error>> {
    let all = |flag: &'static str| {
        words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &pair[1])
    };
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let seed = all("--seed").next().map_or(Ok(1), |seed| seed.parse())?;
    let (mut agent, mut host) = (Agent::new(Budget::default()), Files::default());
    let path = Path::new(words.first().ok_or("no agent")?);
    agent.seed(seed);
    agent.load(path, &host.read(path)?, &mut host)?;
    agent.seed(seed);
    let rules_loaded = agent.stats().rules;
    agent.execute("trace 0", &mut host)?;
    for command in all("--before") {
        agent.execute(command, &mut host)?;
    }
    agent.execute(
        if has("--quiet") { "output agent-writes off" } else { "output agent-writes on" },
        &mut host,
    )?;
    (host.text, host.selections) = (String::new(), has("--trace").then(Vec::new));
    let length = all("--decisions")
        .next()
        .map_or(Ok(Length::Forever), |count| count.parse().map(Length::Decisions))?;
    let (before, start) = (agent.stats(), cpu_seconds());
    let stop = agent.run(length, &mut host);
    let (seconds, stats) = (cpu_seconds() - start, agent.stats());
    let stop_name = match stop {
        Stop::Halted => "halt",
        Stop::Interrupted => "interrupt",
        Stop::Finished => "limit",
        Stop::GoalDepth(_) => "goal-depth",
        Stop::Overrun(_) => "overrun",
    };
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .split("VmHWM:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok());
    let mut report = json!({
        "halted": stop == Stop::Halted, "stop": stop_name, "rules_loaded": rules_loaded,
        "chunks_learned": stats.chunks - before.chunks, "decisions": stats.decisions,
        "elaboration_cycles": stats.elaboration_cycles, "firings": stats.firings,
        "wme_additions": stats.wme_additions, "wme_removals": stats.wme_removals,
        "wm_size": stats.wme_additions - stats.wme_removals, "rules": stats.rules, "cpu_seconds": seconds,
        "peak_rss_kb": peak, "effort": stats.match_effort,
        "text": host.text, "selections": host.selections, "warnings": host.warnings,
    });
    if has("--firing-counts") {
        report["firing_counts"] =
            agent.firing_counts().into_iter().filter(|(_, count)| *count > 0).collect();
    }
    if let Some(path) = all("--expected-rules").next().map(Path::new) {
        let mut judge = Agent::new(Budget::default());
        judge.execute(&agent.execute("print --full --chunks --rl", &mut host)?, &mut ())?;
        let _ = judge.load(path, &host.read(path)?, &mut host);
        report["expected_rules_matched"] = judge.duplicates_ignored().into();
    }
    report["after"] = all("--after")
        .map(|command| agent.execute(command, &mut host))
        .collect::<Result<Value, _>>()?;
    Ok(report)
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    println!("{}", run(&words).unwrap_or_else(|error| json!({ "error": error.to_string() })));
}
