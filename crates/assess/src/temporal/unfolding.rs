//! A world, or an agent running in it, as a frame.

use std::cell::OnceCell;

use polya_base::{Limit, closest, join_and};
use polya_logic::{
    Attitude, Checker, Failure, Formula, Frame, Labels, Lists, Meter, Modality, Node, NodeId,
    Numbering, Relation,
};

use super::{Axiom, Model, call, quoted, unquoted};
use crate::situations::Pairs;
use crate::{Agent, Attitudes, Id, Standing, System};

/// The heads of the atoms that are not conditions on the state.
pub const BUILT_IN: [&str; 5] = ["does", "done", "sees", "remembers", "possible"];

/// By state, whether a condition holds; `None` if the text is not one.
pub type Conditions<'a> = &'a dyn Fn(&str) -> Option<Vec<bool>>;

/// An agent that has just had its percept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Moment {
    memory: Id,
    percept: Id,
    /// Its last command, if formulas may ask for that.
    done: Option<Id>,
}

/// A state, and the agent in it.
type Point = (Id, Moment);

pub struct Unfolding<'a> {
    system: &'a System<'a>,
    conditions: Conditions<'a>,
    meter: &'a Meter,
    frame: Frame,
    /// With an agent, by point. Without one, the points are the states.
    running: Option<(&'a Agent, Vec<Point>)>,
    stays: Option<&'a [Option<Id>]>,
    beliefs: OnceCell<Relation>,
}

impl<'a> Unfolding<'a> {
    /// Any move and any luck may come next. In a problem space, though, a move that does not apply
    /// is no step: `stays` then gives, by state, a move that applies and changes nothing.
    pub fn world(
        system: &'a System<'a>,
        stays: Option<&'a [Option<Id>]>,
        conditions: Conditions<'a>,
        meter: &'a Meter,
    ) -> Result<Self, Limit> {
        let (mut successors, mut set) = (Lists::default(), Vec::new());
        for (state, row) in (0..).zip(system.next.chunks(system.moves.len() * system.luck.len())) {
            meter.tick(row.len())?;
            meter.afford(2 * successors.bytes())?;
            let may_stay = stays.is_none_or(|stays| stays[state as usize].is_some());
            set.extend(row.iter().filter(|&&next| may_stay || next != state));
            if set.is_empty() {
                set.push(state);
            }
            successors.push_set(&mut set);
        }
        meter.keep(successors.bytes())?;
        let frame = Frame { successors, initial: system.starts().collect() };
        Ok(Unfolding {
            system,
            conditions,
            meter,
            frame,
            running: None,
            stays,
            beliefs: OnceCell::new(),
        })
    }

    /// `done` needs `with_done`, which makes more points.
    pub fn agent(
        system: &'a System<'a>,
        agent: &'a Agent,
        with_done: bool,
        conditions: Conditions<'a>,
        meter: &'a Meter,
    ) -> Result<Self, Limit> {
        let (body, mut points) = (system.body(agent), Pairs::new(system.states.count));
        let arrive = |points: &mut Pairs<Moment>, set: &mut Vec<Id>, state, memory, done| {
            let moments =
                system.seen(body, state).iter().map(|&percept| Moment { memory, percept, done });
            set.extend(moments.map(|moment| points.add(state, moment)));
        };
        let (mut successors, mut set) = (Lists::default(), Vec::new());
        for state in system.starts() {
            arrive(&mut points, &mut set, state, agent.controller.start, None);
        }
        set.clear();
        let initial = (0..points.all.len() as Id).collect();
        while let Some(&(state, Moment { memory, percept, .. })) = points.all.get(successors.len())
        {
            let (command, memory) = body.act(&agent.controller, memory, percept);
            for &next in system.after(body, state, command) {
                arrive(&mut points, &mut set, next, memory, with_done.then_some(command));
            }
            meter.tick(set.len())?;
            meter.afford(points.bytes() + successors.bytes())?;
            successors.push_set(&mut set);
        }
        meter.keep(points.bytes() + successors.bytes())?;
        let (frame, running) = (Frame { successors, initial }, Some((agent, points.all)));
        Ok(Unfolding {
            system,
            conditions,
            meter,
            frame,
            running,
            stays: None,
            beliefs: OnceCell::new(),
        })
    }

    fn running(&self, what: &str) -> Result<(&'a Agent, &[Point]), Failure> {
        let missing =
            || format!("`{what}` speaks of an agent, and this is checked on the world alone");
        let (agent, points) = self.running.as_ref().ok_or_else(missing)?;
        Ok((agent, points))
    }

