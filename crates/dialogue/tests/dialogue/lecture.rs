//! The users' lines of the SHRDLU and HOMER dialogues, as Wooldridge's lecture quotes them.

use crate::{check, source};

pub const SHRDLU: &str = r#"
Pick up a big red block. => OK.
Grasp the pyramid. => Which do you mean by "the pyramid": the green pyramid, the blue pyramid or the red pyramid?
Find a block which is taller than the one you are holding and put it into the box. => By "it", I assume you mean the blue block. OK.
What does the box contain? => The blue pyramid and the blue block.
What is the pyramid supported by? => By "the pyramid", I assume you mean the blue pyramid. The box.
How many blocks are not in the box? => Four of them.
Is at least one of them narrower than the one which I told you to pick up? => By "them", ... Yes, the red cube.
Is it supported? => By "it", I assume you mean the red cube. Yes, by the table.
Can the table pick up blocks? => No.
Can a pyramid be supported by a block? => Yes, ...
Can a pyramid support a pyramid? => No.
Stack up two pyramids. => I can't. ... pyramid would have to be flat.
Will you please stack up both of the red blocks and either a green cube or a pyramid? => OK. I stacked up ...
Which cube is sitting on the table? => The two green cubes.
Is there a large block behind a pyramid? => Yes, three of them: the large red block, the green cube ... and the blue block.
Put a small one onto the green cube which supports a pyramid. => OK.
Put the littlest pyramid on top of it. => By "it", I assume you mean the red cube. OK.
Does the shortest thing the tallest pyramid's support supports support anything green? => Yes, the green pyramid.
What color is it? => By "it", I assume you mean the red cube. Red.
How many things are on top of green cubes? => ... 1 - directly on top of; or 2 - anywhere on top of?
2 => Four of them.
Had you touched any pyramid before you put the green one on the little cube? => Yes, the green pyramid.
When did you pick it up? => By "it", I assume you mean the green pyramid. While I was stacking up ...
Why? => To clear off the red cube.
Why did you do that? => To put the red cube on the large red block.
Why did you clear off that cube? => By "that cube", I assume you mean the red cube. To put the red cube on the large red block.
Why did you do that? => To stack up ...
Why did you do that? => Because you asked me to.
How did you do it? => By putting the large red block on the green cube ...; then putting the red cube on the large red block.
How many objects did you touch while you were doing it? => Three of them.
What did the red cube support before you started to clean it off? => ... The green pyramid.
There were five blocks to the left of the box then. => No, only four of them: the red cube, the two green cubes and the large red block.
Put the blue pyramid on the block in the box. => OK.
Is there anything which is bigger than every pyramid but is not as wide as the thing that supports it? => Yes, two of them: the blue block and the box.
Does a steeple => Sorry, I don't know the word "steeple".
A "steeple" is a stack which contains two green cubes and a pyramid. => I understand.
Are there any steeples now? => No.
Build one. => OK. I stacked up ...
Call the biggest block "superblock". => OK.
Have you picked superblock up since we began? => Yes.
Why did you drop it? => By "it", I assume you mean Superblock. I never did that.
Is there anything to the right of the red pyramid? => Yes, ... Superblock and the box.
Thank you. => You're welcome!
How many steeples are there? => One of them.
"#;

pub const HOMER: &str = "
What is in front of you? => The log.
Do you own the log. => No, I don't.
The log belongs to you. => Oh. I will remember that.
Turn away from your log. => OK.
[log is moved] => (The world changes.)
Turn around. => OK. I've lost the log!
Where is my log? => Nothing fits \"my log\".
Where is the log? => I don't know.
Drop the package at the barge next Saturday at 9pm. => OK. I will drop the package at the barge at 9:00 pm on Saturday.
Are you going to the barge next Saturday? => Yes.
What time? => At 8:56 pm on Saturday, ending at 8:59 pm.
Be at the reef on Saturday at 9pm. => I can't: that conflicts with your earlier instruction to drop the package ...
Don't go to the barge on Saturday. => I can't: that conflicts with your earlier instruction to drop the package ...
Are you going to the reef? => No.
Wait until Saturday at 10 pm. => OK. It is now 10:00 pm on Saturday. ...I have dropped the package at the barge.
When did you drop the package? => While I was dropping the package at the barge, at 8:59 pm, ending at 9:00 pm.
";

#[test]
fn shrdlu() {
    check(source("shrdlu"), SHRDLU);
}

#[test]
fn homer() {
    check(source("seaworld"), HOMER);
}
