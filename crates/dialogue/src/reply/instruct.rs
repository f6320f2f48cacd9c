//! From instructions to orders and bans. Where the words leave a choice of things, the agent takes
//! those of the cheapest plan, and commits itself to them.

use polya_base::limits;
use polya_bdi::Prospect;
use polya_model::Value;

use super::{Effect, Errand, Said};
use crate::agent::{Ban, Due, Order, Sought};
use crate::clock::Moment;
use crate::english::turned_round;
use crate::formula::Formula;
use crate::meaning::{Meant, Reading, Trouble, View, refuse};
use crate::memory::Stage;
use crate::syntax::{Command, Instruction, Np, Period, Predicate, Relation};

/// A stage, or else the reply that says why there can be none.
type Chosen = Result<Stage, String>;

/// The phrase for what a command acts on, if it leaves that open.
fn open_object(predicate: &Predicate) -> Option<&Np> {
    match predicate {
        Predicate::Topic(np, _) | Predicate::Builds(np) => Some(np),
        Predicate::Clause(_, inner) => open_object(inner),
        Predicate::Does { arguments, .. } => arguments.first(),
        _ => None,
    }
    .filter(|np| np.is_open())
}

/// The steps of which one is to be taken next.
fn next_steps(formula: &Formula) -> Formula {
    match formula {
        Formula::AtLeast(needed, parts) if *needed == parts.len() => next_steps(&parts[0]),
        Formula::AtLeast(_, parts) => Formula::any(parts.iter().map(next_steps)),
        other => other.clone(),
    }
}

