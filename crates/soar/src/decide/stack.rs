//! The stack of states, and the structure that the architecture gives each.

use std::sync::{Arc, LazyLock};

use super::{Candidate, Credit, Impasse, Reinforcement};
use crate::arena::Handle;
use crate::memory::{Evidence, InstId, Memory, Pref, PrefId, WmeId};
use crate::rete::Match;
use crate::rule::{Action, Body, Condition, Expr, Make, Pattern, Preference, Term, VALUE};
use crate::semantic::Port;
use crate::symbols::{Id, Symbols, Value, known};

/// What waits to fire or retract at one state.
#[derive(Default)]
pub struct Agenda {
    /// Matches with i-support, and with o-support. Some may no longer hold.
    pub matches: [Vec<Match>; 2],
    pub retractions: Vec<InstId>,
}

impl Agenda {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.matches[0].len() | self.matches[1].len() | self.retractions.len() == 0
    }
}

#[derive(Default)]
pub struct Goal {
    pub id: Id,
    /// Why it exists; none for the top state.
    pub impasse: Option<Impasse>,
    /// The selected operator's element.
    pub operator: WmeId,
    pub agenda: Agenda,
    /// The support of the wave that was due here when a higher state took over.
    pub interrupted: Option<bool>,
    /// The preferences made by rules that matched here. They go when the state goes.
    pub prefs: Vec<PrefId>,
    /// The preferences that decided the last selection, and the winner's proposal.
    pub reasons: Vec<PrefId>,
    pub winner: PrefId,
    pub has_dependencies: bool,
    /// An operator has been prohibited here at some time.
    pub prohibits: bool,
    /// Set by `force-learn` and `dont-learn`.
    pub force_learn: bool,
    pub dont_learn: bool,
    /// A lower state has returned a result.
    pub has_results_below: bool,
    /// What `deep-copy` has made here.
    pub copies: rustc_hash::FxHashSet<Id>,
    pub credit: Credit,
    pub port: Port,
    marker: WmeId,
    superstate: WmeId,
    /// The `^item` and `^non-numeric` elements, and their counts.
    items: [Vec<WmeId>; 2],
    counts: Vec<WmeId>,
}

/// Level 1 is the top state.
#[derive(Default)]
pub struct Stack {
    pub goals: Vec<Goal>,
    /// Retractions whose state is gone.
    pub orphans: Vec<InstId>,
    /// What states that have gone still owe.
    pub ended: Vec<Credit>,
    /// How many episodes there are, as `^present-id` has it.
    pub episodes: u64,
    /// Kept for their buffers.
    spare: Vec<(Agenda, Vec<PrefId>)>,
}

impl std::ops::Index<u16> for Stack {
    type Output = Goal;

    #[inline]
    fn index(&self, level: u16) -> &Goal {
        &self.goals[usize::from(level) - 1]
    }
}

impl std::ops::IndexMut<u16> for Stack {
    #[inline]
    fn index_mut(&mut self, level: u16) -> &mut Goal {
        &mut self.goals[usize::from(level) - 1]
    }
}

/// How the chunker explains an item: `(<ss> ^operator <o> +) (<s> ^superstate <ss>) --> (<s> ^item <o>)`.
static ITEM_RULE: LazyLock<Arc<Body>> = LazyLock::new(|| {
    let mut body = Body::default();
    let [above, operator, state] = [b's', b'o', b's'].map(|letter| Term::Var(body.new_var(letter)));
    body.conditions = vec![
        Condition::Present(Pattern::new([above, Term::Const(known::OPERATOR), operator], true)),
        Condition::Present(Pattern::new([state, Term::Const(known::SUPERSTATE), above], false)),
    ];
    let (attr, value) = (Expr::Term(Term::Const(known::ITEM)), Expr::Term(operator));
    let preference = Preference::Acceptable;
    body.actions = vec![Action::Make(Make { id: state, attr, value, preference, referent: None })];
    Arc::new(body)
});

impl Stack {
    #[inline]
    pub fn depth(&self) -> u16 {
        self.goals.len() as u16
    }

    /// The impasse that the state at `level` has run into.
    pub fn impasse_below(&self, level: u16) -> Option<Impasse> {
        self.goals.get(usize::from(level))?.impasse
    }

