//! Claims about the past and the future.

use std::rc::Rc;

use polya_model::{Value, WordKind};

use super::{Meant, Occurrence, Reading, Stretch, Trouble, View, refuse};
use crate::formula::{Atom, Formula};
use crate::memory::Stage;
use crate::syntax::{Period, Pred, Relation, Tense, Time};

impl Reading<'_, '_> {
    /// The episodes that a tense and a period speak of.
    pub fn stretch(&mut self, Time { tense, period }: &Time) -> Meant<Stretch> {
        let (tense, timeline) = (*tense, self.timeline(*tense));
        let count = timeline.episodes.len();
        let of = |episodes, moment| Stretch { tense, episodes, moment, is_lasting: false };
        let lasting = |episodes| Stretch { is_lasting: true, ..of(episodes, None) };
        let stretch = match period.as_deref() {
            None | Some(Period::Ever) => return Ok(of(0..count, None)),
            Some(Period::Start) if tense == Tense::Past => of(0..count.min(1), Some(0)),
            Some(Period::Latest) => {
                let mut requests =
                    timeline.requests().map(|each| timeline.nodes[each.0].episodes.clone());
                of(requests.rfind(|episodes| !episodes.is_empty()).unwrap_or(0..0), None)
            }
            Some(Period::Then) => match (&self.discourse.then, self.discourse.event) {
                (Some(then), _) if then.tense == tense => then.clone(),
                (_, Some((own, node))) if own == tense => {
                    let episodes = timeline.nodes[node].episodes.clone();
                    of(episodes.clone(), Some(episodes.start))
                }
                _ => return refuse("I don't know when you mean by \"then\"."),
            },
            Some(Period::Start | Period::For(_)) => {
                return refuse("I can't make sense of that time here.");
            }
            Some(Period::Clock(relation, moment)) => {
                let now = self.actor.now.time;
                let [first, last] = self
                    .scene
                    .clock
                    .window(*moment, now, tense == Tense::Past)
                    .map_err(Trouble::Refusal)?;
                let is_outside = match (tense, relation) {
                    (Tense::Past, Relation::At) => last < 0 || first > now as i64,
                    (_, Relation::At) => last < now as i64,
                    _ => false,
                };
                if is_outside {
                    return refuse(match tense {
                        Tense::Past if last < 0 => "That was before we began.",
                        Tense::Past => "That time has not come yet.",
                        _ => "That time has passed.",
                    });
                }
                // By the clock a deed is under way as it starts, but step 7 is the one that ends at 7.
                let slack = i64::from(self.scene.clock.tells_time());
                let begun = |tick: i64| {
                    timeline.episodes.partition_point(|each| (each.start as i64) < tick + slack)
                };
                match relation {
                    Relation::At => of(
                        timeline.moment(first - 1)..begun(last),
                        (first == last).then(|| timeline.moment(last)),
                    ),
                    Relation::Before => of(0..timeline.moment(first), None),
                    Relation::After => of(timeline.moment(last)..count, None),
                    Relation::Until => lasting(0..timeline.moment(first - 1)),
                    Relation::Since => lasting(timeline.moment(last)..count),
                }
            }
            Some(Period::Event(relation, event, is_beginning)) => {
                let all = self.occurrences(event)?;
                let anchor = self.meant(&all)?.0;
                let nth = all.iter().position(|each| each.node == anchor.node);
                self.assumed_time = nth.map(|nth| (nth, all.len())).filter(|_| all.len() > 1);
                if anchor.tense != tense {
                    return refuse("I can't mix the past and the future in one question.");
                }
                let episodes = timeline.nodes[anchor.node].episodes.clone();
                // Picking a thing up comes before putting it down, though it is part of that.
                let decisive =
                    if *is_beginning { episodes.start } else { episodes.end.saturating_sub(1) };
                match relation {
                    Relation::At => of(episodes.clone(), Some(episodes.start)),
                    Relation::Before => of(0..decisive, Some(episodes.start)),
                    Relation::After if *is_beginning => of(episodes.start..count, None),
                    Relation::After => of(episodes.end..count, Some(episodes.end)),
                    Relation::Until => lasting(0..decisive),
                    Relation::Since if *is_beginning => lasting(episodes.start..count),
                    Relation::Since => lasting(episodes.end..count),
                }
            }
        };
        self.then = Some(stretch.clone());
        Ok(stretch)
    }

    /// Every time that a clause about a deed came true, in order.
    pub fn occurrences(&mut self, clause: &Pred) -> Meant<Vec<Occurrence>> {
        self.survey(clause)?;
        self.found.clear();
        let is_true = self.is_true(clause)?;
        Ok(if is_true { self.take_found() } else { Vec::new() })
    }

    pub fn take_found(&mut self) -> Vec<Occurrence> {
        let mut found = std::mem::take(&mut self.found);
        found.sort_by_key(|each| {
            (self.timeline(each.tense).nodes[each.node].episodes.end, each.node)
        });
        found.dedup_by_key(|each| each.node);
        found
    }

    /// The time that is being spoken of, or else the nearest; and how many there are.
    pub fn occurrence(&mut self, clause: &Pred) -> Meant<(Occurrence, usize)> {
        let all = self.occurrences(clause)?;
        self.meant(&all)
    }

    fn meant(&self, all: &[Occurrence]) -> Meant<(Occurrence, usize)> {
        let is_meant = |each: &&Occurrence| self.discourse.event == Some((each.tense, each.node));
        if let Some(meant) = all.iter().find(is_meant) {
            return Ok((meant.clone(), 1));
        }
        match all.first() {
            Some(first) if first.tense == Tense::Future => Ok((first.clone(), all.len())),
            Some(_) => Ok((all[all.len() - 1].clone(), all.len())),
            None if self.stretches.values().any(|each| each.tense == Tense::Future) => {
                refuse("I have no plan to do that.")
            }
            None => refuse("I never did that."),
        }
    }

