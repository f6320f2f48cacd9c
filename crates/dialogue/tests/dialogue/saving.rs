//! Saving and resuming.

use crate::lecture::{HOMER, SHRDLU};
use crate::{begin, exchanges, follow, setting, source};

#[test]
fn resuming_after_every_turn_gives_the_same_conversation() {
    for (world, script) in [("shrdlu", SHRDLU), ("seaworld", HOMER)] {
        let setting = setting(source(world));
        let (mut whole, mut broken) = (begin(&setting), begin(&setting));
        for (said, _) in exchanges(script) {
            let reply = whole.say(said).unwrap().text;
            assert_eq!(broken.say(said).unwrap().text, reply, "{said}");
            // Neither a question of the agent's nor a time just spoken of is saved.
            if !reply.ends_with('?')
                && !said.contains("before")
                && !said.starts_with("Are you going")
            {
                let saved = broken.save();
                broken = begin(&setting);
                broken.resume(&saved).unwrap();
                assert_eq!(broken.save(), saved);
            }
        }
    }
}

#[test]
fn a_file_that_grew_by_a_line_a_turn_opens_wherever_it_is_cut() {
    for (world, script) in [("shrdlu", SHRDLU), ("seaworld", HOMER)] {
        let setting = setting(source(world));
        let (mut conversation, mut saved) = (begin(&setting), Default::default());
        let mut file = conversation.save_since(&mut saved);
        for (turn, (said, _)) in exchanges(script).enumerate() {
            let (before, length) = (conversation.save(), file.len());
            conversation.say(said).unwrap();
            file += &conversation.save_since(&mut saved);
            let cut = length + 1 + turn * 997 % (file.len() - length - 2);
            for (text, expected) in [(&file[..cut], before), (&file[..], conversation.save())] {
                let mut resumed = begin(&setting);
                resumed.resume(text).unwrap();
                assert_eq!(resumed.save(), expected, "{said}");
            }
        }
    }
}

#[test]
fn version_1_opens() {
    let setting = setting(source("warehouse"));
    let mut conversation = begin(&setting);
    conversation.resume(include_str!("version-1.json")).unwrap();
    assert_eq!(conversation.turns.len(), 6);
    follow(&mut conversation, "
        Where is Bertha? => In the dock.
        Which crates are precious? => The green crate.
        How many giants are there? => One of them.
        Why did you pick up Bertha? => To put Bertha in the dock.
        Open the office. => I can't: that conflicts with your earlier instruction to keep the office shut.
        Wait until 11 am. => OK. It is now 11:00 am. I have gone to the storeroom.
    ");
}

#[test]
fn damage_and_other_worlds_are_refused() {
    let (saved, warehouse, shrdlu) =
        (include_str!("version-1.json"), setting(source("warehouse")), setting(source("shrdlu")));
    for (setting, text, cause) in [
        (&warehouse, saved.replace("\"time\":", "\"time\":1"), "damaged"),
        (&warehouse, saved[..saved.len() / 2].into(), "not JSON"),
        (&warehouse, saved.replace("\"version\":1", "\"version\":2"), "a later polya"),
        (&warehouse, "{}".into(), "not a saved conversation"),
        (&shrdlu, saved.into(), "another world"),
    ] {
        let refusal = begin(setting).resume(&text).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
