//! How a long-term memory's answer enters working memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::memory::{Evidence, Pref, PrefId, WmeId};
use crate::rete::Element;
use crate::rule::{Action, Body, Condition, Expr, Make, Pattern, Preference, Term, VALUE};
use crate::symbols::{Id, Value, known};

/// The answer to a command, as elements.
pub struct Reply {
    /// The state's `^result`.
    pub result: Id,
    pub level: u16,
    /// What it rests on: the link's own elements, the command and the cue.
    pub grounds: Vec<WmeId>,
    pub facts: Vec<[Value; 3]>,
}

impl Reply {
    pub fn say(&mut self, attr: Value, value: impl Into<Value>) {
        self.facts.push([self.result.into(), attr, value.into()]);
    }
}

impl Agent {
    /// The command and the result of a link, from its three elements, unless `wm remove` has taken one.
    pub(crate) fn link_ends(&self, [link, command, result]: [WmeId; 3]) -> Option<[Id; 2]> {
        let end = |wme: WmeId, wanted: Value| {
            let Element { fields: [id, attr, value], timetag, .. } = self.memory.wmes[wme].element;
            let is_intact = [id, attr] == [self.memory.wmes[link].element.fields[VALUE], wanted];
            value.id().filter(|_| is_intact && self.memory.is_present(wme, timetag))
        };
        Some([end(command, known::COMMAND)?, end(result, known::RESULT)?])
    }

    /// Puts a reply in memory, explained as if a rule had matched the cue and made it. Returns the
    /// preferences on `^result`: the rest goes with them, unless a rule has linked to it.
    pub(crate) fn install(&mut self, reply: Reply) -> Vec<PrefId> {
        let goal = &mut self.stack[reply.level];
        let inst = self.memory.new_inst(goal.id, reply.level);
        self.memory.insts[inst].holds = false;
        let mut prefs = Vec::with_capacity(reply.facts.len());
        for (action, &fields) in reply.facts.iter().enumerate() {
            let pref = Pref { fields, inst, action: action as u32, ..Pref::default() };
            let pref = self.memory.new_pref(pref);
            self.memory.assert(pref);
            goal.prefs.extend((reply.level > 1).then_some(pref));
            prefs.push(pref);
        }
        if self.activation.on {
            self.note_grounds(&prefs, &reply.grounds);
        }
        prefs.retain(|&pref| self.memory.prefs[pref].id() == reply.result);
        if reply.level == 1 {
            return prefs;
        }
        let evidence: Vec<Evidence> =
            reply.grounds.iter().map(|&wme| self.memory.evidence(wme)).collect();
        let (mut body, mut bindings, mut vars) =
            (Body::default(), Vec::new(), FxHashMap::default());
        let mut term = |value: Value| match value.is_id() {
            false => Term::Const(value),
            true => Term::Var(*vars.entry(value).or_insert_with(|| {
                bindings.push(value);
                body.new_var(self.symbols.initial(value))
            })),
        };
        let conditions = evidence.iter().map(|Evidence { element, .. }| {
            Condition::Present(Pattern::new(element.fields.map(&mut term), element.acceptable))
        });
        let conditions = conditions.collect();
        let actions =
            reply.facts.iter().map(|fields| fields.map(&mut term)).map(|[id, attr, value]| {
                Action::Make(Make {
                    id,
                    attr: Expr::Term(attr),
                    value: Expr::Term(value),
                    preference: Preference::Acceptable,
                    referent: None,
                })
            });
        let actions = actions.collect();
        let inst = &mut self.memory.insts[inst];
        inst.caveats.quiescence = !self.settings.chunking.allow_opaque;
        (inst.body, inst.owns_body) = (Some(Arc::new(Body { conditions, actions, ..body })), true);
        (inst.evidence, inst.bindings) = (evidence, bindings);
        prefs
    }
}
