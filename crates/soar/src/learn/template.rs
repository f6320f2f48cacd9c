//! Templates: each match makes a rule for the constants that it matched.

use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::rule::{
    Action, Body, Condition, Expr, Flags, Kind, Preference, Rule, RuleId, Term, normalise,
};
use crate::symbols::Value;

impl Agent {
    pub(crate) fn instantiate_template(&mut self, template: RuleId, bindings: &[Value]) {
        let template = &self.rules[template];
        let mut ids = FxHashMap::default();
        let mut fill = |term: Term| match term.var().map(|var| bindings[var.index()]) {
            None | Some(Value::NONE) => term,
            Some(id) if id.is_id() => *ids.entry(id).or_insert(term),
            Some(constant) => Term::Const(constant),
        };
        let mut body = Body {
            conditions: template
                .body
                .conditions
                .iter()
                .map(|condition| condition.map(&mut fill))
                .collect(),
            actions: template.body.actions.iter().map(|action| action.map(&mut fill)).collect(),
            vars: template.body.vars.clone(),
        };
        for condition in &mut body.conditions {
            if let Condition::Present(pattern) = condition {
                pattern
                    .tests
                    .retain(|(_, test)| test.referent().is_some_and(|term| term.var().is_some()));
            }
        }
        if let [Action::Make(make)] = &mut body.actions[..]
            && matches!(make.referent, Some(Expr::Term(Term::Const(number))) if self.symbols.as_float(number).is_some())
        {
            make.preference = Preference::Numeric;
        }
        let Ok(normal) = normalise(&body, &self.rules.fanouts) else { return };
        if self.rules.duplicate(&normal.body, Kind::User).is_none() {
            let name = self.learner.numbered_name(&format!("rl*{}*", template.name), &self.rules);
            self.add_rule(Rule::new(&name, Flags::default(), normal.body));
            self.sort_matches();
        }
    }
}
