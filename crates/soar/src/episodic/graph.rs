//! Graph match: a node of one episode for each identifier of the query, no node for two.

use polya_base::{Budget, Limit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cue::Cue;
use super::store::{Node, ROOT, Target};
use crate::symbols::Value;

/// For each element of the query whose value is an identifier: that identifier, and its node.
pub type Mapping = Vec<(Value, Node)>;

/// One such element, and what it can lead to from each parent.
struct Step {
    from: usize,
    to: Option<usize>,
    symbol: Value,
    children: FxHashMap<Node, Vec<Node>>,
}

/// `matches` has the edges that satisfy each literal. As in Soar, an empty identifier that is the
/// value of two elements may have a node for each.
pub fn unify(
    cue: &Cue,
    matches: Vec<Vec<(Node, Target)>>,
    budget: &Budget,
) -> Result<Option<Mapping>, Limit> {
    let Some(steps) = steps(cue, matches).filter(|steps| has_room(steps)) else { return Ok(None) };
    // Each part's node, with the step that chose it; and each node's identifier, likewise.
    let mut nodes = vec![None; cue.parts.len()];
    nodes[0] = Some((ROOT, usize::MAX));
    let mut taken = FxHashMap::<Node, (Value, usize)>::default();
    let mut chosen: Vec<(usize, Node)> = Vec::new();
    let (mut untried, mut tries) = (0, 0_u64);
    while let Some(step) = steps.get(chosen.len()) {
        tries += 1;
        if tries.is_multiple_of(4096) {
            budget.check()?;
        }
        let children = nodes[step.from].and_then(|(parent, _)| step.children.get(&parent));
        let fits = |&(_, node): &(usize, Node)| match step.to.and_then(|to| nodes[to]) {
            Some((bound, _)) => node == bound,
            None => taken.get(&node).is_none_or(|&(symbol, _)| symbol == step.symbol),
        };
        if let Some((index, node)) =
            children.into_iter().flatten().copied().enumerate().skip(untried).find(fits)
        {
            step.to.into_iter().for_each(|to| _ = nodes[to].get_or_insert((node, chosen.len())));
            taken.entry(node).or_insert((step.symbol, chosen.len()));
            chosen.push((index, node));
            untried = 0;
            continue;
        }
        let Some((index, node)) = chosen.pop() else { return Ok(None) };
        if let Some(to) = steps[chosen.len()].to {
            nodes[to].take_if(|&mut (_, by)| by == chosen.len());
        }
        if taken[&node].1 == chosen.len() {
            taken.remove(&node);
        }
        untried = index + 1;
    }
    Ok(Some(steps.iter().zip(chosen).map(|(step, (_, node))| (step.symbol, node)).collect()))
}

/// Keeps, from the leaves up, only nodes that have an edge for every element of their part. What is
/// left to search for is that the choices agree and differ. `None` if the root is not kept.
fn steps(cue: &Cue, mut matches: Vec<Vec<(Node, Target)>>) -> Option<Vec<Step>> {
    let mut fit: Vec<Option<FxHashSet<Node>>> = vec![None; cue.parts.len()];
    for &part in cue.order.iter().rev() {
        for &index in cue.parts[part].outgoing.iter().filter(|&&it| !cue.literals[it].negative) {
            if let Some(fit) = cue.literals[index].to.and_then(|to| fit[to].as_ref()) {
                matches[index]
                    .retain(|edge| matches!(edge.1, Target::Node(it) if fit.contains(&it)));
            }
            let parents = matches[index].iter().map(|edge| edge.0);
            let parents =
                parents.filter(|it| fit[part].as_ref().is_none_or(|fit| fit.contains(it)));
            fit[part] = Some(Some(parents.collect()).filter(|it: &FxHashSet<_>| !it.is_empty())?);
        }
    }
    let links = cue.literals.iter().zip(matches).filter(|(it, _)| !it.negative && it.value.is_id());
    let steps = links.map(|(literal, edges)| {
        let mut children = FxHashMap::<Node, Vec<Node>>::default();
        for (parent, target) in edges {
            if let Target::Node(child) = target {
                children.entry(parent).or_default().push(child);
            }
        }
        children.values_mut().for_each(|children| children.sort_unstable());
        Step { from: literal.from, to: literal.to, symbol: literal.value, children }
    });
    Some(steps.collect())
}

/// False if some identifiers have the same candidates and outnumber them. A search would find that
/// out only by trying every permutation.
fn has_room(steps: &[Step]) -> bool {
    let mut rivals = FxHashMap::<Vec<Node>, FxHashSet<Value>>::default();
    for step in steps {
        let mut candidates: Vec<Node> = step.children.values().flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        rivals.entry(candidates).or_default().insert(step.symbol);
    }
    rivals.iter().all(|(candidates, symbols)| symbols.len() <= candidates.len())
}
