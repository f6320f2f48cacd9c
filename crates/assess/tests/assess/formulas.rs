//! Formulas and axioms on tables and on possible worlds.

use polya_assess::temporal::{Axiom, Examiner, Model, Unfolding, Verdict};
use polya_assess::{Json, PossibleWorlds};
use polya_base::Budget;
use polya_logic::{Failure, Formula, Meter};
use serde_json::{Value, json};

use crate::{case, read};

fn examine(model: &dyn Model, text: &str, fair: &[&str]) -> Result<Verdict, Failure> {
    let (parse, meter) =
        (|text: &str| Formula::parse(text, &|_| false).unwrap(), Meter::new(Budget::default()));
    let examiner =
        Examiner::new(model, &fair.iter().map(|text| parse(text)).collect::<Vec<_>>(), &meter)
            .unwrap();
    match Axiom::named(text) {
        Some(axiom) => examiner.axiom(axiom).map(Option::unwrap),
        None => examiner.formula(&parse(text)),
    }
}

fn on_table(id: &str, agent: Option<usize>, text: &str) -> Result<Verdict, Failure> {
    let (system, meter) = (read(&case(id)).unwrap(), Meter::new(Budget::default()));
    let conditions = |name: &str| {
        let truth: Vec<bool> =
            (0..system.states.count as u32).map(|s| system.states.of(s) == name).collect();
        truth.contains(&true).then_some(truth)
    };
    let model = match agent {
        Some(agent) => Unfolding::agent(&system, &system.agents[agent], true, &conditions, &meter),
        None => Unfolding::world(&system, None, &conditions, &meter),
    };
    examine(&model.unwrap(), text, &[])
}

#[test]
fn an_agent_believes_what_its_memory_and_percept_settle() {
    for (agent, text, holds) in [
        (None, "EF goal & EF avoid & EG !goal", true),
        (Some(0), "AF won & (Bel L | Bel R)", true),
        (Some(2), "Bel L | Bel R", false),
        (Some(2), "possible(goal) & !Bel possible(goal) & does(left) & AX done(left)", true),
        (Some(0), "AG (sees(l) -> L) & remembers(m)", true),
        (Some(0), "no unconscious actions", false),
    ] {
        assert_eq!(on_table("fork", agent, text).unwrap().holds, holds, "{text}");
    }
    let verdict = on_table("call-the-coin", Some(0), "AF won").unwrap();
    assert!(verdict.repeats_from.is_some() && verdict.trace.iter().all(|state| state == "play"));
    assert_eq!(verdict.words[0], "0: in `play` it commands null; luck is `t`");
}

#[test]
fn what_has_no_meaning_is_refused() {
    for (agent, text, expected) in [
        (None, "EF wonn", "is `won` meant?"),
        (None, "Bel L", "speaks of an agent"),
        (Some(0), "Int won", "is no BDI agent"),
        (Some(0), "does(fly)", "no command `fly`, only null, left and right"),
    ] {
        let Err(Failure::Mistake(mistake)) = on_table("fork", agent, text) else {
            panic!("{text}")
        };
        assert!(mistake.message.contains(expected), "{}", mistake.message);
    }
}

/// It intends to go, goes, and knows that it has.
fn errand(change: impl FnOnce(&mut Value)) -> PossibleWorlds {
    let same = json!({"home": ["home"], "shop": ["shop"], "rest": ["rest"]});
    let mut model = json!({
        "worlds": ["home", "shop", "rest"], "initial": ["home"],
        "next": {"home": ["shop"], "shop": ["rest"], "rest": ["home"]},
        "labels": {"home": ["does(go)"], "shop": ["done(go)"], "rest": []},
        "bel": same, "des": same, "int": same,
    });
    change(&mut model);
    PossibleWorlds::read(&Json::parse_all(&model.to_string()).unwrap()[0]).unwrap()
}

#[test]
fn each_axiom_can_hold_and_can_fail() {
    for (axiom, relation, world, seen) in [
        ("belief-goal-compatibility", "des", "rest", "shop"),
        ("goal-intention-compatibility", "int", "rest", "shop"),
        ("volitional-commitment", "int", "rest", "home"),
        ("awareness", "bel", "home", "rest"),
        ("no-unconscious-actions", "bel", "shop", "rest"),
    ] {
        assert!(examine(&errand(|_| {}), axiom, &[]).unwrap().holds, "{axiom}");
        let model = errand(|model| model[relation][world] = json!([seen]));
        assert!(!examine(&model, axiom, &[]).unwrap().holds, "{axiom}");
    }
    let dawdles = errand(|model| {
        model["next"] = json!({"home": ["home", "shop"], "shop": ["rest"], "rest": ["rest"]})
    });
    assert_eq!(examine(&dawdles, "no-infinite-deferral", &[]).unwrap().repeats_from, Some(0));
    assert!(examine(&dawdles, "no-infinite-deferral", &["!does(go)"]).unwrap().holds);
}

#[test]
fn a_relation_that_is_not_kd45_is_reported() {
    let flaws = |model: PossibleWorlds| model.flaws(&Meter::new(Budget::default())).unwrap();
    assert!(flaws(errand(|_| {})).iter().all(|relation| relation.2.is_empty()));
    let found = flaws(errand(|model| {
        (model["bel"]["home"], model["int"]["shop"]) = (json!(["home", "shop"]), json!([]))
    }));
    assert_eq!(
        found[0].2,
        ["Not euclidean (5): `home` sees `shop` and `home`, but `shop` does not see `home`."]
    );
    assert_eq!(found[2].2, ["Not serial (D): `shop` sees no world."]);
}