    /// The command, and the memory that it goes on to.
    fn act(&self, agent: &Agent, moment: Moment) -> (Id, Id) {
        self.system.body(agent).act(&agent.controller, moment.memory, moment.percept)
    }

    /// By state.
    fn condition(&self, text: &str) -> Result<Vec<bool>, Failure> {
        let standing = |wanted| self.system.task.standing.iter().map(|&it| it == wanted).collect();
        match ((self.conditions)(text), text, call(text)) {
            (Some(truth), ..) => Ok(truth),
            (_, "goal", _) => Ok(standing(Standing::Won)),
            (_, "avoid", _) => Ok(standing(Standing::Lost)),
            (.., Some(("possible", inner))) if !inner.starts_with("possible") => {
                let target = self.condition(inner)?;
                let only_atom = |_: &str| Some(target.clone());
                let world = Unfolding::world(self.system, None, &only_atom, self.meter)?;
                let formula = Formula::parse("EF target", &|_| false).map_err(Failure::Mistake)?;
                Checker::new(&world.frame, &world, self.meter).truth(&formula)
            }
            _ => {
                let states = 0..self.system.states.count.min(10_000) as Id;
                Err(unknown(
                    text,
                    "state or desire",
                    states.map(|state| self.system.states.of(state)),
                ))
            }
        }
    }

    fn attitudes(&self, agent: &'a Agent) -> Result<&'a Attitudes, Failure> {
        let missing = || {
            format!(
                "`{}` is no BDI agent, so it has no desires or intentions; see --commitment",
                agent.name
            )
        };
        Ok(agent.attitudes.as_ref().ok_or_else(missing)?)
    }
}

fn unknown(name: &str, noun: &str, names: impl Iterator<Item = String>) -> Failure {
    let names: Vec<String> = names.collect();
    match closest(name, names.iter().map(String::as_str)) {
        Some(near) => format!("there is no {noun} `{name}`; is `{near}` meant?").into(),
        None if names.len() > 12 || names.is_empty() => {
            format!("there is no {noun} `{name}`").into()
        }
        None => format!("there is no {noun} `{name}`, only {}", join_and(names)).into(),
    }
}

/// Spaces do not tell names apart unless they have to.
fn find(
    name: &str,
    noun: &str,
    names: impl Iterator<Item = String> + Clone,
) -> Result<Id, Failure> {
    let (name, bare) = (unquoted(name), |text: &str| text.replace(' ', ""));
    let at = names.clone().position(|other| other == name);
    let at = at.or_else(|| names.clone().position(|other| bare(&other) == bare(name)));
    at.map(|at| at as Id).ok_or_else(|| unknown(name, noun, names))
}

impl Labels for Unfolding<'_> {
    fn atom(&self, text: &str) -> Result<Vec<bool>, Failure> {
        let is_own = |&(head, _): &(&str, &str)| {
            head != "possible" && BUILT_IN.contains(&head) && (self.conditions)(text).is_none()
        };
        let Some((head, name)) = call(text).filter(is_own) else {
            let truth = self.condition(text)?;
            let Some((_, points)) = &self.running else { return Ok(truth) };
            return Ok(points.iter().map(|point| truth[point.0 as usize]).collect());
        };
        let (agent, points) = self.running(head)?;
        let (percepts, controller) = (&self.system.percepts, &agent.controller);
        let id = match head {
            "sees" => find(name, "percept", (0..percepts.count as Id).map(|id| percepts.of(id))),
            "remembers" => {
                find(name, "memory", (0..controller.memories() as Id).map(|id| controller.name(id)))
            }
            _ => find(name, "command", self.system.body(agent).effects.iter().map(|e| e.0.clone())),
        }?;
        let holds = |&(_, moment): &Point| match head {
            "sees" => moment.percept == id,
            "remembers" => moment.memory == id,
            "does" => self.act(agent, moment).0 == id,
            _ => moment.done == Some(id),
        };
        Ok(points.iter().map(holds).collect())
    }

