//! Random sentences about random scenes, held to a direct reading of the state.

use fastrand::Rng;
use polya_dialogue::Conversation;
use polya_model::{Model, Style};

use crate::{begin, read, setting, source};

const COLOURS: [&str; 4] = ["red", "green", "blue", "yellow"];
const NUMBERS: [&str; 9] = ["None", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight"];
const PIECES: usize = 7;
const TABLE: usize = 100;
const BOX: usize = 101;

#[derive(Clone)]
struct Piece {
    is_pyramid: bool,
    colour: &'static str,
    size: [usize; 3],
    on: Option<usize>,
    spot: (usize, usize),
}

/// Words, and for each piece whether they are true of it.
type Described = (String, Vec<bool>);

struct Table {
    pieces: Vec<Piece>,
    /// The pieces picked up so far, in order.
    lifted: Vec<usize>,
    random: Rng,
}

impl Table {
    fn new(seed: u64) -> (Table, String) {
        let (mut random, mut pieces) = (Rng::with_seed(seed), Vec::<Piece>::new());
        let mut spots: Vec<_> = (0..11).map(|at| (at % 4, at / 4)).collect();
        random.shuffle(&mut spots);
        for (at, &spot) in spots.iter().enumerate().take(PIECES) {
            let side = random.usize(1..3);
            let size = if random.bool() {
                [side; 3]
            } else {
                [side, random.usize(1..4), random.usize(1..5)]
            };
            let is_free = |under: usize| {
                under < at
                    && !pieces[under].is_pyramid
                    && pieces[under].size[0] >= side
                    && pieces.iter().all(|other| other.on != Some(under))
            };
            let on = Some(random.usize(..PIECES))
                .filter(|&under| is_free(under))
                .or(Some(if at == 3 { BOX } else { TABLE }));
            pieces.push(Piece {
                is_pyramid: random.usize(..3) == 0,
                colour: COLOURS[random.usize(..4)],
                size,
                on,
                spot,
            });
        }
        let list = |value: &dyn Fn(&Piece) -> String| {
            pieces.iter().map(value).collect::<Vec<_>>().join(", ")
        };
        let name = |at: usize| {
            [format!("p{at}"), "table".into(), "box".into()][at.saturating_sub(TABLE - 1)].clone()
        };
        let text = format!(
            "{}\nproblem shuffled: shrdlu {{ Piece = [{}]; shape = [{}]; colour = [{}]; width = [{}, 12, 4]; \
             depth = [{}, 9, 4]; height = [{}, 1, 3]; start = [{}]; first_home = [{}] }}",
            source("shrdlu"),
            (0..PIECES).map(name).collect::<Vec<_>>().join(", "),
            list(&|piece| if piece.is_pyramid { "pyramid" } else { "block" }.into()),
            list(&|piece| piece.colour.into()),
            list(&|piece| piece.size[0].to_string()),
            list(&|piece| piece.size[1].to_string()),
            list(&|piece| piece.size[2].to_string()),
            list(&|piece| name(piece.on.unwrap())),
            list(&|piece| format!("{:?}", piece.spot)),
        );
        (Table { pieces, lifted: Vec::new(), random }, text)
    }

    fn look(&mut self, model: &Model, conversation: &Conversation<'_>) {
        for (slot, value) in conversation.state().iter().enumerate() {
            let (name, value) =
                (model.slot_name(slot), model.show(value, &Default::default(), Style::Code));
            let digits = |text: &str| {
                text.bytes()
                    .filter(u8::is_ascii_digit)
                    .map(|digit| usize::from(digit - b'0'))
                    .collect::<Vec<_>>()
            };
            match (name.split('[').next(), &digits(&name)[..], &digits(&value)[..]) {
                (Some("spot"), &[at], &[column, row]) => self.pieces[at].spot = (column, row),
                (Some("on"), &[at], &[under]) => self.pieces[at].on = Some(under),
                (Some("on"), &[at], _) => {
                    self.pieces[at].on = [("table", TABLE), ("box", BOX)]
                        .iter()
                        .find(|row| row.0 == value)
                        .map(|row| row.1)
                }
                _ => {}
            }
        }
    }

    fn each(&self, test: impl Fn(usize, &Piece) -> bool) -> Vec<bool> {
        self.pieces.iter().enumerate().map(|(at, piece)| test(at, piece)).collect()
    }

    fn is_above(&self, upper: usize, lower: usize) -> bool {
        self.pieces[upper]
            .on
            .is_some_and(|on| on == lower || on < PIECES && self.is_above(on, lower))
    }

    /// Adjectives and a noun, perhaps with a relative clause.
    fn nominal(&mut self, depth: usize, is_plural: bool) -> Described {
        let noun = ["block", "pyramid", "cube"][self.random.usize(..3)];
        let colour = self.random.bool().then(|| COLOURS[self.random.usize(..4)]);
        let is_large = (self.random.usize(..4) == 0).then(|| self.random.bool());
        let mut members = self.each(|_, piece| {
            piece.is_pyramid == (noun == "pyramid")
                && (noun != "cube" || piece.size == [piece.size[0]; 3])
                && colour.is_none_or(|colour| colour == piece.colour)
                && is_large
                    .is_none_or(|is_large| is_large == (piece.size.iter().product::<usize>() >= 8))
        });
        let size = is_large.map(|is_large| if is_large { "big" } else { "little" });
        let mut text =
            [size, colour, Some(noun)].into_iter().flatten().collect::<Vec<_>>().join(" ")
                + if is_plural { "s" } else { "" };
        if depth > 0 && self.random.bool() {
            let (clause, holds) = self.predicate(depth - 1, is_plural);
            text = format!("{text} {} {clause}", ["which", "that"][self.random.usize(..2)]);
            members = self.each(|at, _| members[at] && holds[at]);
        }
        (text, members)
    }

    /// A finite verb phrase.
    fn predicate(&mut self, depth: usize, is_plural: bool) -> Described {
        let (be, does, ending) = if is_plural { ("are", "do", "") } else { ("is", "does", "s") };
        let is_negated = self.random.usize(..4) == 0;
        let not = if is_negated { " not" } else { "" };
        let (which, colour) = (self.random.usize(..12), COLOURS[self.random.usize(..4)]);
        let (text, holds) = match which {
            0 => (format!("{be}{not} {colour}"), self.each(|_, piece| piece.colour == colour)),
            1 => (format!("{be}{not} in the box"), self.each(|_, piece| piece.on == Some(BOX))),
            2 => (format!("{be}{not} on the table"), self.each(|_, piece| piece.on == Some(TABLE))),
            3 => (format!("you have{not} picked up"), self.each(|at, _| self.lifted.contains(&at))),
            _ => {
                let relation = |a: usize, b: usize, table: &Table| {
                    let (x, y) = (&table.pieces[a], &table.pieces[b]);
                    let are_down = x.on.is_some() && y.on.is_some();
                    [
                        x.on == Some(b),
                        y.on == Some(a),
                        table.is_above(b, a),
                        x.size[2] > y.size[2],
                        x.size[0] < y.size[0],
                        x.size[0] >= y.size[0],
                        are_down && x.spot.1 > y.spot.1,
                        are_down && x.spot.0 < y.spot.0,
                    ][which - 4]
                };
                let words = [
                    "supported by",
                    "",
                    "under",
                    "taller than",
                    "narrower than",
                    "as wide as",
                    "behind",
                    "to the left of",
                ][which - 4];
                let verb = match (words, is_negated) {
                    ("", true) => format!("{does} not support"),
                    ("", false) => format!("support{ending}"),
                    _ => format!("{be}{not} {words}"),
                };
                let quantifier = ["a", "a", "every", "no", "at least two", "exactly one"]
                    [self.random.usize(..6)];
                let (object, members) = self.nominal(depth, quantifier == "at least two");
                let quantifier = if quantifier == "every" && !members.contains(&true) {
                    "a"
                } else {
                    quantifier
                };
                let all = members.iter().filter(|&&member| member).count();
                let holds = self.each(|at, _| {
                    let some = (0..PIECES)
                        .filter(|&other| members[other] && relation(at, other, self))
                        .count();
                    match quantifier {
                        "a" => some > 0,
                        "every" => some == all,
                        "no" => some == 0,
                        "at least two" => some >= 2,
                        _ => some == 1,
                    }
                });
                (format!("{verb} {quantifier} {object}"), holds)
            }
        };
        (text, self.each(|at, _| holds[at] != is_negated))
    }

    /// A question, and the start of its answer.
    fn question(&mut self) -> (String, String) {
        let verdict = |truth: bool| if truth { "Yes" } else { "No" }.to_owned();
        let which = self.random.usize(..4);
        let (nominal, members) = self.nominal(if which == 0 { 0 } else { 3 }, which == 0);
        let count = members.iter().filter(|&&member| member).count();
        match which {
            0 => {
                let (predicate, holds) = self.predicate(2, true);
                let count = (0..PIECES).filter(|&at| members[at] && holds[at]).count();
                let predicate = predicate
                    .strip_prefix("you have")
                    .map_or(predicate.clone(), |rest| format!("have you{rest}"));
                (format!("How many {nominal} {predicate}?"), format!("{} of them.", NUMBERS[count]))
            }
            1 => (format!("Is there a {nominal}?"), verdict(count > 0)),
            2 => {
                let at = self.random.usize(..PIECES);
                (format!("Is p{at} a {nominal}?"), verdict(members[at]))
            }
            _ => {
                let tallest =
                    (0..PIECES).filter(|&at| members[at]).map(|at| self.pieces[at].size[2]).max();
                let best: Vec<_> = (0..PIECES)
                    .filter(|&at| members[at] && Some(self.pieces[at].size[2]) == tallest)
                    .collect();
                let answer = match best[..] {
                    [] => "There is no".into(),
                    [only] => {
                        self.pieces[only].colour[..1].to_uppercase()
                            + &self.pieces[only].colour[1..]
                    }
                    _ => "Which do you mean".into(),
                };
                (format!("What colour is the tallest {nominal}?"), answer)
            }
        }
    }
}

#[test]
fn answers_and_deeds_agree_with_the_state() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    let (mut affirmed, mut moved) = (0, 0);
    for seed in 0..seeds {
        let (mut table, text) = Table::new(seed);
        let (model, setting) = (read(&text).unwrap().0, setting(&text));
        let mut conversation = begin(&setting);
        let mut seen = std::collections::BTreeSet::new();
        for _ in 0..8 {
            table.look(&model, &conversation);
            for _ in 0..25 {
                let (question, answer) = table.question();
                let reply = conversation.say(&question).unwrap().text;
                assert!(
                    reply.starts_with(&answer),
                    "seed {seed}: {question}\n{reply}\nexpected: {answer}"
                );
                affirmed += usize::from(answer == "Yes");
            }
            // The agent's own description of a thing must pick that thing out.
            let at = table.random.usize(..PIECES);
            let description = conversation.say(&format!("Describe p{at}")).unwrap().text;
            let reply = conversation.say(&format!("Is p{at} {description}")).unwrap().text;
            assert_eq!(reply, "Yes.", "seed {seed}: p{at} as {description}");

            let ((upper, uppers), (lower, lowers)) =
                (table.nominal(0, false), table.nominal(0, false));
            let (order, before) = (format!("Put a {upper} on a {lower}."), conversation.state());
            let reply = conversation.say(&order).unwrap();
            let lifted = reply
                .actions
                .iter()
                .filter_map(|action| action.strip_prefix("Pick up p")?[..1].parse::<usize>().ok());
            table.lifted.extend(lifted);
            table.look(&model, &conversation);
            let pairs = || {
                (0..PIECES)
                    .flat_map(|a| (0..PIECES).map(move |b| (a, b)))
                    .filter(|&(a, b)| a != b && uppers[a] && lowers[b])
            };
            let pieces = &table.pieces;
            let is_possible = pairs()
                .any(|(a, b)| !pieces[b].is_pyramid && pieces[a].size[0] <= pieces[b].size[0]);
            assert_eq!(
                pairs().any(|(a, b)| pieces[a].on == Some(b)),
                is_possible,
                "seed {seed}: {order}\n{}",
                reply.text
            );
            assert_eq!(
                reply.text.starts_with("OK"),
                conversation.state() != before,
                "seed {seed}: {order}\n{}",
                reply.text
            );
            // "Ever" takes in the states between the steps, so it is checked only one way.
            for (at, piece) in table.pieces.iter().enumerate() {
                seen.extend(piece.on.filter(|&under| under < PIECES).map(|under| (at, under)));
            }
            for (upper, lower) in &seen {
                let reply = conversation.say(&format!("Was p{upper} ever on p{lower}?")).unwrap();
                assert!(reply.text.starts_with("Yes"), "seed {seed}: p{upper}, p{lower}");
            }
            moved += usize::from(reply.text.starts_with("OK"));
        }
    }
    assert!(affirmed > 10 && moved > 3, "{affirmed} {moved}");
}
