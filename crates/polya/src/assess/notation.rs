//! Inputs that make a Model: worlds, spaces and PDDL.

use polya_assess::temporal::{BUILT_IN, call, unquoted};
use polya_base::{Sources, Span};
use polya_logic::Numbering;
use polya_model::{Model, Stop};
use polya_notation::{Document, read_condition_at};
use polya_world::{ConditionId, World};

use super::formulas::Queries;
use super::tabulate::Explored;
use super::{Job, bdi, choose, find};
use crate::Format;
use crate::load::Loaded;
use crate::report::Halt;
use polya_bdi::Control;

fn bare(text: &str) -> String {
    text.replace([' ', '"'], "")
}

/// What the atoms of formulas may speak of, beside the notation's own expressions.
struct Vocabulary<'m> {
    model: &'m Model,
    /// As a first World lists them. They are needed only for an atom that names one.
    desires: Vec<(String, polya_model::Expr)>,
}

impl Vocabulary<'_> {
    fn is_declared(&self, name: &str) -> bool {
        let Model { defs, givens, variables, .. } = self.model;
        let tables =
            givens.iter().map(|it| &it.signature).chain(variables.iter().map(|it| &it.signature));
        defs.iter().map(|def| &def.name).chain(tables.map(|it| &it.name)).any(|it| it == name)
    }

    fn is_desire(&self, atom: &str) -> bool {
        let head = call(atom).map_or(atom, |call| call.0);
        self.desires.iter().any(|desire| desire.0.split('(').next() == Some(head))
    }

    /// A declared name wins over a built-in one, and over a desire's.
    fn is_expression(&self, atom: &str) -> bool {
        match call(atom) {
            Some((head, _)) if BUILT_IN.contains(&head) => self.is_declared(head),
            _ if self.is_declared(call(atom).map_or(atom, |call| call.0)) => true,
            _ => !["goal", "avoid"].contains(&atom) && !self.is_desire(atom),
        }
    }
}

