//! `trace`: which topics to show.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::observe::{Detail, Topic, Topics};

/// Each topic's option, the level that turns it on (0 if none does), and what it shows.
const TOPICS: [(&str, Topic, u8, &str); 21] = [
    ("d decisions", Topic::Decisions, 1, "Operator decisions and states"),
    ("p phases", Topic::Phases, 2, "Phases"),
    ("C chunk-warnings", Topic::ChunkWarnings, 2, "Why a result made no chunk"),
    ("g gds", Topic::Dependencies, 2, "States removed by their dependency set"),
    ("o consistency", Topic::Consistency, 2, "Operators deselected"),
    ("D default", Topic::DefaultRules, 3, "Firings of default rules"),
    ("u user", Topic::UserRules, 3, "Firings of user rules"),
    ("c chunks", Topic::Chunks, 3, "Firings of chunks"),
    ("j justifications", Topic::Justifications, 3, "Firings of justifications"),
    ("T template", Topic::Templates, 3, "Firings of templates"),
    ("W waterfall", Topic::Waterfall, 3, "Firings postponed for a higher state"),
    ("w wmes", Topic::Elements, 4, "Changes to working memory"),
    ("r preferences", Topic::Preferences, 5, "Preferences"),
    ("A assertions", Topic::Assertions, 0, "The state that each rule fires in"),
    ("G gds-wmes", Topic::DependencyElements, 0, "Dependency sets as they are built"),
    ("i indifferent-selection", Topic::Selection, 0, "Values of indifferent operators"),
    ("R rl", Topic::Reinforcement, 0, "Reinforcement learning's updates"),
    ("b backtracing", Topic::Backtracing, 0, "The firings behind each result"),
    ("e epmem", Topic::Epmem, 0, "Episodic memory"),
    ("s smem", Topic::Smem, 0, "Semantic memory"),
    ("a wma", Topic::Wma, 0, "Activation and forgetting"),
];

const OTHER_OPTIONS: &str =
    "l level, N none, L learning, L learn, P productions, n nowmes, t timetags, f fullwmes";

fn set_level(topics: &mut Topics, level: u8) {
    if level == 0 {
        *topics = Topics::default();
    }
    for (_, topic, from, _) in TOPICS.into_iter().filter(|row| row.2 != 0) {
        topics.set(topic, level >= from);
    }
}

fn level(arguments: &mut Arguments) -> Result<u8, crate::syntax::Fault> {
    let level = arguments.number("the level")?;
    if level > 5 { Err(arguments.fault("the levels are 0 to 5")) } else { Ok(level) }
}

/// An option turns its topic on, unless a word after it says otherwise.
fn is_on(arguments: &mut Arguments) -> bool {
    arguments.accept(&["on"]) || !arguments.accept(&["0", "remove", "off"])
}

impl Session<'_> {
    pub(super) fn trace(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            return self.show_topics();
        }
        let options = format!("{}, {OTHER_OPTIONS}", TOPICS.map(|row| row.0).join(", "));
        let wanted = &mut self.agent.observer.wanted;
        while !arguments.is_empty() {
            match arguments.flag(&options)? {
                None | Some('l') => set_level(&mut wanted.topics, level(arguments)?),
                Some('N') => set_level(&mut wanted.topics, 0),
                Some('n') => wanted.detail = Detail::None,
                Some('t') => wanted.detail = Detail::Timetags,
                Some('f') => wanted.detail = Detail::Elements,
                Some('L') => {
                    let full = arguments.accept(&["2", "fullprint"]);
                    let off = !full
                        && !arguments.accept(&["1", "print"])
                        && (arguments.accept(&["noprint"]) || !is_on(arguments));
                    wanted.topics.set(Topic::LearnedNames, !off);
                    wanted.topics.set(Topic::LearnedRules, full);
                }
                Some(letter) => {
                    let on = is_on(arguments);
                    for (option, topic, level, _) in TOPICS {
                        if option.starts_with(letter) || letter == 'P' && level == 3 {
                            wanted.topics.set(topic, on);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn show_topics(&mut self) -> Done {
        let (topics, detail) =
            (self.agent.observer.wanted.topics, self.agent.observer.wanted.detail);
        self.say(format_args!("{:<7}{:<41}{:<10}Option", "Level", "Shows", "Now"))?;
        let mut row = |level: &str, about: &str, now: &str, option: &str| {
            self.say(format_args!("{level:<7}{about:<41}{now:<10}{option}"))
        };
        for (option, topic, level, about) in TOPICS {
            let level = if level == 0 { String::new() } else { level.to_string() };
            let now = if topics.has(topic) { "on" } else { "off" };
            row(&level, about, now, &format!("-{}", option.replace(' ', ", --")))?;
        }
        let learning = [Topic::LearnedNames, Topic::LearnedRules].map(|t| u8::from(topics.has(t)));
        let now = (learning[0] + learning[1]).to_string();
        row("", "New chunks: 1 their names, 2 in full", &now, "-L, --learning")?;
        let now = ["none", "timetags", "wmes"][detail as usize];
        row("", "What each firing matched", now, "--nowmes, --timetags, --fullwmes")
    }
}
