//! The public types that are defined in internal crates, where cargo-semver-checks does not look.
//! This file uses all that they promise, so no line of it may change.

use std::path::Path;

use polya::act::{Commitment, Reconsider};
use polya::soar::*;

#[derive(Default)]
struct Everything(Vec<String>);

impl Host for Everything {
    fn read(&mut self, _: &Path) -> Result<String, String> {
        Ok("sp {end (state <s> ^superstate.io.input-link.box.size 2) --> (write (exec ask)) (halt)}".into())
    }
    fn save(&mut self, _: &Path, _: &str, _: bool) -> Result<(), String> {
        Ok(())
    }
    fn list(&mut self, _: &Path) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }
    fn storage(&self) -> Option<Storage> {
        Some(SQLITE)
    }
    fn write(&mut self, text: &str) {
        self.0.push(text.into());
    }
    fn trace(&mut self, _: &str) {}
    fn warn(&mut self, _: &str) {}
    fn follows_decisions(&self) -> bool {
        true
    }
    fn decided(&mut self, decision: Decision<'_>) {
        use Impasse::*;
        self.0.push(match decision {
            Decision::Operator(name) => name.unwrap_or("?").into(),
            Decision::Impasse(Tie | Conflict | ConstraintFailure | OperatorNoChange) => "?".into(),
            Decision::Impasse(impasse @ StateNoChange) => impasse.to_string(),
        });
    }
    fn input(&mut self, _: &mut Link<'_>) {}
    fn output(&mut self, link: &mut Link<'_>) {
        if !link.augmentations(link.output_link()).is_empty() {
            link.interrupt();
        }
    }
    fn call(&mut self, function: &str, _: &str) -> Option<String> {
        Some(function.into())
    }
}

#[test]
fn a_soar_agent() -> Result<(), Box<dyn std::error::Error>> {
    let (mut agent, mut host): (Agent, _) = (agent(&Default::default()), Everything::default());
    agent.seed(1);
    let _: String = agent.load(Path::new("a.soar"), "source b.soar", &mut host)?;
    let _: Error = agent.execute("nonsense", &mut ()).unwrap_err();

    let mut link = agent.link();
    let (_, inner): (InputElement, Identifier) = link.add_object(link.input_link(), "box")?;
    let size = link.add(inner, "size", 1)?;
    assert_eq!((link.remove(size), link.remove(size)), (Ok(()), Err(Gone)));
    link.add(inner, "size", Symbol::Int(2))?;
    assert_eq!(link.get(link.top_state(), "superstate"), Some(Symbol::Text("nil".into())));
    for length in [Length::Phases(1), Length::Elaborations(1)] {
        assert_eq!(agent.run(length, &mut host), Stop::Finished);
    }
    let [Augmentation { attr, value, acceptable: false, timetag: 1.., .. }] =
        &agent.link().augmentations(inner)[..]
    else {
        panic!()
    };
    assert_eq!((attr, value), (&"size".into(), &2.into()));
    assert!(!matches!(value, Symbol::Float(_) | Symbol::Id(_)));

    let stop = agent.run(Length::Forever, &mut host);
    assert_eq!((stop, agent.host_failure()), (Stop::Halted, None));
    use Overrun::{Budget, Matches, Preferences};
    assert!(!matches!(stop, Stop::Interrupted | Stop::GoalDepth(_) | Stop::HostPanicked));
    assert!(!matches!(stop, Stop::Overrun(Budget(_) | Matches | Preferences | Overrun::Storage)));
    assert_eq!(host.0, ["state no-change", "ask"]);
    assert_eq!(agent.firing_counts(), [("end".to_owned(), 1)]);
    let Stats {
        decisions,
        elaboration_cycles,
        firings,
        wme_additions,
        wme_removals,
        rules,
        chunks,
        ..
    } = agent.stats();
    assert_eq!((decisions, firings, rules, chunks), (1, 1, 1, 0));
    assert!(elaboration_cycles > 0 && wme_additions > wme_removals);
    Ok(())
}

#[test]
fn strategies() {
    use Commitment::*;
    use Reconsider::*;
    let commitments = ["blind", "single-minded", "open-minded"].map(|name| name.parse().unwrap());
    assert_eq!([Blind, SingleMinded, OpenMinded], commitments);
    let strategies = ["bold", "cautious", "every-2", "events", "adaptive"];
    let all = [Bold, Cautious, Every(2.try_into().unwrap()), Events, Adaptive];
    assert_eq!(all, strategies.map(|name| name.parse().unwrap()));
}
