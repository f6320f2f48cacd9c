//! Sentences whose nearest or simplest reading is not the one that is meant.

use crate::{check, source};

#[test]
fn an_exception_belongs_to_a_phrase_for_several() {
    check(
        source("shrdlu"),
        "Is every pyramid on a block except the blue one? => Yes.
         Is every pyramid on a block except the big blue one? => Yes.
         Is every pyramid on a block except the widest one? => Yes.
         Is every block large except the red cube and the blue block? => Yes.
         Is every block green except the red blocks and the blue one? => Yes.
         Is every block green except the red blocks? => No, not the blue block.
         Put every pyramid in the box except the red one. => OK.
         Which pyramids are in the box? => The green pyramid and the blue pyramid.",
    );
    check(
        source("warehouse"),
        "Open every room except the vault and the office. => OK.
         Which rooms are open? => The dock and the storeroom.
         Open every room except the vault. => OK.
         Are all crates red except three? => I ...
         Are all the rooms open except the vault? => Yes.",
    );
}

#[test]
fn each_has_the_wider_scope() {
    check(
        source("shrdlu"),
        "Is there a pyramid on each green cube? => No, not the green cube on the large red block.
         Put a pyramid on each green cube. => OK....
         Is there a pyramid on every green cube? => Yes.
         Is a pyramid on each green cube? => Yes.
         Was there a pyramid on each green cube at the start? => No, not...
         Is there a pyramid on all the green cubes? => No.
         How many pyramids are on each block? => I can't answer for...",
    );
}

#[test]
fn any_is_some_under_a_negation() {
    check(
        source("shrdlu"),
        "Which blocks are taller than any pyramid? => The blue block.
         Which blocks are not taller than any pyramid? => The red cube.
         Is the blue block bigger than any block? => Yes.
         Is no green block taller than any pyramid? => That is not so...",
    );
}

#[test]
fn it_is_not_the_subject() {
    check(
        source("shrdlu"),
        r#"Is the red cube on the green pyramid or under it? => By "it", I assume you mean the green pyramid. Yes..."#,
    );
}

#[test]
fn since_and_until_are_about_the_whole_time() {
    check(
        source("warehouse"),
        "Open the office. => OK.
         Wait 10 minutes. => OK....
         Has the vault been shut since 9 am? => Yes.
         Has the storeroom been open since 9 am? => No.
         Has the office been shut since 9 am? => For only part of that time.
         Was the office shut until 9:05? => For only part of that time.
         Was the office shut until 9:01? => Yes.
         Was the office shut until you opened the office? => Yes.
         Did you open the office again? => I followed...
         Go to the dock tonight at 11:00. => OK. I will go to the dock at 11:00 pm.
         Go to the storeroom tonight at 12:30. => OK. I will go to the storeroom at 12:30 am on Tuesday.",
    );
}

#[test]
fn a_ban_may_count() {
    check(
        source("shrdlu"),
        "Don't put two blocks in the box. => OK.
         Put the red cube in the box. => OK.
         Make sure that the red cube and the blue block are in the box. => I can't: that conflicts...
         Don't pick up two blocks. => I can't keep count...",
    );
}

#[test]
fn a_ban_is_waited_out_if_there_is_time() {
    check(
        source("warehouse"),
        "Don't go to the storeroom before 9:30. => OK.
         Go to the storeroom by 9:20. => I can't: that conflicts...
         Go to the storeroom by 9:32. => I can't...
         Can you go to the office within 2 minutes? => I find no way to do that in time...
         Can you go to the office within 3 minutes? => Yes. Shall I?
         Go to the storeroom by 9:40. => OK. I will go to the storeroom...
         Wait until 9:40. => OK....
         Were you in the storeroom before 9:30? => No.
         Where are you? => In the storeroom.",
    );
}

#[test]
fn amounts_are_of_one_measure_of_one_thing() {
    check(
        r#"problem p {
          type Jug = [small, large]
          state water[Jug]: volume = {small: 0 litre, large: 3 litre}
          operator drain(j: Jug) { water[j] = 0 litre }
          goal True
        }"#,
        "Is there any water in the small jug? => No.
         Is there any water in the large jug? => Yes.
         Is there no water in the small jug? => Yes.
         Are there 3 litres in the jugs? => I ...
         Are there 3 litres in both jugs? => No.
         Is the large jug 3 litres? => Please say what measure...",
    );
}

#[test]
fn what_is_not_understood_is_not_denied() {
    check(source("shrdlu"), "Which stack is the tallest? => I can't tell that of a group...");
    check(
        r#"problem p {
          type Room = [kitchen, hall]
          type Lamp = [spot, globe]
          given room[Lamp]: Room = kitchen
          state at: Room = hall
          operator walk(r: Room) { at = r }
          goal True
        }"#,
        r#"Are you in the kitchen? => No.
           Is there a lamp in the kitchen? => I don't know what "at" means of those things."#,
    );
}

#[test]
fn it_says_which_of_several_times_it_takes() {
    check(
        source("warehouse"),
        "Open the office, then open the storeroom, then shut the office, then open the office. => OK.
         Did you open the storeroom before you opened the office? => Of two such times, I assume you mean the last. Yes.",
    );
}
