//! When, why and how: answers from episodic memory, and from the plan.

use polya_base::join_and;

use super::Said;
use crate::english::{Form, capitalised, spell};
use crate::formula::Formula;
use crate::meaning::{Meant, Occurrence, Reading, View, refuse};
use crate::memory::Purpose;
use crate::syntax::{Pred, Predicate, Tense, Time};

/// The most deeds that one reply lists.
const MOST_LISTED: usize = 16;

impl Reading<'_, '_> {
    /// The deed that a question is about, and how many times it was done.
    fn deed_in_question(&mut self, clause: Option<&Pred>) -> Meant<(Occurrence, usize)> {
        match (clause, self.discourse.event) {
            (Some(clause), _) if clause.is_event() => self.occurrence(clause),
            (Some(clause), _) => Ok((self.cause(clause)?, 1)),
            (None, Some((tense, node))) => Ok((Occurrence { tense, node }, 1)),
            (None, None) => refuse("I don't know which deed you are asking about."),
        }
    }

    /// The deed that last made a clause about how things are true, or that next will.
    fn cause(&mut self, clause: &Pred) -> Meant<Occurrence> {
        self.survey(clause)?;
        if !self.is_true(clause)? {
            return refuse(format!("That is not so.{}", self.correction(clause)?));
        }
        let (tense, clause) = match &**clause {
            Predicate::Clause(np, inner) => match &**inner {
                Predicate::Timed(time, inner) => {
                    (time.tense, Predicate::Clause(np.clone(), inner.clone()).into())
                }
                _ => (Tense::Past, clause.clone()),
            },
            _ => (Tense::Past, clause.clone()),
        };
        let goal = self.formula(&clause, &self.scene.lexicon.agent.clone(), View::Goal)?;
        let (timeline, mut times) = (self.timeline(tense), Vec::new());
        let all = self
            .then
            .as_ref()
            .map_or(0..timeline.episodes.len(), |then| 0..then.moment.unwrap_or(then.episodes.end));
        timeline.sweep(self.scene, &goal, all, &mut self.now().clone(), |episode, truth| {
            times.extend(episode.filter(|_| truth));
            false
        })?;
        let Some(&episode) = (if tense == Tense::Future { times.first() } else { times.last() })
        else {
            return refuse(if tense == Tense::Future {
                "That is so already."
            } else {
                "That was so when we began."
            });
        };
        let node = match &goal {
            Formula::Atom(atom) => timeline.node_for(atom, episode),
            _ => timeline.episodes[episode].node,
        };
        let time = self.scene.clock.show(timeline.episodes[episode].end, Some(self.actor.now.time));
        node.map_or_else(
            || refuse(format!("That was not my doing. I learned of it at {time}.")),
            |node| Ok(Occurrence { tense, node }),
        )
    }

    pub(super) fn when(&mut self, clause: Option<&Pred>) -> Meant<Said> {
        let (Occurrence { tense, node }, times) = self.deed_in_question(clause)?;
        let (timeline, clock, now) = (self.timeline(tense), &self.scene.clock, self.actor.now.time);
        let Some(last) = timeline.episodes[timeline.nodes[node].episodes.clone()].last() else {
            return refuse("I had nothing to do for that: it was so already.");
        };
        let mut text = match clock.tells_time() {
            true => format!(
                "at {}, ending at {}",
                clock.show(last.start, Some(now)),
                clock.show(last.end, Some(last.start))
            ),
            false => format!("at {}", clock.show(last.end, None)),
        };
        let mut voice = self.voice();
        let request = timeline.ancestry(node).last().unwrap_or(node);
        if tense == Tense::Past && request != node {
            text = format!("while I was {}, {text}", voice.node(timeline, request, Form::Ing)?);
        }
        let which = if tense == Tense::Past { "was the last" } else { "is the first" };
        let more = if times > 1 {
            format!(" That {which} of {} times.", spell(times))
        } else {
            String::new()
        };
        let things = [&self.mentioned[..], &voice.named].concat();
        Ok(Said {
            event: Some((tense, node)),
            things,
            ..Said::text(format!("{}.{more}", capitalised(&text)))
        })
    }