impl<'a> Reading<'a, '_> {
    fn window(&self, moment: Moment) -> Meant<[u64; 2]> {
        let now = self.actor.now.time;
        match self.scene.clock.window(moment, now, false).map_err(Trouble::Refusal)? {
            [_, last] if last < now as i64 => refuse("That time has passed."),
            [_, last] if last as u64 - now > limits::DURATION => {
                refuse("That is too far ahead for me.")
            }
            [first, last] => Ok([(first.max(0) as u64).max(now), last as u64]),
        }
    }

    /// The ticks that a period covers.
    fn span(&self, period: Option<&Period>) -> Meant<[u64; 2]> {
        let now = self.actor.now.time;
        match period {
            None | Some(Period::Ever) => Ok([now, u64::MAX]),
            Some(Period::For(length)) => Ok([now, self.window(Moment::Ahead(*length))?[1]]),
            Some(Period::Clock(relation, moment)) => {
                self.window(*moment).map(|[first, last]| match relation {
                    Relation::At => [first, last],
                    Relation::Before | Relation::Until => [now, first],
                    Relation::After | Relation::Since => [last, u64::MAX],
                })
            }
            _ => refuse(
                "I can be given a time only by the clock. For one thing after another, use \"then\".",
            ),
        }
    }

    pub(super) fn instruct(
        &mut self,
        Instruction { commands, period }: &Instruction,
    ) -> Meant<Said> {
        let [from, by] = self.span(period.as_deref())?;
        let due = match period.as_deref() {
            None => Due::NOW,
            Some(Period::For(_) | Period::Ever) => return refuse("Please say when I am to do it."),
            Some(_) if from == by => Due { from: 0, by, is_sharp: true },
            Some(_) => Due {
                from: if from == self.actor.now.time { 0 } else { from },
                by,
                is_sharp: false,
            },
        };
        let mut said = self.errand(commands, due)?;
        // A ban that ends before the deadline can be waited out.
        let mut ends: Vec<_> = self.actor.errands.bans.iter().map(|ban| ban.window[1]).collect();
        ends.retain(|end| !due.is_sharp && by < u64::MAX && (from..by).contains(end));
        ends.sort_unstable();
        for end in ends {
            if said.is_failure {
                let mut later = Reading::new(self.actor, self.future, self.discourse);
                (later.pins, later.skip) = (self.pins.clone(), self.skip);
                let retried = later.errand(commands, Due { from: end + 1, ..due })?;
                if matches!(&retried.effect, Effect::Do(errand) if errand.lateness(self.actor).is_none())
                {
                    said = retried;
                }
            }
        }
        Ok(said)
    }

    fn errand(&mut self, commands: &[Command], due: Due) -> Meant<Said> {
        let (actor, now) = (self.actor, &self.actor.now);
        let bans = actor.errands.binding([due.earliest().max(now.time); 2]);
        let (mut at, mut stages) = (now.prospect(), Vec::<(Stage, Prospect)>::new());
        let (mut is_choice, mut goal, mut things) = (false, Formula::Fixed(true), Vec::new());
        for command in commands {
            goal = self.goal(command, &at)?;
            if goal == Formula::Fixed(false) {
                return self.hopeless().map(Said::failure);
            }
            is_choice |= !goal.is_conjunction();
            let (mut left, first) = (goal.clone(), stages.len());
            while !left.is_true() {
                let before = at.clone();
                let stage = match self.choose(&mut left, &mut at, &bans)? {
                    Some(Ok(stage)) => stage,
                    Some(Err(reason)) => return Ok(Said::failure(reason)),
                    None => continue,
                };
                let is_awkward =
                    stage.literals.iter().any(|(atom, truth)| atom.test.is_some() || !truth);
                stages.push((
                    Stage { text: is_awkward.then(|| command.text.clone()), ..stage },
                    before,
                ));
            }
            let chosen = stages[first..]
                .iter()
                .flat_map(|each| &each.0.literals)
                .flat_map(|each| &each.0.arguments);
            let chosen: Vec<Value> =
                chosen.filter(|thing| **thing != self.scene.lexicon.agent).cloned().collect();
            if let Predicate::Topic(np, _) = &*command.what {
                let fitting = self.things(np, &Value::None)?;
                self.assumed.extend(
                    chosen
                        .iter()
                        .find(|each| fitting.contains(each))
                        .map(|it| ("it".into(), vec![it.clone()])),
                );
            }
            self.earlier = [&chosen[..], &self.mentioned].concat();
            things = chosen;
            if !command.is_later && first > 0 && stages.len() == first + 1 {
                self.join_last(&mut stages, &mut at, &bans)?;
            }
        }
        let stages: Vec<_> = stages.into_iter().map(|each| each.0).collect();
        if stages.is_empty() || at.ticks == now.time && due.earliest() <= now.time {
            self.is_unsure |=
                goal.atoms().iter().any(|atom| actor.senses.doubts(&self.scene.slots(atom)));
            let is_step = goal.atoms().iter().any(|atom| self.scene.is_step(atom.word));
            return Ok(Said {
                things,
                ..Said::text(if is_step {
                    "That would change nothing."
                } else {
                    "That is already so."
                })
            });
        }
        let errand = Errand {
            order: Order { stages, due },
            is_choice,
            ticks: at.ticks - now.time,
            goal,
            end: at.state,
        };
        Ok(Said { things, ..Said::effect(Effect::Do(errand)) })
    }

    fn goal(&mut self, command: &Command, at: &Prospect) -> Meant<Formula> {
        self.survey(&command.what)?;
        let scene = self.scene;
        let goal = self.formula(&command.what, &scene.lexicon.agent, View::Goal)?;
        if goal.first_way().iter().any(|(atom, truth)| !truth && scene.is_step(atom.word)) {
            return refuse("To have me not do something, begin with \"don't\".");
        }
        // "Put a block in the box" asks for one that is not there yet, if there is one.
        let Formula::AtLeast(needed, parts) = &goal else { return Ok(goal) };
        let mut unmet = Vec::new();
        for part in
            parts.iter().filter(|_| *needed < parts.len() && open_object(&command.what).is_some())
        {
            unmet.extend((!scene.satisfies(part, &at.state)?).then(|| part.clone()));
        }
        Ok(if unmet.len() >= *needed { Formula::at_least(*needed, unmet) } else { goal })
    }

    /// Takes the next stage out of what is left, and moves `at` past it. `None` if it is a step that
    /// would change nothing.
    fn choose(
        &mut self,
        left: &mut Formula,
        at: &mut Prospect,
        bans: &[&'a Ban],
    ) -> Meant<Option<Chosen>> {
        let (scene, errands) = (self.scene, &self.actor.errands);
        let is_step = left.atoms().iter().any(|atom| scene.is_step(atom.word));
        let whole = if is_step { next_steps(left) } else { left.clone() };
        let mut goal = whole.clone();
        if let Formula::Atom(atom) = &whole
            && let Some(step) = scene.step(atom)?
            && scene.force(&at.state, &step).as_ref() == Some(&at.state)
            && !errands.planner.advance(
                scene,
                &mut at.clone(),
                &polya_bdi::Act::plain(step),
                &[],
            )?
        {
            *left = left.given(atom);
            return Ok(None);
        }
        if is_step {
            let mut allowed = Vec::new();
            for atom in whole.atoms() {
                let is_banned = scene
                    .step(atom)?
                    .is_some_and(|step| bans.iter().any(|ban| ban.steps.contains(&step)));
                allowed.extend((!is_banned).then(|| Formula::Atom(atom.clone())));
            }
            goal = Formula::any(allowed);
        }
        let mut literals = goal.first_way();
        if !goal.is_conjunction() || literals.is_empty() {
            let (mut end, sought) =
                (at.clone(), errands.planner.seek(scene, at, &goal, bans, &[])?);
            let Sought::Plan(acts) = sought else {
                return Ok(Some(Err(self.obstacle(&whole, at, sought, bans)?)));
            };
            for act in &acts {
                errands.planner.advance(scene, &mut end, act, &[])?;
            }
            literals = goal.way(true, &mut |part, wanted| {
                let value = scene.interpreter().evaluate(&scene.goal(part)?, &end.state, &[]);
                value.map(|value| value == Value::Bool(wanted))
            })?;
        }
        let (stage, start) = (Stage { literals, text: None }, at.clone());
        match errands.stage_plan(at, &stage, bans, &[])? {
            Sought::Plan(_) => {}
            sought => {
                return Ok(Some(Err(self.obstacle(
                    &Formula::of(&stage.literals),
                    &start,
                    sought,
                    bans,
                )?)));
            }
        }
        *left = if is_step { left.given(&stage.literals[0].0) } else { Formula::Fixed(true) };
        Ok(Some(Ok(stage)))
    }

    /// "Put A on B and put B on C" asks for both at once, if that can be.
    fn join_last(
        &self,
        stages: &mut Vec<(Stage, Prospect)>,
        at: &mut Prospect,
        bans: &[&Ban],
    ) -> Meant<()> {
        let errands = &self.actor.errands;
        let [.., (first, start), (second, _)] = &stages[..] else { return Ok(()) };
        if errands.step_of(first)?.is_some() || errands.step_of(second)?.is_some() {
            return Ok(());
        }
        let text =
            first.text.as_ref().zip(second.text.as_ref()).map(|(a, b)| format!("{a} and {b}"));
        let both = Stage { literals: [&first.literals[..], &second.literals].concat(), text };
        let (start, mut end) = (start.clone(), start.clone());
        if let Sought::Plan(_) = errands.stage_plan(&mut end, &both, bans, &[])? {
            stages.truncate(stages.len() - 2);
            stages.push((both, start));
            *at = end;
        }
        Ok(())
    }

    fn ban(&self, instruction: &Instruction, text: String) -> Meant<Ban> {
        let window = self.span(instruction.period.as_deref())?;
        let (clock, now) = (&self.scene.clock, self.actor.now.time);
        let time = match window {
            [first, last] if first == last => format!(" at {}", clock.show(first, Some(now))),
            [first, u64::MAX] if first == now => String::new(),
            [first, u64::MAX] => format!(" after {}", clock.show(first, None)),
            [first, last] if first == now => format!(" until {}", clock.show(last, None)),
            [first, last] => {
                format!(" from {} to {}", clock.show(first, None), clock.show(last, Some(first)))
            }
        };
        Ok(Ban { steps: Vec::new(), kept: Vec::new(), window, text: text + &time, number: 0 })
    }

    pub(super) fn forbid(&mut self, instruction: &Instruction) -> Meant<Said> {
        let (mut steps, mut kept, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for command in &instruction.commands {
            self.survey(&command.what)?;
            self.has_counted = false;
            let goal =
                self.formula(&command.what, &self.scene.lexicon.agent.clone(), View::Goal)?;
            if let Formula::Fixed(_) = goal {
                return Ok(Said::text("I couldn't in any case."));
            }
            // A count, or something to be made false, is banned as a whole; otherwise each part is.
            let is_counted = self.has_counted;
            let is_whole = is_counted || goal.first_way().iter().any(|literal| !literal.1);
            for atom in goal.atoms() {
                match self.scene.step(atom)? {
                    Some(_) if is_counted => {
                        return refuse(
                            "I can't keep count of my steps. Say which I am not to take.",
                        );
                    }
                    Some(step) => steps.push(step),
                    None if is_whole => {}
                    None => kept.push(Formula::Atom(atom.clone()).not_if(true)),
                }
            }
            kept.extend(is_whole.then(|| goal.clone().not_if(true)));
            texts.push(match &goal {
                Formula::Atom(atom) => self.voice().deed(&(atom.clone(), true))?,
                _ => turned_round(&command.text),
            });
        }
        let ban =
            Ban { steps, kept, ..self.ban(instruction, format!("not to {}", texts.join(" or ")))? };
        Ok(Said::effect(Effect::Forbid(ban, None)))
    }

    pub(super) fn keep(&mut self, instruction: &Instruction) -> Meant<Said> {
        let ban =
            self.ban(instruction, format!("to {}", turned_round(&instruction.commands[0].text)))?;
        let is_later = ban.window[0] > self.actor.now.time;
        let due =
            if is_later { Due { from: 0, by: ban.window[0], is_sharp: true } } else { Due::NOW };
        let said = self.errand(&instruction.commands, due)?;
        let kept = vec![self.formula(
            &instruction.commands[0].what,
            &self.scene.lexicon.agent.clone(),
            View::Goal,
        )?];
        Ok(match said.effect {
            _ if said.is_failure => said,
            Effect::Do(errand) => {
                Said { effect: Effect::Forbid(Ban { kept, ..ban }, Some(errand)), ..said }
            }
            _ => Said::effect(Effect::Forbid(Ban { kept, ..ban }, None)),
        })
    }

    pub(super) fn wait(&mut self, period: Option<&Period>) -> Meant<Said> {
        let until = match period {
            None => self.actor.now.time + 1,
            Some(Period::For(_) | Period::Clock(Relation::Before | Relation::Until, _)) => {
                self.span(period)?[1]
            }
            _ => return refuse("Please say how long I am to wait, or until when."),
        };
        Ok(Said::effect(Effect::Wait(until)))
    }
}
