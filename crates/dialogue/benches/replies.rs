//! How long replies take on a table of 100 things, after 10,000 steps.

use std::rc::Rc;
use std::time::Instant;

use polya_base::{Budget, Sources};
use polya_dialogue::{Conversation, Setting, WORLDS};
use polya_notation::Document;

const THINGS: usize = 100;
const STEPS: usize = 10_000;
const SENTENCES: [&str; 20] = [
    "How many blocks are not in the box?",
    "Which pyramids are red or green?",
    "Is there a large block behind a pyramid?",
    "Which cubes are to the left of a block which supports a pyramid?",
    "How many things are above green cubes?",
    "Is there anything which is bigger than every pyramid but is not as wide as the thing that supports it?",
    "Where is p17?",
    "How many stacks are there?",
    "How many times did you pick up a red block?",
    "Which pyramids have you touched?",
    "How many blocks have you put on a block?",
    "Was p3 ever on a green block?",
    "Which blocks were ever in the box?",
    "Had you touched any pyramid before you picked up p5?",
    "When did you pick up p8?",
    "Why did you do that?",
    "Did you clear off p2?",
    "Was p3 ever to the left of the box?",
    "What did you do?",
    "Put the the block",
];

fn scene(random: &mut fastrand::Rng) -> String {
    let table = |value: &mut dyn FnMut(usize) -> String| {
        (0..THINGS).map(|at| format!("p{at}: {}", value(at))).collect::<Vec<_>>().join(", ")
    };
    let names: Vec<_> = (0..THINGS).map(|at| format!("p{at}")).collect();
    let sizes = table(&mut |at| (1 + at % 3).to_string()) + ", box: 4, table: 300";
    format!(
        "problem large: shrdlu {{ Piece = [{}]; shape = {{{}}}; colour = {{{}}}; width = {{{sizes}}}; \
         depth = {{{sizes}}}; height = {{{sizes}}}; first_home = {{{}}} }}",
        names.join(", "),
        table(&mut |at| if at % 4 == 1 { "pyramid" } else { "block" }.into()),
        table(&mut |_| ["red", "green", "blue"][random.usize(..3)].into()),
        table(&mut |at| format!("({}, {})", at % 3, at / 3 % 3)),
    )
}

fn main() {
    let (mut random, mut sources, budget) =
        (fastrand::Rng::with_seed(1), Sources::default(), Budget::default());
    let file = sources.add("large.space", &format!("{}\n{}", WORLDS[0].1, scene(&mut random)));
    let start = Instant::now();
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    let model = document.model("large", &[], &budget).unwrap().model.unwrap();
    let setting = Setting::new(model, Rc::new(sources), &budget).unwrap();
    let mut conversation = Conversation::new(&setting, 1, 1_000_000).unwrap();
    println!("{:8.1} ms  to start", start.elapsed().as_secs_f64() * 1e3);
    // Only steps that can be taken at once, so that making the history needs no search.
    let (mut steps, mut on) = (0, [None; THINGS]);
    while steps < STEPS {
        let (upper, lower) = (random.usize(..THINGS), random.usize(..THINGS));
        if !on.contains(&Some(upper)) {
            let fits = upper != lower
                && lower % 4 != 1
                && upper % 3 <= lower % 3
                && !on.contains(&Some(lower));
            on[upper] = fits.then_some(lower);
            let put =
                if fits { format!("put on p{upper} p{lower}") } else { format!("drop p{upper}") };
            for line in [format!("pick up p{upper}"), put] {
                let reply = conversation.say(&line).unwrap();
                assert_eq!(reply.actions.len(), 1, "{line}: {}", reply.text);
                steps += 1;
            }
        }
    }
    for sentence in SENTENCES {
        let start = Instant::now();
        let reply = conversation.say(sentence).unwrap().text;
        println!("{:8.1} ms  {sentence}  {reply:.50}", start.elapsed().as_secs_f64() * 1e3);
    }
    let start = Instant::now();
    let bytes = conversation.save().len();
    println!("{:8.1} ms  to save {bytes} bytes", start.elapsed().as_secs_f64() * 1e3);
}