    fn attitude(
        &self,
        attitude: Attitude,
        formula: &Formula,
        mut operand: NodeId,
    ) -> Result<Modality<'_>, Failure> {
        let (agent, points) = self.running(&format!("{attitude:?}"))?;
        if attitude == Attitude::Bel {
            return Ok(Modality::Relation(self.beliefs.get_or_init(|| look_alikes(points))));
        }
        let (mental, body) = (self.attitudes(agent)?, self.system.body(agent));
        // To desire something is to desire that it come about.
        if let Node::All(path) | Node::Exists(path) = *formula.node(operand)
            && let Node::Finally(inner) = *formula.node(path)
        {
            operand = inner;
        }
        let Node::Atom(text) = formula.node(operand) else {
            return Err(
                format!("on a running agent, `{attitude:?}` takes the name of a desire").into()
            );
        };
        let memories = points.iter().map(|point| self.act(agent, point.1).1);
        Ok(Modality::Holds(match (attitude, call(text)) {
            (Attitude::Int, Some(("does", name))) => {
                let command = find(name, "command", body.effects.iter().map(|e| e.0.clone()))?;
                let step = Some(body.effects[command as usize].1);
                memories.map(|memory| mental.means[memory as usize] == step).collect()
            }
            _ => {
                let desire = find(text, "desire", mental.names.iter().cloned())?;
                let held =
                    if attitude == Attitude::Des { &mental.desires } else { &mental.intentions };
                memories.map(|memory| held.get(memory).contains(&desire)).collect()
            }
        }))
    }
}

/// An agent believes what is so at every point with its memory and its percept.
fn look_alikes(points: &[Point]) -> Relation {
    let mut classes = Numbering::default();
    let class = |(_, moment): &Point| classes.insert_full((moment.memory, moment.percept)).0 as Id;
    let list_of: Vec<Id> = points.iter().map(class).collect();
    let class = |point: Id| std::slice::from_ref(&list_of[point as usize]);
    Relation { lists: Lists::inverse(points.len(), classes.len(), class), list_of }
}

impl Model for Unfolding<'_> {
    fn frame(&self) -> &Frame {
        &self.frame
    }

    fn name(&self, point: Id) -> String {
        self.system.states.of(self.running.as_ref().map_or(point, |(_, all)| all[point as usize].0))
    }

    fn describe(&self, point: Id, next: Option<Id>) -> String {
        let (system, place) = (self.system, format!("in `{}`", self.name(point)));
        let Some((agent, points)) = &self.running else {
            let step = match (next, self.stays) {
                (None, _) => return place,
                (Some(next), Some(stays)) if next == point => stays[point as usize],
                _ => (0..system.moves.len() as Id).find(|&step| {
                    system.after_move(point, step).iter().any(|&to| Some(to) == next)
                }),
            };
            let Some(step) = step else { return place + ", where nothing can be done" };
            let luck = system.after_move(point, step).iter().position(|&to| Some(to) == next);
            let luck = system.luck_words(system.after_move(point, step), luck.unwrap_or(0) as Id);
            return format!("{place}, then {}{luck}", system.moves[step as usize]);
        };
        let ((state, moment), body) = (points[point as usize], system.body(agent));
        let (command, memory) = self.act(agent, moment);
        let mut parts = system.sight_words(state, moment.percept);
        if let Some(mental) = &agent.attitudes {
            for (verb, held) in [("desires", &mental.desires), ("intends", &mental.intentions)] {
                let names: Vec<&str> =
                    held.get(memory).iter().map(|&d| &*mental.names[d as usize]).collect();
                parts.push(format!(
                    "{verb} {}",
                    if names.is_empty() { "nothing".into() } else { names.join(" + ") }
                ));
            }
        }
        parts.push(format!("commands {}", body.effects[command as usize].0));
        let outcomes = system.after(body, state, command);
        let luck =
            next.and_then(|next| outcomes.iter().position(|&to| to == points[next as usize].0));
        let luck = luck.map(|luck| system.luck_words(outcomes, luck as Id)).unwrap_or_default();
        let done = moment.done.filter(|_| next.is_none());
        let done = done.map(|done| format!(", after {},", body.effects[done as usize].0));
        format!("{place}{} it {}{luck}", done.unwrap_or_default(), join_and(parts))
    }

    fn instances(&self, axiom: Axiom) -> Vec<String> {
        let Some((agent, _)) = &self.running else { return Vec::new() };
        let commands = self.system.body(agent).effects.iter().filter(|effect| effect.0 != "null");
        let actions = |head: &str| {
            commands
                .map(|effect| axiom.instance(&format!("{head}({})", quoted(&effect.0)), ""))
                .collect()
        };
        match (axiom, &agent.attitudes) {
            (Axiom::NoUnconsciousActions, _) => actions("done"),
            (_, None) => Vec::new(),
            (Axiom::VolitionalCommitment, _) => actions("does"),
            (_, Some(mental)) => {
                let names = mental.names.iter().map(|name| quoted(name));
                names.map(|name| axiom.instance(&name, &format!("possible({name})"))).collect()
            }
        }
    }
}
