//! What hill climbing and means-ends analysis need to know of a space.

use indexmap::IndexSet;
use polya_base::Number;
use polya_task::{Action, Check, Node, Op};

use crate::Refusal;
use crate::condition::Literal;
use crate::facts::Format;
use crate::space::{Move, Space, requirements};
use crate::syntax::{Condition, Conditions, clause, symbol};
use crate::writer::Writer;

impl Space<'_> {
    fn conjuncts(&self, writer: &Writer<'_>, checks: &[Check]) -> Vec<Literal> {
        let parts = requirements(checks).flat_map(|node| self.task.graph.conjuncts(node));
        parts.flat_map(|node| writer.split((node, true), Op::And)).collect()
    }

    /// The space's estimate; failing that, how many parts of the goal are unmet.
    pub fn distance(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section("The distance to the goal");
        let mut rule = writer.head();
        let term = match self.query.estimate.and_then(|node| Some((node, writer.step(node).ok()?)))
        {
            Some((node, step)) => writer.term(&mut rule, node, &Format::Scaled(step))?,
            None => {
                let mut terms = vec!["0".to_owned()];
                for (node, truth) in self.conjuncts(writer, &self.query.goal) {
                    let holds = writer.term(&mut rule, node, &Format::Scaled(Number::ONE))?;
                    terms.push(if truth { format!("(- 1 {holds})") } else { holds });
                }
                clause("+", &terms)
            }
        };
        writer.rule("distance", &rule, &[format!("(<s> ^distance {term})")])
    }

    /// The table of connections between conditions and the steps that bear on them.
    pub fn differences(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section("Differences, and the means to reduce them");
        let mut conditions = IndexSet::new();
        let mut list = |attribute: &str, checks: &[Check]| {
            let literals = self.conjuncts(writer, checks).into_iter();
            let numbers = literals.map(|literal| conditions.insert_full(literal).0 + 1);
            numbers.map(|number| format!("^{attribute} condition-{number}")).collect::<Vec<_>>()
        };
        let wants = list("wants", &self.query.goal);
        let needs: Vec<_> =
            self.moves.iter().map(|each| list("requires", &each.action.checks)).collect();
        let always = Conditions::of([Condition::State(format!("^space {}", writer.space))]);
        if !wants.is_empty() {
            writer.rule("wants", &always, &[clause("<s>", &wants)])?;
        }
        let mut reduces = vec![Vec::new(); self.moves.len()];
        for (at, &(node, truth)) in conditions.iter().enumerate() {
            let name = format!("condition-{}", at + 1);
            writer.flag(&name, &writer.head(), (node, !truth), &format!("^unmet {name}"))?;
            let cone = self.task.graph.cone([node]);
            let read: Vec<_> = cone.iter().map(|&node| &self.task.graph[node]).collect();
            for (each, list) in self.moves.iter().zip(&mut reduces) {
                if self.may_achieve(each.action, (node, truth), &read) {
                    list.push(format!("^reduces {name}"));
                }
            }
        }
        for ((Move { text, .. }, needs), reduces) in self.moves.iter().zip(needs).zip(reduces) {
            let parts = [vec![format!("^step {}", symbol(text))], reduces, needs].concat();
            let actions = ["(<s> ^means <m>)".into(), clause("<m>", &parts)];
            writer.rule(&format!("means*{text}"), &always, &actions)?;
        }
        Ok(())
    }

    /// Whether the action changes something that the literal reads, and not plainly for the worse.
    fn may_achieve(&self, action: &Action, (node, truth): Literal, read: &[&Node]) -> bool {
        let graph = &self.task.graph;
        let mut effects =
            action.effects.iter().filter(|effect| read.contains(&&Node::Cell(effect.0)));
        effects.any(|&(_, value)| match (graph.needs(node), graph.value(value)) {
            (Some((_, values)), Some(value)) => values.contains(&value) == truth,
            _ => true,
        })
    }
}