    pub(super) fn held(
        &mut self,
        predicate: &Pred,
        subject: &Value,
        stretch: &Stretch,
    ) -> Meant<bool> {
        self.is_unsure |= self.actor.senses.has_doubts && !predicate.is_event();
        if predicate.is_event() {
            return Ok(self.formula(predicate, subject, View::During(stretch))?.is_true());
        }
        let formula = self.formula(predicate, subject, View::Goal)?;
        let ever = self.ever(&formula, stretch)?;
        // "Have you been there since noon?" may ask about any of the time, or about all of it.
        if ever && stretch.is_lasting && self.ever(&formula.not_if(true), stretch)? {
            return refuse("For only part of that time.");
        }
        Ok(ever)
    }

    /// Whether a formula holds at the stretch's moment; or, if it has none, at any.
    pub(super) fn ever(&mut self, formula: &Formula, stretch: &Stretch) -> Meant<bool> {
        if let Formula::AtLeast(1, parts) = formula {
            for part in parts {
                if self.ever(part, stretch)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let episodes = stretch.moment.map_or(stretch.episodes.clone(), |moment| moment..moment);
        Ok(self.timeline(stretch.tense).sweep(
            self.scene,
            formula,
            episodes,
            &mut self.scratch,
            |_, truth| truth,
        )?)
    }

    /// The nodes at which the agent did something, in order.
    pub fn doings(&mut self, atom: &Atom, tense: Tense) -> Meant<Rc<[usize]>> {
        let key = (atom.clone(), tense == Tense::Future);
        if let Some(known) = self.deeds.get(&key) {
            return Ok(known.clone());
        }
        let (scene, timeline) = (self.scene, self.timeline(tense));
        let mut episodes = Vec::new();
        let mut nodes = Vec::new();
        if scene.lexicon[atom.word].kind == WordKind::Group {
            for (node, stage) in timeline.requests() {
                let end = timeline.nodes[node].episodes.end;
                for (built, _) in stage.literals.iter().filter(|each| each.0.word == atom.word) {
                    let is_about = atom.arguments.iter().all(|each| built.arguments.contains(each));
                    nodes.extend(
                        (is_about && scene.holds(built, &timeline.state(end))?).then_some(node),
                    );
                }
            }
        } else if let Some(step) = scene.step(atom)? {
            episodes.extend(timeline.takings(&step));
        } else {
            let (formula, all) = (Formula::Atom(atom.clone()), 0..timeline.episodes.len());
            timeline.sweep(scene, &formula, all, &mut self.scratch, |episode, truth| {
                episodes.extend(episode.filter(|_| truth));
                false
            })?;
        }
        nodes.extend(episodes.into_iter().filter_map(|episode| timeline.node_for(atom, episode)));
        Ok(self.deeds.entry(key).or_insert(nodes.into()).clone())
    }

    pub(super) fn deed(&mut self, atom: Atom, view: View<'_>) -> Meant<Formula> {
        let View::During(stretch) = view else { return self.atom(atom, view) };
        let is_group = self.scene.lexicon[atom.word].kind == WordKind::Group;
        let fits = is_group || self.scene.case(atom.word, &atom.arguments).is_some();
        *self.fitted.entry(Some(atom.word)).or_default() |= fits;
        let nodes = if fits { self.doings(&atom, stretch.tense)? } else { Rc::default() };
        Ok(self.among(&nodes, stretch))
    }

    pub(super) fn among(&mut self, nodes: &[usize], stretch: &Stretch) -> Formula {
        let (tense, timeline, before) =
            (stretch.tense, self.timeline(stretch.tense), self.found.len());
        let ends_within = |node: &&usize| {
            let episodes = &timeline.nodes[**node].episodes;
            !episodes.is_empty() && stretch.episodes.contains(&(episodes.end - 1))
        };
        self.found.extend(nodes.iter().filter(ends_within).map(|&node| Occurrence { tense, node }));
        Formula::Fixed(self.found.len() > before)
    }

    pub(super) fn that_deed(&mut self, view: View<'_>) -> Meant<Formula> {
        match (view, self.discourse.event) {
            (View::During(stretch), Some((tense, node))) if tense == stretch.tense => {
                Ok(self.among(&[node], stretch))
            }
            _ => refuse("I don't know what you mean by \"do that\"."),
        }
    }

    /// Whether some instruction, carried out or still standing, asked for this.
    pub(super) fn was_asked(&mut self, deed: &Pred) -> Meant<Formula> {
        let (scene, actor) = (self.scene, self.actor);
        let asked = self.asked.get_or_insert_with(|| {
            let standing = actor.errands.orders.values().flat_map(|order| &order.stages);
            let stages = actor.past.requests().map(|each| each.1).chain(standing);
            let atoms = stages.flat_map(|stage: &Stage| &stage.literals).filter(|each| each.1);
            Rc::new(
                atoms
                    .flat_map(|(atom, _)| scene.links(atom).into_iter().chain([atom.clone()]))
                    .collect(),
            )
        });
        let asked = asked.clone();
        let goal = self.formula(deed, &scene.lexicon.agent, View::Goal)?;
        Ok(Formula::Fixed(goal.holds(&mut |atom| Ok::<_, Trouble>(asked.contains(atom)))?))
    }
}
