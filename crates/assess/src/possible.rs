//! Explicit possible-worlds models: branching time, with a relation for each attitude.

use polya_base::{Limit, closest};
use polya_logic::{
    Attitude, Failure, Flaw, Formula, Frame, Labels, Lists, Meter, Modality, NodeId, Numbering,
    Relation,
};

use crate::Id;
use crate::json::{Entry, Json, Refusal};
use crate::temporal::{Axiom, Model, call, quoted, unquoted};

const KEYS: [&str; 3] = ["bel", "des", "int"];

/// A relation's key, the logic that it should have, and in words each way that it falls short.
type Soundness = (&'static str, &'static str, Vec<String>);

pub struct PossibleWorlds {
    worlds: Vec<String>,
    frame: Frame,
    atoms: Numbering<String>,
    /// By world, the atoms that are true.
    labels: Lists,
    relations: [Option<Relation>; 3],
}

impl PossibleWorlds {
    pub fn read(json: &Json) -> Result<PossibleWorlds, Refusal> {
        let root = json.root();
        root.only(&[
            "id", "about", "worlds", "initial", "next", "atoms", "labels", "bel", "des", "int",
        ])?;
        let worlds = root.get("worlds")?.names()?;
        let relation = |entry: Entry| -> Result<Lists, Refusal> {
            let mut lists = Lists::default();
            for row in entry.total(&worlds, "world")? {
                lists.push_set(&mut row.some_of(&worlds, "world")?);
            }
            Ok(lists)
        };
        let successors = relation(root.get("next")?)?;
        if let Some(end) = (0..worlds.len()).find(|&world| successors.get(world as Id).is_empty()) {
            let entry = root.get("next")?.get(worlds[end])?;
            return Err(entry.refuse("is empty; a world where time stops must follow itself"));
        }
        root.get("initial")?.names()?;
        let initial = root.get("initial")?.some_of(&worlds, "world")?;
        let declared = root.optional("atoms").map(|atoms| atoms.names()).transpose()?;
        let (mut atoms, mut labels) = (declared.clone().unwrap_or_default(), Lists::default());
        for row in root.get("labels")?.total(&worlds, "world")? {
            let mut list = Vec::new();
            for atom in row.list()? {
                declared.as_ref().map(|declared| atom.one_of(declared, "atom")).transpose()?;
                list.push(atoms.insert_full(atom.text()?).0 as Id);
            }
            labels.push_set(&mut list);
        }
        let mut relations = [None, None, None];
        for (slot, key) in relations.iter_mut().zip(KEYS) {
            let lists = root.optional(key).map(relation).transpose()?;
            *slot =
                lists.map(|lists| Relation { list_of: (0..worlds.len() as Id).collect(), lists });
        }
        Ok(PossibleWorlds {
            worlds: worlds.iter().map(|&name| name.into()).collect(),
            frame: Frame { successors, initial },
            atoms: atoms.iter().map(|&name| name.into()).collect(),
            labels,
            relations,
        })
    }

    /// Of each relation that is given.
    pub fn flaws(&self, meter: &Meter) -> Result<Vec<Soundness>, Limit> {
        let name = |world: Id| &self.worlds[world as usize];
        let words = |flaw| match flaw {
            Flaw::NotSerial(a) => format!("Not serial (D): `{}` sees no world.", name(a)),
            Flaw::NotTransitive(a, b, c) => {
                let [a, b, c] = [a, b, c].map(name);
                format!(
                    "Not transitive (4): `{a}` sees `{b}`, which sees `{c}`, but `{a}` does not."
                )
            }
            Flaw::NotEuclidean(a, b, c) => {
                let [a, b, c] = [a, b, c].map(name);
                format!(
                    "Not euclidean (5): `{a}` sees `{b}` and `{c}`, but `{b}` does not see `{c}`."
                )
            }
        };
        let mut all = Vec::new();
        for (at, logic) in ["KD45", "KD", "KD"].into_iter().enumerate() {
            if let Some(relation) = &self.relations[at] {
                let flaws = relation.flaws(Attitude::ALL[at], meter)?;
                all.push((KEYS[at], logic, flaws.into_iter().map(words).collect()));
            }
        }
        Ok(all)
    }

    fn truth(&self, atom: usize) -> Vec<bool> {
        (0..self.worlds.len() as Id)
            .map(|world| self.labels.get(world).contains(&(atom as Id)))
            .collect()
    }
}

impl Labels for PossibleWorlds {
    fn atom(&self, text: &str) -> Result<Vec<bool>, Failure> {
        let name = unquoted(text);
        let atom = self.atoms.get_index_of(name).ok_or_else(|| {
            match closest(name, self.atoms.iter().map(String::as_str)) {
                Some(near) => format!("no world is labelled `{name}`; is `{near}` meant?"),
                None => format!("no world is labelled `{name}`; if that is so, list it in `atoms`"),
            }
        })?;
        Ok(self.truth(atom))
    }

    fn attitude(
        &self,
        attitude: Attitude,
        _: &Formula,
        _: NodeId,
    ) -> Result<Modality<'_>, Failure> {
        let missing = || format!("the model has no `{}` relation", KEYS[attitude as usize]);
        Ok(Modality::Relation(self.relations[attitude as usize].as_ref().ok_or_else(missing)?))
    }
}

impl Model for PossibleWorlds {
    fn frame(&self) -> &Frame {
        &self.frame
    }

    fn name(&self, point: Id) -> String {
        self.worlds[point as usize].clone()
    }

    fn describe(&self, point: Id, _: Option<Id>) -> String {
        let atoms = self.labels.get(point).iter().map(|&atom| self.atoms[atom as usize].as_str());
        format!("in `{}` {{{}}}", self.name(point), atoms.collect::<Vec<_>>().join(", "))
    }

    fn instances(&self, axiom: Axiom) -> Vec<String> {
        if !axiom.attitudes().iter().all(|&attitude| self.relations[attitude as usize].is_some()) {
            return Vec::new();
        }
        let mut all = Vec::new();
        for (at, name) in self.atoms.iter().enumerate() {
            let (atom, head) = (quoted(name), call(name).map(|call| call.0));
            let operands = match (axiom, head) {
                (Axiom::VolitionalCommitment, Some("does"))
                | (Axiom::NoUnconsciousActions, Some("done")) => vec![atom],
                (Axiom::VolitionalCommitment | Axiom::NoUnconsciousActions, _) => continue,
                // What is true everywhere is intended for ever, and nothing is put off by that.
                (Axiom::NoInfiniteDeferral, _) if !self.truth(at).contains(&false) => continue,
                (Axiom::NoInfiniteDeferral | Axiom::Awareness, _) => {
                    vec![format!("AF {atom}"), atom]
                }
                _ => vec![format!("EF {atom}"), atom],
            };
            all.extend(operands.iter().map(|operand| axiom.instance(operand, operand)));
        }
        all
    }
}
