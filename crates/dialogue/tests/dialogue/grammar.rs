//! Spelling, repair, ambiguity, and being taught.

use crate::lecture::SHRDLU;
use crate::{begin, check, exchanges, read, setting, source};

#[test]
fn case_punctuation_contractions_and_please_change_nothing() {
    let setting = setting(source("shrdlu"));
    let (mut plain, mut varied) = (begin(&setting), begin(&setting));
    for (said, _) in exchanges(SHRDLU) {
        let other = said.to_uppercase().replace(['.', '?', '"'], "").replace("PLEASE", "");
        let other = other
            .replace("ARE NOT", "AREN’T")
            .replace("IS NOT", "ISNT")
            .replace("WHAT IS", "WHAT'S")
            .replace("YOU ARE", "YOU'RE");
        assert_eq!(
            plain.say(said).unwrap().text,
            varied.say(&format!("Please, {other}!!")).unwrap().text
        );
    }
}

#[test]
fn a_sentence_that_is_not_parsed_changes_nothing_and_says_where() {
    let setting = setting(source("shrdlu"));
    let mut conversation = begin(&setting);
    conversation.say("Pick up the pyramid.").unwrap();
    let before = conversation.save();
    for (said, reply) in [
        (
            "Put the cube under under the box",
            "I followed \"put the cube under under\", but got lost at \"the\".",
        ),
        ("Pick up the", "I got lost at the end: I expected more after \"pick up the\"."),
        ("Pick up the blok", "Sorry, I don't know the word \"blok\". Did you mean \"block\"?"),
        ("The red cube is gren", "Sorry, I don't know the word \"gren\". Did you mean \"green\"?"),
        (
            "Pick up the blue block. Than is.",
            "I got lost at the start: I know no sentence that begins with \"than\".",
        ),
    ] {
        let heard = conversation.say(said).unwrap();
        assert_eq!((heard.text.as_str(), heard.is_parsed), (reply, false));
        assert_eq!(conversation.save(), before);
    }
    assert_eq!(conversation.say("the blue one").unwrap().actions, ["Pick up b4."]);
}

#[test]
fn it_asks_which_and_corrects_what_is_taken_for_granted() {
    check(
        source("shrdlu"),
        r#"
        Pick up the cube. => Which do you mean by "the cube": ...
        the green one => Which of those do you mean: ...
        the one on the table => OK.
        Is the green cube on the large red block? => By "the green cube", ... No.
        Where is the yellow cube? => There is no yellow cube.
        Pick up the blue pyramid on the table. => There is no blue pyramid on the table. The blue pyramid is in the box.
        Pick up both of the pyramids. => You said "both of the pyramids", but the number of those is three.
        The blue block is in the box. => No, that is not so. The blue block is on the table.
        How many blocks are red or green and small? => ... 1 - (red or green) and small; or 2 - red or (green and small)?
        the second => Two of them.
        Is the blue block on the table or in the box? => Yes, the blue block is on the table.
        Pick up the table. => I can't: that cannot be done with the table.
        Why did you pick up the blue block? => I never did that.
    "#,
    );
    check(source("shrdlu"), r#"Is it red? => I don't know what you mean by "it"."#);
}

#[test]
fn other_ways_to_say_things() {
    check(source("shrdlu"), "
        Stack the red cube on top of the blue block. => OK.
        What did you just do? => I picked up the green pyramid; then put down the green pyramid; then picked up the red cube; then put the red cube on the blue block.
        What colour is the block on which the red cube stands? => Blue.
        Which block has a pyramid on it? => The green cube which supports the red pyramid.
        How many blocks with nothing on them are there altogether? => Two of them.
        Are there more blocks than pyramids? => Yes.
        Tell me what is in the box. => The blue pyramid.
        Could you tell me where the blue pyramid is? => In the box.
    ");
}

#[test]
fn two_attachments_that_differ_are_asked_about() {
    check(source("shrdlu"), "
        Put the blue block in the box. => OK.
        Put a cube on a block in the box. => I'm not sure what you mean. Do you mean: 1 - put a cube on (a block in the box); or 2 - put (a cube on a block) in the box?
        2 => OK.
        Is there a cube in the box? => Yes, ...
    ");
}

#[test]
fn it_learns_facts_names_and_nouns() {
    check(
        source("shrdlu"),
        r#"
        I like red blocks. => Oh. I will remember that.
        I don't like the red cube. => Oh. I will remember that.
        What do I like? => The large red block.
        The blue block is sticky. => The word "sticky" is new to me. ...
        Put the sticky block in the box. => OK.
        A cap is a pyramid which is on the tallest block. => I understand.
        Is there a cap? => No.
        Make a red cap. => OK.
        Where is the cap? => On the blue block.
        Name it Ziggy. => By "it", I assume you mean the red pyramid. OK.
        What is on the blue block? => Ziggy.
        What is Ziggy? => The red pyramid.
        A stub is a block on it. => Please define it in words that will mean the same later...
    "#,
    );
}

#[test]
fn no_run_of_known_words_panics_or_hangs() {
    let setting = setting(source("shrdlu"));
    let (mut conversation, mut random) = (begin(&setting), fastrand::Rng::with_seed(1));
    let lines: Vec<Vec<_>> = exchanges(SHRDLU).map(|each| each.0.split(' ').collect()).collect();
    let mut parsed = 0;
    for _ in 0..400 {
        let [first, second] = [(); 2].map(|()| &lines[random.usize(..lines.len())]);
        let spliced =
            [&first[..random.usize(..=first.len())], &second[random.usize(..second.len())..]]
                .concat();
        parsed += usize::from(conversation.say(&spliced.join(" ")).unwrap().is_parsed);
    }
    assert!(parsed > 40, "{parsed}");
    for long in [
        "a block on ".repeat(25),
        "a block and ".repeat(25),
        "red or ".repeat(35),
        "red ".repeat(500),
    ] {
        assert!(!conversation.say(&format!("is there {long} a block")).unwrap().text.is_empty());
    }
}

#[test]
fn words_are_checked_and_printed() {
    let world = |line: &str| {
        format!(
            "problem p {{ type T = [a]; state n[T]: 0..1 = 0; operator go(x: T) {{ n[x] = 1 }}\nwords {{ {line} }} }}"
        )
    };
    for (line, error) in [
        (r#"nuon "cup" (x: T) = True"#, "did you mean `noun`?"),
        (r#"noun "cup" = True"#, "`noun` cannot have 0 parameters"),
        (r#"noun "cup" (x: T) = n[x]"#, "numbers are not conditions"),
        (r#"action "raise" (x: T) do go(x)"#, "each parameter once"),
        (r#"action "raise {x}" (x: T) do og(x)"#, "no operator called `og`"),
        (r#"group "heap" by "on""#, "no preposition's first phrase"),
        (r#"draw "x" = 3"#, "expected `(column, row)`"),
    ] {
        let errors = read(&world(line)).err().unwrap();
        assert!(errors.contains(error) && errors.contains("test.space:2:"), "{errors}");
    }
    for (_, text) in polya_dialogue::WORLDS {
        let printed = polya_notation::print(&read(text).unwrap().0);
        assert_eq!(
            polya_notation::print(&read(&printed).unwrap_or_else(|errors| panic!("{errors}")).0),
            printed
        );
        assert_eq!(
            begin(&setting(&printed)).picture().unwrap(),
            begin(&setting(text)).picture().unwrap()
        );
    }
}