impl Job<'_> {
    fn stopped(&mut self, sources: &Sources, stop: Stop) -> Halt {
        match stop {
            Stop::Limit(limit) => limit.into(),
            Stop::Fault(fault) => self.refuse(sources, [&fault.0]),
        }
    }

    /// The Model with the formulas' conditions in it, and their texts in the same order.
    fn with_conditions(
        &mut self,
        loaded: &mut Loaded,
    ) -> Result<(Model, Queries, Numbering<String>), Halt> {
        let mut model = loaded.model(self.options, self.outcome)?;
        let mut words = Vocabulary { model: &model, desires: Vec::new() };
        let (request, mut texts) = (self.request, Numbering::default());
        if request.formulas.is_empty() && !request.axioms {
            return Ok((model, self.queries(&mut loaded.sources, &|_| true)?, texts));
        }
        let world = World::new(&model, &loaded.budget)
            .map_err(|stop| self.stopped(&loaded.sources, stop))?;
        words.desires =
            world.desires().iter().map(|it| (it.name.clone(), it.achieved.clone())).collect();
        let is_pddl = loaded.is_pddl();
        let queries = self.queries(&mut loaded.sources, &|atom| words.is_expression(atom))?;
        let mut spans = Vec::new();
        for (formula, file) in queries.formulas() {
            for (mut atom, mut start) in formula.atoms() {
                if let Some(("possible", inner)) = call(atom).filter(|_| !words.is_expression(atom))
                {
                    (atom, start) = (inner, start + atom.rfind(inner).unwrap_or(0));
                }
                if words.is_expression(atom) && texts.insert(atom.to_owned()) {
                    spans.push(Span::new(file, start..start + atom.len()));
                }
            }
        }
        let desires = words.desires;
        if !spans.is_empty() {
            let conditions = spans.iter().map(|&span| read_condition_at(&loaded.sources, span));
            let conditions: Result<Vec<_>, _> = conditions.collect();
            let conditions = conditions.map_err(|errors| self.refuse(&loaded.sources, &errors))?;
            let mut name = loaded.choose(self.options, self.outcome)?.to_owned();
            if is_pddl {
                // Conditions are written in the notation, so they are checked against its form of the problem.
                let file = loaded.sources.add("<as a space>", &polya_notation::print(&model));
                loaded.document =
                    Document::read(&mut loaded.sources, file, &|_, _| Err(String::new()));
                name = loaded.document.problems().first().map_or(name, |&first| first.into());
            }
            let checked = loaded.document.with_conditions(
                &name,
                &loaded.settings,
                &conditions,
                &loaded.budget,
            )?;
            let errors = checked.diagnostics.iter().filter(|it| it.is_error());
            model = checked.model.ok_or_else(|| self.refuse(&loaded.sources, errors))?;
        }
        let atoms: Vec<String> =
            queries.formulas().flat_map(|it| it.0.atoms()).map(|atom| bare(atom.0)).collect();
        for (name, achieved) in desires {
            let is_named =
                queries.has_axioms() || atoms.iter().any(|atom| atom.contains(&bare(&name)));
            if is_named && texts.insert(bare(&name)) {
                model.world.conditions.push(achieved);
            }
        }
        Ok((model, queries, texts))
    }

    pub(super) fn of_model(&mut self, text: &str, format: Format) -> Result<(), Halt> {
        let (request, options) = (self.request, self.options);
        if format == Format::English {
            return Err(Halt::error(format!(
                "{} is not a space, PDDL or a JSON table. For English, run `polya formulate` first.",
                self.input.name()
            )));
        }
        let mut loaded = Loaded::from_text(self.input, text, format, options, self.outcome)?;
        let (mut model, queries, texts) = self.with_conditions(&mut loaded)?;
        let (sources, budget) = (&loaded.sources, &loaded.budget);
        let tasks: Vec<&str> = model.world.tasks.iter().map(|task| task.name.as_str()).collect();
        let task = choose("task", "--task", request.task.as_deref(), &tasks)?;
        model.world.tasks = model.world.tasks.get(task).cloned().into_iter().collect();
        let world = World::new(&model, budget).map_err(|stop| self.stopped(sources, stop))?;
        if world.tasks().is_empty() && request.asks_properties() {
            return Err(Halt::error(
                "The file has no task or goal to judge an agent by. Add one, or ask for --formula or --axioms.",
            ));
        }
        let agents: Vec<&str> = world.agents().iter().map(|agent| agent.name.as_str()).collect();
        let chosen = request.chosen(&agents)?;
        let controls = self.controls(&queries, chosen.is_empty());
        let bodies: Vec<&str> = world.bodies().iter().map(|body| body.name.as_str()).collect();
        let body = request.body.as_ref().map_or(Ok(0), |name| find("body", name, &bodies))?;
        let is_plain =
            !model.is_uncertain() && model.world.durations.is_empty() && agents.is_empty();

        let mut doubts = Vec::new();
        let explored = Explored::new(&world, &chosen, budget, &mut doubts);
        let (explored, next) = explored.map_err(|stop| self.stopped(sources, stop))?;
        let build = || {
            let mut system = explored.system(next)?;
            for (mut name, control) in controls {
                while system.agents.iter().any(|agent| agent.name == name) {
                    name.push('_');
                }
                let agent = bdi::unfold(&explored, &system, name, body, control, &mut doubts)?;
                system.agents.push(agent);
            }
            let is_free = request.world || system.agents.is_empty();
            let is_needed = is_plain && is_free && !request.formulas.is_empty();
            let stays = is_needed.then(|| explored.stays(&system)).transpose()?;
            let column = |at| explored.states.column(&world, ConditionId::new(at));
            Ok((system, stays, (0..texts.len()).map(column).collect::<Result<Vec<_>, Stop>>()?))
        };
        let (system, stays, columns) = build().map_err(|stop| self.stopped(sources, stop))?;
        self.report.doubts = doubts;
        let conditions = |text: &str| {
            let at = texts.get_index_of(text).or_else(|| texts.get_index_of(&bare(unquoted(text))));
            Some(columns[at?].clone())
        };
        self.check_system(&system, stays.as_deref(), &conditions, &queries, sources, budget)?;
        self.decide(&system, budget, &|name, body, controller| {
            explored.with_agent(name, body, controller)
        })
    }

    /// The BDI agents to add. If formulas need an agent and there is none, that is `polya act`'s own.
    fn controls(&self, queries: &Queries, is_alone: bool) -> Vec<(String, Control)> {
        let (request, usual) = (self.request, Control::default());
        let mut commitments: Numbering<_> = request.commitments.iter().copied().collect();
        let is_shaped = request.reconsider.is_some() || request.body.is_some();
        let needs_agent = queries.has_axioms() || queries.formulas().any(|it| it.0.has_attitudes());
        if commitments.is_empty() && (is_shaped || is_alone && needs_agent && !request.world) {
            commitments.insert(usual.commitment);
        }
        let reconsider = request.reconsider.unwrap_or(usual.reconsider);
        let control = |commitment| Control { commitment, reconsider, ..usual };
        commitments.into_iter().map(|it| (it.to_string(), control(it))).collect()
    }
}