    #[inline(never)]
    pub fn push(&mut self, impasse: Option<Impasse>, memory: &mut Memory, symbols: &mut Symbols) {
        let level = self.depth() + 1;
        let id = memory.new_id(b'S', level, symbols);
        let marker = memory.add_state(id);
        let above = self.goals.last().map_or(known::NIL, |goal| goal.id.into());
        let present = symbols.int(self.episodes as i64 + 1);
        let [reward, epmem, epmem_command, epmem_result, smem, smem_command, smem_result] =
            b"RECRLCR".map(|letter| memory.new_id(letter, level, symbols));
        let mut add = |id, attr, value| memory.add(id, attr, value, PrefId::default());
        add(id, known::TYPE, known::STATE);
        let superstate = add(id, known::SUPERSTATE, above);
        add(id, known::REWARD_LINK, reward.into());
        add(id, known::EPMEM, epmem.into());
        add(epmem, known::COMMAND, epmem_command.into());
        add(epmem, known::RESULT, epmem_result.into());
        add(epmem, known::PRESENT_ID, present);
        let mut port = Port::default();
        port.frame = [
            add(id, known::SMEM, smem.into()),
            add(smem, known::COMMAND, smem_command.into()),
            add(smem, known::RESULT, smem_result.into()),
        ];
        if let Some(impasse) = impasse {
            let [attribute, kind, choices] = impasse.symbols();
            add(id, known::ATTRIBUTE, attribute);
            add(id, known::IMPASSE, kind);
            add(id, known::CHOICES, choices);
            add(id, known::QUIESCENCE, known::T);
        }
        let (agenda, prefs) = self.spare.pop().unwrap_or_default();
        self.goals.push(Goal {
            id,
            impasse,
            agenda,
            prefs,
            credit: Credit::new(reward),
            port,
            marker,
            superstate,
            ..Goal::default()
        });
    }

    pub fn gather_rewards(&mut self, memory: &Memory, symbols: &Symbols, settings: &Reinforcement) {
        let bottom = self.goals.len() - 1;
        for (index, goal) in self.goals.iter_mut().enumerate() {
            goal.credit.gather(index < bottom, memory, symbols, settings);
        }
    }

    /// Removes the states below `level`.
    #[inline(always)]
    pub fn truncate(&mut self, level: u16, memory: &mut Memory) {
        if self.depth() > level {
            self.pop_to(level, memory);
        }
    }

    #[inline(never)]
    fn pop_to(&mut self, level: u16, memory: &mut Memory) {
        while self.depth() > level
            && let Some(mut goal) = self.goals.pop()
        {
            goal.prefs.drain(..).for_each(|pref| memory.withdraw(pref));
            memory.remove(goal.marker);
            memory.levels.drop_state(goal.id);
            self.orphans.append(&mut goal.agenda.retractions);
            goal.agenda.matches.iter_mut().for_each(Vec::clear);
            if goal.credit.is_owed() {
                self.ended.insert(0, goal.credit);
            }
            self.spare.push((goal.agenda, goal.prefs));
        }
    }

    /// Takes back the decision at `level`: its operator, and any impasse.
    pub fn undecide(&mut self, level: u16, memory: &mut Memory) {
        if let Some(operator) = std::mem::take(&mut self[level].operator).some() {
            memory.remove(operator);
        }
        self.truncate(level, memory);
    }
}

impl Goal {
    /// Makes the state list the operators that its impasse is about.
    #[inline(never)]
    pub fn set_items(
        &mut self,
        candidates: &[Candidate],
        memory: &mut Memory,
        symbols: &mut Symbols,
    ) {
        self.counts.drain(..).for_each(|count| memory.remove(count));
        let reasons: Vec<PrefId> =
            candidates.iter().map(|&c| self.explain_item(c, memory)).collect();
        let lists =
            [(known::ITEM, known::ITEM_COUNT), (known::NON_NUMERIC, known::NON_NUMERIC_COUNT)];
        for (items, (attr, count_attr)) in self.items.iter_mut().zip(lists) {
            let value = |wme: WmeId, memory: &Memory| memory.wmes[wme].element.fields[VALUE];
            let mut old: Vec<_> = items.drain(..).map(|wme| (value(wme, memory), wme)).collect();
            old.sort_unstable();
            for (candidate, &reason) in candidates.iter().zip(&reasons) {
                if attr == known::ITEM || !candidate.kinds.has(Preference::Numeric) {
                    let wme = match old.binary_search_by_key(&candidate.value, |&(value, _)| value)
                    {
                        Ok(at) => std::mem::take(&mut old[at].1),
                        Err(_) => memory.add(self.id, attr, candidate.value, reason),
                    };
                    memory.wmes[wme].pref = reason;
                    items.push(wme);
                }
            }
            old.into_iter().filter_map(|(_, wme)| wme.some()).for_each(|wme| memory.remove(wme));
            if !items.is_empty() {
                let count = symbols.int(items.len() as i64);
                self.counts.push(memory.add(self.id, count_attr, count, PrefId::default()));
            }
        }
    }

    fn explain_item(&self, candidate: Candidate, memory: &mut Memory) -> PrefId {
        let evidence = [memory.facts[candidate.fact].wme, self.superstate]
            .map(|wme| Evidence { pref: PrefId::default(), ..memory.evidence(wme) });
        let id = memory.new_inst(self.id, memory.levels.level(self.id));
        let inst = &mut memory.insts[id];
        (inst.holds, inst.body) = (false, Some(ITEM_RULE.clone()));
        inst.evidence.extend(evidence);
        inst.bindings.extend::<[Value; 3]>([
            evidence[0].id().into(),
            candidate.value,
            self.id.into(),
        ]);
        memory.new_pref(Pref {
            fields: [self.id.into(), known::ITEM, candidate.value],
            inst: id,
            ..Pref::default()
        })
    }
}
