//! Attributes that rules test but that nothing creates: mostly slips of the pen.
//!
//! What hangs from the input link, the output link or a long-term memory's link is made elsewhere,
//! so such *foreign* objects are followed through the rules that pass them on, and left alone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::agent::Agent;
use crate::host::Host;
use crate::rule::{ATTR, Body, Expr, ID, Kind, Pattern, RuleId, Term, Test, VALUE, Var};
use crate::symbols::{Meaning, Value};

const LINKS: &str = "input-link output-link smem epmem";
const ARCHITECTURAL: &str = "type superstate io reward-link attribute impasse choices quiescence \
    item item-count non-numeric non-numeric-count operator status error-code";

/// The most that are warned of unasked.
const WARNINGS: usize = 5;

pub struct Suspect {
    pub message: String,
    /// Likely enough to be a fault to be said unasked.
    pub is_likely: bool,
}

fn patterns(body: &Body) -> Vec<&Pattern> {
    let mut all = Vec::new();
    body.conditions.iter().for_each(|condition| condition.each_pattern(&mut |p| all.push(p)));
    all
}

fn constant(term: Term) -> Option<Value> {
    if let Term::Const(value) = term { Some(value) } else { None }
}

fn named(expr: &Expr) -> Option<Value> {
    if let Expr::Term(term) = expr { constant(*term) } else { None }
}

/// The variables that may stand for foreign objects or their attributes, given the attributes that
/// lead to such objects. Conditions are in matching order, so one pass finds them.
fn foreign_vars(body: &Body, doors: &FxHashSet<Value>) -> FxHashSet<Var> {
    let mut foreign = FxHashSet::default();
    for Pattern { terms, .. } in patterns(body) {
        if terms[ID].var().is_some_and(|id| foreign.contains(&id)) {
            foreign.extend(terms[ATTR..].iter().filter_map(|term| term.var()));
        } else if constant(terms[ATTR]).is_some_and(|attr| doors.contains(&attr)) {
            foreign.extend(terms[VALUE].var());
        }
    }
    foreign
}

fn mentions(expr: &Expr, vars: &FxHashSet<Var>) -> bool {
    match expr {
        Expr::Term(term) => term.var().is_some_and(|var| vars.contains(&var)),
        Expr::Call(function, arguments) => {
            !function.fixes_arguments() && arguments.iter().any(|inner| mentions(inner, vars))
        }
    }
}

/// Adds the attributes under which a rule puts foreign objects, or objects that it gives attributes
/// of unknown names. Returns false if it gives those to an object that cannot be told from others.
fn open_doors(body: &Body, doors: &mut FxHashSet<Value>) -> bool {
    let foreign = foreign_vars(body, doors);
    let makes = || body.actions.iter().filter_map(|action| action.make());
    for make in makes() {
        if mentions(&make.value, &foreign) {
            doors.extend(named(&make.attr));
        }
        let unknown = matches!(make.attr, Expr::Call(..)) || mentions(&make.attr, &foreign);
        if unknown && !make.id.var().is_some_and(|id| foreign.contains(&id)) {
            let tested = patterns(body).into_iter().filter(|p| p.terms[VALUE] == make.id);
            let made = makes().filter(|other| other.value == Expr::Term(make.id));
            let ways: Vec<Value> = (tested.filter_map(|p| constant(p.terms[ATTR])))
                .chain(made.filter_map(|other| named(&other.attr)))
                .collect();
            if ways.is_empty() {
                return false;
            }
            doors.extend(ways);
        }
    }
    true
}

impl Agent {
    fn known(&self, words: &str) -> FxHashSet<Value> {
        words.split(' ').filter_map(|word| self.symbols.find_text(word)).collect()
    }

    /// None if anything at all may be foreign.
    fn doors(&self, rules: &[RuleId]) -> Option<FxHashSet<Value>> {
        let mut doors = self.known(&format!("{LINKS} svs"));
        loop {
            let before = doors.len();
            rules.iter().all(|&id| open_doors(&self.rules[id].body, &mut doors)).then_some(())?;
            if doors.len() == before {
                return Some(doors);
            }
            self.budget.check().ok()?;
        }
    }

