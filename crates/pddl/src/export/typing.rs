//! Types for a draft. A Model's types may overlap as they like, while PDDL's form a tree; a set of
//! objects that does not fit in the tree becomes a static predicate.

use indexmap::IndexSet;
use polya_model::{Model, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::draft::{Change, Draft, Values};
use super::formula::{Atom, Formula, SymbolId, Term, VarId};

type Set = IndexSet<Value, FxBuildHasher>;

pub struct Types {
    pub objects: Set,
    /// The objects that the domain names.
    pub constants: FxHashSet<Value>,
    /// Each type's name and members, the smallest first. `object` is not among them.
    pub tree: Vec<(String, Values)>,
    /// For each symbol that is used, the type of each argument.
    pub columns: Vec<Option<Vec<Option<usize>>>>,
    /// For each variable that is used, its type and the predicate that narrows it.
    pub vars: FxHashMap<VarId, (Option<usize>, Option<SymbolId>)>,
}

impl Types {
    /// The smallest type that has all of `values`.
    pub fn around<'v>(&self, values: impl Iterator<Item = &'v Value> + Clone) -> Option<usize> {
        self.tree.iter().position(|ty| values.clone().all(|value| ty.1.contains(value)))
    }

    pub fn parent(&self, ty: usize) -> Option<usize> {
        (ty + 1..self.tree.len()).find(|&other| self.tree[ty].1.is_subset(&*self.tree[other].1))
    }

    /// The atoms that keep these variables to their values.
    pub fn guards(&self, vars: &[VarId]) -> Formula {
        Formula::all(vars.iter().filter_map(|var| {
            Some(Formula::Atom(Atom { symbol: self.vars[var].1?, terms: vec![Term::Var(*var)] }))
        }))
    }
}

/// Visits every list of terms in the domain, with its symbol if it has one.
fn domain_terms(draft: &Draft, visit: &mut dyn FnMut(Option<SymbolId>, &[Term])) {
    let terms = |vars: &[VarId]| vars.iter().copied().map(Term::Var).collect::<Vec<_>>();
    for rule in &draft.rules {
        visit(Some(rule.head), &terms(&rule.parameters));
        rule.body.terms(visit);
    }
    for action in &draft.actions {
        visit(None, &terms(&action.parameters));
        action.precondition.terms(visit);
        action.cost.atoms(&mut |atom| visit(Some(atom.symbol), &atom.terms));
        for effect in &action.effects {
            visit(None, &terms(&effect.vars));
            visit(Some(effect.atom.symbol), &effect.atom.terms);
            effect.when.terms(visit);
            if let Change::Assign(value) = &effect.change {
                value.atoms(&mut |atom| visit(Some(atom.symbol), &atom.terms));
            }
        }
    }
}

pub fn infer(draft: &mut Draft, model: &Model) -> Types {
    let mut constants = FxHashSet::default();
    domain_terms(draft, &mut |_, terms| {
        let object =
            |term: &Term| if let Term::Object(value) = term { Some(value.clone()) } else { None };
        constants.extend(terms.iter().filter_map(object));
    });
    let mut uses: Vec<Option<Vec<IndexSet<Term, FxBuildHasher>>>> = vec![None; draft.symbols.len()];
    let mut all = IndexSet::<Term, FxBuildHasher>::default();
    let mut note = |symbol: Option<SymbolId>, terms: &[Term]| {
        all.extend(terms.iter().cloned());
        if let Some(symbol) = symbol {
            let columns =
                uses[symbol.index()].get_or_insert_with(|| vec![Default::default(); terms.len()]);
            columns
                .iter_mut()
                .zip(terms)
                .for_each(|(column, term)| _ = column.insert(term.clone()));
        }
    };
    domain_terms(draft, &mut note);
    draft.goal.terms(&mut note);
    let mut is_used = vec![false; draft.symbols.len()];
    let mut mark = |symbol: Option<SymbolId>, _: &[Term]| {
        symbol.into_iter().for_each(|s| is_used[s.index()] = true)
    };
    domain_terms(draft, &mut mark);
    draft.goal.terms(&mut mark);
    draft.facts.retain(|fact| is_used[fact.0.index()]);
    for (symbol, values, _) in &draft.facts {
        note(Some(*symbol), &super::draft::ground(*symbol, values).terms);
    }
    let values = |terms: &IndexSet<Term, FxBuildHasher>| {
        let mut values = Set::default();
        for term in terms {
            match term {
                Term::Var(var) => values.extend(draft[*var].values.iter().cloned()),
                Term::Object(value) => _ = values.insert(value.clone()),
            }
        }
        values
    };
    let mut objects = values(&all);
    objects.sort();
    let columns: Vec<Option<Vec<Set>>> =
        uses.iter().map(|uses| Some(uses.as_ref()?.iter().map(values).collect())).collect();
    let mut vars: Vec<VarId> = all
        .iter()
        .filter_map(|term| if let Term::Var(var) = term { Some(*var) } else { None })
        .collect();
    vars.sort_by_key(|&var| (draft[var].is_witness, var));
    let tree = tree(draft, model, &vars);
    let mut types =
        Types { objects, constants, tree, columns: Vec::new(), vars: FxHashMap::default() };
    let around = |column: &Set| types.around(column.iter());
    types.columns = columns
        .iter()
        .map(|columns| Some(columns.as_ref()?.iter().map(around).collect()))
        .collect();
    let mut guards: Vec<(Values, SymbolId)> = Vec::new();
    for var in vars {
        let values = draft[var].values.clone();
        let ty = types.around(values.iter());
        let is_exact = ty.map_or(types.objects.len(), |ty| types.tree[ty].1.len()) == values.len();
        let known = guards.iter().find(|guard| guard.0 == values).map(|guard| guard.1);
        let guard = (!is_exact && !draft[var].is_witness).then(|| {
            known.unwrap_or_else(|| {
                let symbol = draft.symbol(&format!("is-{}", name(draft, model, var).0), false);
                draft.facts.extend(values.iter().map(|value| (symbol, vec![value.clone()], None)));
                types.columns.push(Some(vec![ty]));
                guards.push((values, symbol));
                symbol
            })
        });
        types.vars.insert(var, (ty, guard));
    }
    types
}

/// A name for a variable's values, and whether the Model has one for them.
fn name(draft: &Draft, model: &Model, var: VarId) -> (String, bool) {
    let declared = |values: &Set| {
        model.types.iter().filter(|ty| ty.members == *values).find_map(|ty| ty.name.clone())
    };
    let mut values = Set::clone(&draft[var].values);
    if let Some(name) = declared(&values) {
        return (name, true);
    }
    values.swap_remove(&Value::None);
    (
        declared(&values)
            .map_or_else(|| format!("{}-value", draft[var].name), |name| name + "-or-none"),
        false,
    )
}

/// Takes the variables' sets of values, named ones first, as long as no two cross.
fn tree(draft: &Draft, model: &Model, vars: &[VarId]) -> Vec<(String, Values)> {
    let mut candidates: Vec<_> =
        vars.iter().map(|&var| (name(draft, model, var), &draft[var].values)).collect();
    candidates.sort_by_key(|((_, is_declared), _)| !is_declared);
    let mut tree: Vec<(String, Values)> = Vec::new();
    for ((name, _), values) in candidates {
        let fits = |(_, other): &(String, Values)| {
            values != other
                && (values.is_subset(&**other)
                    || other.is_subset(&**values)
                    || values.is_disjoint(&**other))
        };
        if tree.iter().all(fits) {
            tree.push((name, values.clone()));
        }
    }
    tree.sort_by_key(|ty| ty.1.len());
    tree
}
