//! JSON inputs: tables, and possible-worlds models.

use polya_assess::{Json, PossibleWorlds, Refusal, read_table, temporal};
use polya_base::{Budget, Diagnostic, Sources, Span, count};
use polya_logic::Meter;

use super::formulas::Queries;
use super::{Finding, Job, choose, save};
use crate::report::Halt;

impl Job<'_> {
    pub(super) fn of_json(&mut self, text: &str) -> Result<(), Halt> {
        let (request, options) = (self.request, self.options);
        let is_set =
            !options.set.is_empty() || options.data.is_some() || self.input.second().is_some();
        let is_bdi = !request.commitments.is_empty()
            || request.reconsider.is_some()
            || request.body.is_some();
        if is_set || is_bdi || request.task.is_some() {
            return Err(Halt::error(
                "A JSON file takes no second file, --set, --data, --task, --commitment, --reconsider or --body.",
            ));
        }
        let (budget, mut sources) = (options.timed(options.budget()), Sources::default());
        let file = sources.add(self.input.name(), text);
        let queries = self.queries(&mut sources, &|_| false)?;
        let refuse = |job: &mut Job, Refusal { span, message }| {
            job.refuse(&sources, [&Diagnostic::error(Span::new(file, span), message)])
        };
        let all = Json::parse_all(text).map_err(|refusal| refuse(self, refusal))?;
        let ids: Vec<&str> = all.iter().map(|json| json.id().unwrap_or("(no id)")).collect();
        let json = &all[choose("table", "--problem", options.problem.as_deref(), &ids)?];
        if json.has("worlds") {
            let worlds = PossibleWorlds::read(json).map_err(|refusal| refuse(self, refusal))?;
            return self.of_worlds(&worlds, &queries, &sources, budget);
        }
        let mut system = read_table(json, &budget).map_err(|refusal| refuse(self, refusal))?;
        drop(all);
        let names: Vec<&str> = system.agents.iter().map(|agent| agent.name.as_str()).collect();
        system.agents =
            request.chosen(&names)?.iter().map(|&at| system.agents[at].clone()).collect();
        let conditions = |text: &str| {
            let states = 0..system.states.count as u32;
            let truth: Vec<bool> =
                states.map(|s| system.states.of(s) == temporal::unquoted(text)).collect();
            truth.contains(&true).then_some(truth)
        };
        self.check_system(&system, None, &conditions, &queries, &sources, &budget)?;
        self.decide(&system, &budget, &|name, body, controller| {
            (name.into(), save::table_as_space(&system, name, body, controller))
        })
    }

    fn of_worlds(
        &mut self,
        worlds: &PossibleWorlds,
        queries: &Queries,
        sources: &Sources,
        budget: Budget,
    ) -> Result<(), Halt> {
        let request = self.request;
        if !request.only.is_empty() || request.save.is_some() || request.picture.is_some() {
            return Err(Halt::error(
                "Possible worlds have no task, so --only, --save and --picture do not apply.",
            ));
        }
        request.chosen(&[])?;
        let meter = Meter::new(budget);
        for (key, logic, flaws) in worlds.flaws(&meter)? {
            let holds = flaws.is_empty();
            self.report.relations.insert(key.into(), holds.into());
            self.report.evidence.push(Finding {
                heading: format!(
                    "The relation {key} is {}{logic}",
                    if holds { "" } else { "not " }
                ),
                subject: key.into(),
                property: logic.into(),
                value: holds.into(),
                words: flaws,
                ..Finding::default()
            });
        }
        let size = temporal::Model::frame(worlds).successors.len() as u64;
        self.outcome.message = format!("Assessed {}.", count(size, "possible world"));
        self.check_model(Ok(worlds), None, queries, sources, &meter)
    }
}