    fn created(&self, rules: &[RuleId]) -> FxHashSet<Value> {
        let mut created = self.known(&format!("{ARCHITECTURAL} {LINKS}"));
        created.extend(self.all_elements().map(|wme| wme.element.fields[ATTR]));
        let (mut values, mut values_name_attributes) = (Vec::new(), false);
        for body in rules.iter().map(|&id| &self.rules[id].body) {
            for make in body.actions.iter().filter_map(|action| action.make()) {
                created.extend(named(&make.attr));
                values.extend(named(&make.value));
                let Some(var) = make.attr.var().map(Term::Var) else { continue };
                // An attribute that is only copied from another object is nothing new.
                values_name_attributes |= body.positives().all(|p| p.terms[ATTR] != var);
                for pattern in body.positives().filter(|p| p.terms[VALUE] == var) {
                    for (_, test) in &pattern.tests {
                        if let Test::OneOf(choices) = test {
                            created.extend(choices);
                        }
                    }
                }
            }
        }
        created.extend(values.into_iter().filter(|_| values_name_attributes));
        created
    }

    /// One for each attribute; the likely ones first. None if the rules defy the analysis.
    pub(crate) fn suspect_attributes(&self) -> Option<Vec<Suspect>> {
        let rules = self.rules.ids();
        let (doors, created) = (self.doors(&rules)?, self.created(&rules));
        // Each with the rules that test it, and whether they need it to be present.
        let mut tests: FxHashMap<Value, Vec<(RuleId, bool)>> = FxHashMap::default();
        let mut order = Vec::new();
        for &id in rules.iter().filter(|&&id| self.rules[id].flags.kind != Kind::Chunk) {
            let body = &self.rules[id].body;
            let foreign = foreign_vars(body, &doors);
            for pattern in patterns(body) {
                if let Some(attr) = constant(pattern.terms[ATTR])
                    // A number may be computed.
                    && self.symbols.as_float(attr).is_none()
                    && !created.contains(&attr)
                    && !pattern.terms[ID].var().is_some_and(|id| foreign.contains(&id))
                {
                    order.extend(Some(attr).filter(|attr| !tests.contains_key(attr)));
                    let needs = body.positives().any(|positive| std::ptr::eq(positive, pattern));
                    tests.entry(attr).or_default().push((id, needs));
                }
            }
        }
        let texts = created.iter().filter_map(|&attr| match self.symbols.meaning(attr) {
            Meaning::Text(text) => Some(text),
            _ => None,
        });
        let texts: Vec<&str> = texts.collect();
        let mut suspects: Vec<Suspect> =
            order.into_iter().map(|attr| self.suspect(attr, &tests[&attr], &texts)).collect();
        suspects.sort_by_key(|suspect| !suspect.is_likely);
        Some(suspects)
    }

    fn suspect(&self, attr: Value, tests: &[(RuleId, bool)], created: &[&str]) -> Suspect {
        let name = self.symbols.plain(attr);
        let meant = polya_base::closest(&name, created.iter().copied());
        // Default rules are a library, and a library reads options that an agent need not set.
        let is_library = |&(id, _): &(RuleId, bool)| self.rules[id].flags.kind == Kind::Default;
        let &(rule, needs) = tests.iter().find(|(_, needs)| *needs).unwrap_or(&tests[0]);
        let place = self.place_of(rule).map(|place| format!("{place}: ")).unwrap_or_default();
        let hint = match meant {
            _ if name == "svs" => "; the spatial visual system is out of polya's scope".into(),
            Some(meant) => format!("; did you mean ^{meant}?"),
            None => String::new(),
        };
        let rule = &self.rules[rule].name;
        Suspect {
            message: format!("{place}{rule} tests ^{name}, which no rule creates{hint}"),
            is_likely: (needs || meant.is_some()) && !tests.iter().any(is_library),
        }
    }

    /// Warns of the likely suspects, if rules have been added since the last time.
    pub(crate) fn warn_of_attributes(&mut self, host: &mut dyn Host) {
        let (defined, checked) = (self.shell.defined, &mut self.shell.checked);
        if std::mem::replace(checked, defined) == defined || !self.settings.warnings {
            return;
        }
        let suspects = self.suspect_attributes().unwrap_or_default();
        let likely: Vec<_> = suspects.into_iter().filter(|suspect| suspect.is_likely).collect();
        let more = likely.len().saturating_sub(WARNINGS);
        likely.into_iter().take(WARNINGS).for_each(|suspect| self.warn(host, suspect.message));
        if more > 0 {
            self.warn(
                host,
                format!(
                    "{more} more attributes are tested but never created: see `production check`"
                ),
            );
        }
    }
}
