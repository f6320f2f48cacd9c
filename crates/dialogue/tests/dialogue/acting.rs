//! Instructions, their reasons, times and conflicts, and a world that does not do as expected.

use crate::{begin, check, follow, setting, source};

#[test]
fn the_warehouse() {
    check(source("warehouse"), "
        Bring the green crate to the office. => OK.
        Where is it? => By \"it\", I assume you mean the green crate. In the office.
        Why did you go to the dock? => To put the green crate in the office.
        Take the blue crate to the office. => I can't. To put the blue crate in the office, the blue crate would have to be light enough to lift.
        Fetch the yellow crate. => I can't. To pick up the yellow crate, the vault must not be locked.
        Move all the red crates to the dock. => OK.
        How many crates are in the dock? => Three of them.
        How many times did you pick up a crate? => Three times.
        Which crates haven't you touched? => The blue crate and the yellow crate.
        Where was the green crate at first? => In the dock.
        How heavy is the heaviest red crate? => 25 kg.
    ");
}

#[test]
fn standing_instructions_bind_until_they_end_or_are_cancelled() {
    check(source("warehouse"), "
        Keep the office shut. => OK.
        Put the green crate in the office. => I can't: that conflicts with your earlier instruction to keep the office shut.
        Cancel that. => OK. I have dropped your instruction to keep the office shut.
        Don't touch fragile crates until noon. => OK.
        Put the green crate in the office. => I can't: that conflicts with your earlier instruction not to touch fragile crates until 12:00 pm on Monday.
        Put the green crate in the office at 1 pm. => OK. I will put the green crate in the office at 1:00 pm.
        Will the green crate be in the office at 12:30 pm? => No.
        Will you pick up the green crate? => Yes.
        Never open the office. => I can't: that conflicts with your earlier instruction to put the green crate in the office at 1:00 pm. Cancel that first.
        Go to the storeroom in 1 minute. => I find no way to do that in time: my plan would take 3 minutes.
        Go to the storeroom yesterday. => That time has passed.
        Go to the storeroom. => OK.
        Wait until 2 pm. => OK. It is now 2:00 pm. I have put the green crate in the office.
        What did you do at 12:30 pm? => Nothing.
        What will you do? => Nothing.
    ");
}

#[test]
fn two_goals_joined_by_and_both_hold_at_the_end() {
    check(
        source("shrdlu"),
        "
        Put the green pyramid on the large red block and the red cube on the blue block. => OK.
        Put the red pyramid on the red cube and put the red cube in the box. => OK.
        Is the red pyramid on the red cube? => Yes.
        Is the red cube in the box? => Yes.
        Put the red cube in the box. => That is already so.
        Can you put the blue block on the red cube? => No. I can't. ...
        Can you pick up the blue block? => Yes. Shall I?
        What are you holding? => Nothing.
    ",
    );
}

const CELLAR: &str = r#"problem cellar {
  type Room = [hall, cellar]
  state at: Room = hall
  state flooded[Room]: bool = one of [False, True]
  state lamp_on: bool = True
  chance slip: bool = 1/2
  assume slip = False
  operator go(to: Room) "Go to the {to}." { require to != at; if not slip { at = to } }
  event fuse() { require at == cellar and lamp_on; lamp_on = False }
  sensor at
  sensor lamp_on when at == hall
  sensor flooded[r] when at == r
}"#;

#[test]
fn it_says_what_it_does_not_know_and_what_it_did_not_expect() {
    let setting = setting(CELLAR);
    let mut surprises = 0;
    for seed in 0..8 {
        let mut conversation = polya_dialogue::Conversation::new(&setting, seed, 10_000).unwrap();
        follow(
            &mut conversation,
            "
            Is the cellar flooded? => I don't know.
            The cellar is flooded. => Oh. I will remember that.
            Is the cellar flooded? => Yes.
            Is the lamp on? => Yes.
        ",
        );
        let arrival = conversation.say("Go to the cellar.").unwrap().text;
        let is_flooded = conversation.state()[2] == polya_model::Value::Bool(true);
        assert_eq!(arrival.contains("the cellar is now not flooded"), !is_flooded, "{arrival}");
        surprises += usize::from(!is_flooded);
        follow(
            &mut conversation,
            "
            Where are you? => At the cellar.
            Is the lamp on? => Yes, as far as I know.
            Go to the hall. => OK. I did not expect this: ...the lamp is now not on...
            Why is the lamp not on? => That was not my doing. ...
        ",
        );
    }
    assert!((1..8).contains(&surprises));
}

#[test]
fn a_stage_direction_is_noticed_and_planned_around() {
    let setting = setting(source("seaworld"));
    follow(
        &mut begin(&setting),
        "
        [the buoy is at the reef] => (The world changes.)
        Is the buoy at the reef? => No.
        Take the buoy to the pier. => OK. ...I've lost the buoy!...
        Where is the buoy? => At the pier.
        [the pier is at the reef] => (Nothing changes...
    ",
    );
}
