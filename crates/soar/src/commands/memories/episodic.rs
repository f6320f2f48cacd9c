//! `epmem`.

use std::collections::BTreeMap;

use super::super::arguments::Arguments;
use super::super::{Done, Session};
use super::files::Place;
use super::{Setting, end, idle, named, no_option};
use crate::episodic::{Episodes, Moment, Span, Target, Trigger};
use crate::rule::show_exactly;
use crate::syntax::Fault;

const PLACE: Place<Episodes> =
    |agent| (&mut agent.episodic.backing, &mut agent.episodic.store, &mut agent.symbols);

const OPTIONS: &str = "b backup, c close, d disable, d off, e enable, e on, g get, i init, i reinit, \
    p print, s set, S stats, t timers, v viz";

pub const OWN: [Setting; 9] = [
    setting!("learning", episodic.on),
    setting!("phase", episodic.settings.moment, ["output" => Moment::Output, "selection" => Moment::Selection]),
    setting!("trigger", episodic.settings.trigger,
        ["dc" => Trigger::Decision, "output" => Trigger::Output, "none" => Trigger::Never]),
    setting!("force", episodic.settings.force, ["off" => None, "remember" => Some(true), "ignore" => Some(false)]),
    Setting {
        name: "exclusions",
        get: |agent| {
            let names =
                agent.episodic.settings.exclusions.iter().map(|&it| agent.symbols.plain(it));
            names.collect::<Vec<_>>().join(", ")
        },
        set: |session, arguments| {
            let attr = session.agent.symbols.pinned(&arguments.word("an attribute")?.text);
            let episodic = &mut session.agent.episodic;
            match episodic.settings.exclusions.iter().position(|&other| other == attr) {
                Some(at) => drop(episodic.settings.exclusions.remove(at)),
                None => episodic.settings.exclusions.push(attr),
            }
            episodic.encoder = None;
            Ok(())
        },
    },
    setting!("balance", episodic.settings.balance, Arguments::fraction),
    setting!("graph-match", episodic.settings.graph_match),
    idle("graph-match-ordering"),
    idle("merge"),
];

const FILES: [Setting; 8] = file_settings!(episodic, PLACE);

impl Session<'_> {
    pub(in super::super) fn episodic(&mut self, arguments: &mut Arguments) -> Done {
        let settings = [&OWN[..], &FILES].concat();
        let option = arguments.flag(OPTIONS)?;
        if option.is_some_and(|letter| "bpv".contains(letter)) {
            self.agent.attach_episodes(self.host).map_err(|why| arguments.fault(why))?;
        }
        match option {
            None if arguments.accept(&["?"]) || arguments.is_empty() => {
                self.show_settings(&settings)?
            }
            Some(letter @ ('e' | 'd')) => self.agent.episodic.on = letter == 'e',
            Some('s') => (named(&settings, arguments)?.set)(self, arguments)?,
            Some('g') => self.show_setting(&settings, arguments)?,
            Some('p') => self.print_episode(arguments)?,
            Some('v') => self.draw_episode(arguments)?,
            Some('b') => self.back_up(PLACE, arguments)?,
            Some('S') => self.episodic_statistics(arguments)?,
            Some('t') => self.show_timers(arguments)?,
            Some(letter) => {
                end(arguments)?;
                let (backing, store, symbols) = PLACE(self.agent);
                backing.close(store, symbols).map_err(|why| arguments.fault(why))?;
                if letter == 'i' {
                    self.reconnect(PLACE, arguments)?;
                }
            }
            None => return Err(no_option(arguments)),
        }
        // While it is off, working memory is not watched.
        let episodic = &mut self.agent.episodic;
        episodic.encoder.take_if(|_| !episodic.on);
        self.commit(PLACE, arguments)?;
        end(arguments)
    }

    fn episode(&self, arguments: &mut Arguments) -> Result<Vec<Span>, Fault> {
        let store = &self.agent.episodic.store;
        store.episode(arguments.number("the episode")?).ok_or_else(|| {
            let count = polya_base::count(store.count, "episode");
            arguments.fault(format!("there is no such episode: episodic memory has {count}"))
        })
    }

    fn target_text(&self, span: &Span) -> String {
        match span.edge.target {
            Target::Const(value) => show_exactly(value, &self.agent.symbols),
            Target::Node(_) if span.object != 0 => format!("@{}", span.object),
            Target::Node(node) => format!("<id{node}>"),
        }
    }

    fn print_episode(&mut self, arguments: &mut Arguments) -> Done {
        let mut names = BTreeMap::from([(0, "<id0>".to_owned())]);
        let mut nodes = BTreeMap::<_, BTreeMap<String, String>>::new();
        for span in self.episode(arguments)? {
            let value = match span.edge.target {
                Target::Node(node) => {
                    &*names.entry(node).or_insert_with(|| self.target_text(&span))
                }
                Target::Const(_) => &self.target_text(&span),
            };
            let attr = show_exactly(span.edge.attr, &self.agent.symbols);
            *nodes.entry(span.edge.parent).or_default().entry(attr).or_default() +=
                &format!(" {value}");
        }
        nodes.into_iter().try_for_each(|(node, attrs)| {
            let attrs: String =
                attrs.iter().map(|(attr, values)| format!(" ^{attr}{values}")).collect();
            self.say(format_args!("({}{attrs})", names[&node]))
        })
    }

    /// In Graphviz's language.
    fn draw_episode(&mut self, arguments: &mut Arguments) -> Done {
        let quoted =
            |text: String| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let episode = self.episode(arguments)?;
        self.say("digraph epmem {\n  n0 [label=\"<id0>\"]")?;
        for (index, span) in episode.iter().enumerate() {
            let (head, shape) = match span.edge.target {
                Target::Node(node) => (format!("n{node}"), "ellipse"),
                Target::Const(_) => (format!("c{index}"), "plaintext"),
            };
            let attr = quoted(show_exactly(span.edge.attr, &self.agent.symbols));
            self.say(format!(
                "  {head} [label={}, shape={shape}]",
                quoted(self.target_text(span))
            ))?;
            self.say(format_args!("  n{} -> {head} [label={attr}]", span.edge.parent))?;
        }
        self.say("}")
    }

    fn episodic_statistics(&mut self, arguments: &mut Arguments) -> Done {
        let (stats, store) = (&self.agent.episodic.stats, &self.agent.episodic.store);
        let statistics = [
            ("time", "Time", (store.count + 1).to_string()),
            ("mem-usage", "Memory Usage", store.bytes().to_string()),
            ("retrievals", "Retrievals", stats.retrievals.to_string()),
            ("queries", "Queries", stats.queries.to_string()),
            ("nexts", "Nexts", stats.nexts.to_string()),
            ("prevs", "Prevs", stats.previouses.to_string()),
            ("ncb-wmes", "Last Retrieval WMEs", stats.elements.to_string()),
            ("qry-pos", "Last Query Positive", stats.positive.to_string()),
            ("qry-neg", "Last Query Negative", stats.negative.to_string()),
            ("qry-ret", "Last Query Retrieved", stats.found.to_string()),
            ("qry-card", "Last Query Cardinality", stats.cardinality.to_string()),
            ("qry-lits", "Last Query Literals", (stats.positive + stats.negative).to_string()),
            ("next-id", "Next Node", store.next_node().to_string()),
        ];
        self.show_statistics(&statistics, arguments)
    }
}