    pub(super) fn why(&mut self, clause: Option<&Pred>) -> Meant<Said> {
        if let Some(clause) = clause.filter(|clause| clause.is_event())
            && let Predicate::Clause(_, inner) = &**clause
            && let Predicate::Not(_) = **inner
        {
            self.survey(clause)?;
            return Ok(Said::text(match self.is_true(clause)? {
                true => "No plan of mine called for it.",
                false => "That is not so. Ask me when.",
            }));
        }
        let (Occurrence { tense, node }, _) = self.deed_in_question(clause)?;
        let (timeline, mut voice) = (self.timeline(tense), self.voice());
        let own = self.voice().node(timeline, node, Form::Base)?;
        let deed = match clause.filter(|clause| !clause.is_event()) {
            Some(_) if tense == Tense::Past => {
                format!("I {}, ", voice.node(timeline, node, Form::Past)?)
            }
            Some(_) => format!("I will {own}, "),
            None => String::new(),
        };
        let (mut event, mut reason) = (node, "because you asked me to".to_owned());
        for above in timeline.ancestry(node).skip(1) {
            event = above;
            let purpose = voice.node(timeline, above, Form::Base)?;
            let is_asked = match (&timeline.nodes[node].purpose, &timeline.nodes[above].purpose) {
                (Purpose::Goal(atom), Purpose::Request(stage)) => {
                    stage.literals.contains(&(atom.clone(), true))
                }
                _ => purpose == own,
            };
            if !is_asked {
                reason = format!("to {purpose}");
                break;
            }
        }
        let things = [voice.named, self.mentioned.clone()].concat();
        Ok(Said {
            event: Some((tense, event)),
            things,
            ..Said::text(capitalised(&format!("{deed}{reason}.")))
        })
    }

    pub(super) fn how(&mut self, clause: Option<&Pred>) -> Meant<Said> {
        let (Occurrence { tense, node }, _) = self.deed_in_question(clause)?;
        let timeline = self.timeline(tense);
        let episodes = timeline.nodes[node].episodes.clone();
        let steps = timeline.episodes[episodes].iter().filter_map(|episode| episode.node);
        let steps: Vec<_> =
            steps.filter(|&step| timeline.ancestry(step).any(|above| above == node)).collect();
        let child =
            |step: &usize| timeline.ancestry(*step).take_while(|&above| above != node).last();
        let mut children: Vec<_> = steps.iter().filter_map(child).collect();
        children.sort_by_key(|&child| timeline.nodes[child].episodes.end);
        children.dedup();
        let are_goals = children.len() > 1
            && children.iter().all(|&child| timeline.nodes[child].purpose != Purpose::Step);
        let (means, things) =
            self.listed(tense, if are_goals { &children } else { &steps }, Form::Ing)?;
        let text = match &steps[..] {
            [] => "I had nothing to do: it was so already.".into(),
            [only] if *only == node => "In one step, which I can't break down.".into(),
            _ => format!("By {means}."),
        };
        Ok(Said { event: Some((tense, node)), things, ..Said::text(text) })
    }

    fn listed(
        &self,
        tense: Tense,
        nodes: &[usize],
        form: Form,
    ) -> Meant<(String, Vec<polya_model::Value>)> {
        let (timeline, mut voice) = (self.timeline(tense), self.voice());
        let skipped = nodes.len().saturating_sub(MOST_LISTED);
        let deeds: Result<Vec<_>, _> =
            nodes[skipped..].iter().map(|&node| voice.node(timeline, node, form)).collect();
        let earlier = if skipped > 0 {
            format!(" (after {} other things)", spell(skipped))
        } else {
            String::new()
        };
        Ok((format!("{}{earlier}", deeds?.join("; then ")), voice.named))
    }

    /// "What did you do?" and "What will you do?"
    pub(super) fn account(&mut self, time: &Time) -> Meant<Said> {
        let (stretch, tense) = (self.stretch(time)?, time.tense);
        let timeline = self.timeline(tense);
        let mut nodes: Vec<_> = timeline.episodes[stretch.episodes.clone()]
            .iter()
            .filter_map(|each| each.node)
            .collect();
        if nodes.len() > MOST_LISTED {
            let is_within = |node: &usize| {
                let episodes = &timeline.nodes[*node].episodes;
                !episodes.is_empty()
                    && stretch.episodes.start <= episodes.start
                    && episodes.end <= stretch.episodes.end
            };
            let is_done = |node: &usize| !timeline.abandoned.contains(node);
            let requests: Vec<_> =
                timeline.requests().map(|each| each.0).filter(is_within).filter(is_done).collect();
            nodes = if requests.is_empty() { nodes } else { requests };
        }
        let (deeds, things) =
            self.listed(tense, &nodes, if tense == Tense::Past { Form::Past } else { Form::Base })?;
        let start = nodes.first().and_then(|&node| timeline.ticks(node));
        let mut text = match (start, tense) {
            (None, _) => "Nothing.".into(),
            (_, Tense::Past) => format!("I {deeds}."),
            (Some([start, _]), _) => format!(
                "From {}, I will {deeds}.",
                self.scene.clock.show(start, Some(self.actor.now.time))
            ),
        };
        let bans = self.actor.errands.binding([self.actor.now.time, u64::MAX]);
        if tense == Tense::Future && time.period.is_none() && !bans.is_empty() {
            text += &format!(" You have told me {}.", join_and(bans.iter().map(|ban| &ban.text)));
        }
        Ok(Said { event: nodes.last().map(|&node| (tense, node)), things, ..Said::text(text) })
    }
}
