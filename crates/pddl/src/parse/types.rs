//! Types, objects, and the lists that give names their types.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use polya_base::{Span, closest, join_and, limits};
use polya_model::{LocalId, ObjectId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Definition, Parser, each, unsupported};
use crate::lifted::{Objects, Sort, SortId, Variable};
use crate::tree::{Kind, Node, Word};

/// The hierarchy is a table of bits, one for each pair of types.
const MOST_TYPES: usize = 10_000;
const DASHES: [char; 4] = ['-', '\u{2013}', '\u{2014}', '\u{2212}'];

#[derive(Default)]
pub struct Hierarchy<'a> {
    /// The named types, which are the first sorts, with the types directly under each.
    named: IndexMap<Word<'a>, Vec<usize>, FxBuildHasher>,
    /// For each sort, the named types within it.
    within: Vec<FixedBitSet>,
    unions: FxHashMap<Vec<SortId>, SortId>,
    /// Types that only an object introduced, and whether the domain uses them.
    undeclared: IndexMap<usize, (Span, bool), FxBuildHasher>,
}

impl<'a> Hierarchy<'a> {
    fn intern(&mut self, name: &'a str) -> usize {
        let entry = self.named.entry(Word(name));
        let index = entry.index();
        entry.or_default();
        index
    }

    /// Whether one object could be of both sorts, going by the types alone.
    pub fn overlap(&self, a: SortId, b: SortId) -> bool {
        !self.within[a.index()].is_disjoint(&self.within[b.index()])
    }
}

/// Items that share a type: none if it is left out, and several for an `either`.
pub struct Group<'a> {
    pub items: Vec<Node<'a>>,
    pub types: Vec<(&'a str, Span)>,
}

impl<'a> Parser<'a, '_> {
    /// Splits `a b - t c - (either u v) d`. The dash may touch the word on either side.
    pub(super) fn groups(&mut self, nodes: &[Node<'a>]) -> Option<Vec<Group<'a>>> {
        let (mut groups, mut items) = (Vec::new(), Vec::new());
        let mut nodes = nodes.iter().peekable();
        while let Some(node) = nodes.next() {
            // A name may end with a dash of its own, so that one counts only before a known type.
            let mut stem = |word: &'a str| {
                let is_type = |next: &&Node| {
                    next.form("either").is_some()
                        || next
                            .name()
                            .is_some_and(|name| self.hierarchy.named.contains_key(&Word(name)))
                };
                word.strip_suffix(DASHES).filter(|_| nodes.peek().is_some_and(is_type))
            };
            let (last, attached) = match node.kind {
                Kind::Name(word) if word.starts_with(DASHES) => {
                    (None, Some(word.trim_start_matches(DASHES)))
                }
                Kind::Name(word) => (stem(word).map(Kind::Name), None),
                Kind::Variable(word) => (stem(word).map(Kind::Variable), None),
                _ => (None, None),
            };
            if last.is_none() && attached.is_none() {
                items.push(node.clone());
                continue;
            }
            items.extend(last.map(|kind| Node { kind, span: node.span }));
            let types = match attached.filter(|name| !name.is_empty()) {
                Some(name) => vec![(name, node.span)],
                None => self.type_names(nodes.next(), node.span)?,
            };
            groups.push(Group { items: std::mem::take(&mut items), types });
        }
        groups.push(Group { items, types: Vec::new() });
        Some(groups)
    }

    fn type_names(&mut self, node: Option<&Node<'a>>, dash: Span) -> Option<Vec<(&'a str, Span)>> {
        let name = |node: &Node<'a>| Some((node.name()?, node.span));
        let names = node.and_then(|node| match node.form("either") {
            Some(names) => each(names, name).filter(|names| !names.is_empty()),
            None => Some(vec![name(node)?]),
        });
        names.or_else(|| {
            let span = node.map_or(dash, |node| node.span);
            self.notes.error(span, "a type must follow `-`", "write `- TYPE` or `- (either A B)`")
        })
    }

    fn plain_name(&mut self, node: &Node<'a>, what: &str) -> Option<&'a str> {
        if node.head().and_then(Node::keyword).is_some_and(|word| Word(word) == Word("private")) {
            return unsupported(node.span, "multi-agent tasks", self.notes);
        }
        let is_comment = |name: &&str| name.starts_with(['#', '%']) || name.starts_with("//");
        let help = match node.name() {
            Some(name) if !is_comment(&name) => return Some(name),
            Some(_) => "a comment starts with `;`",
            None => "write plain names, as in `a b - TYPE`",
        };
        self.notes.error(node.span, format!("`{}` cannot name {what}", node.brief()), help)
    }

    pub(super) fn types_and_objects(
        &mut self,
        domain: &Definition<'a, '_>,
        problem: &Definition<'a, '_>,
    ) {
        self.hierarchy.intern("object");
        for section in domain.all("types") {
            self.requirements.need("typing", section.span);
            for Group { items, types } in self.groups(section.items).unwrap_or_default() {
                let parents: Vec<_> = types.iter().map(|ty| self.hierarchy.intern(ty.0)).collect();
                for item in &items {
                    let Some(name) = self.plain_name(item, "a type") else { continue };
                    let child = self.hierarchy.intern(name);
                    // Everything is an `object`, even if that is declared under another type.
                    parents.iter().for_each(|&parent| self.hierarchy.named[parent].push(child));
                }
            }
        }
        let mut direct = Vec::new();
        domain.all("constants").for_each(|section| self.objects(section.items, &mut direct));
        self.constants = self.task.objects.len();
        problem.all("objects").for_each(|section| self.objects(section.items, &mut direct));
        if self.hierarchy.named.len() > MOST_TYPES {
            let message = format!("there are more than {MOST_TYPES} types");
            self.notes.refuse(domain.span, message, "use predicates for the finer distinctions");
            self.hierarchy.named.truncate(1);
            self.hierarchy.undeclared.clear();
            direct.iter_mut().for_each(|pair| pair.1 = 0);
        }
        self.close_hierarchy(&direct);
    }

    /// Adds each object's declared types to `direct`.
    fn objects(&mut self, nodes: &[Node<'a>], direct: &mut Vec<(ObjectId, usize)>) {
        for Group { items, types } in self.groups(nodes).unwrap_or_default() {
            let mut indices = vec![0];
            for (name, span) in types {
                let known = self.hierarchy.named.len();
                indices.push(self.hierarchy.intern(name));
                if self.hierarchy.named.len() > known {
                    self.hierarchy.undeclared.insert(known, (span, false));
                }
            }
            for item in &items {
                let Some(name) = self.plain_name(item, "an object") else { continue };
                let fresh = ObjectId::new(self.task.objects.len());
                let object = *self.objects.entry(Word(name)).or_insert(fresh);
                if object == fresh {
                    self.task.objects.push(name);
                } else {
                    let help = "it is read as one object, of every type that it is given";
                    self.notes.warn(item.span, format!("`{name}` is declared twice"), help);
                }
                direct.extend(indices.iter().map(|&ty| (object, ty)));
            }
        }
    }

    /// Makes a sort of each named type, with the objects of all the types under it.
    fn close_hierarchy(&mut self, direct: &[(ObjectId, usize)]) {
        let Hierarchy { named, within, .. } = &mut self.hierarchy;
        named[0] = (1..named.len()).collect();
        let mut own = vec![Vec::new(); named.len()];
        direct.iter().for_each(|&(object, ty)| own[ty].push(object.index()));
        for (index, name) in named.keys().enumerate() {
            let mut types = FixedBitSet::with_capacity(named.len());
            let mut members = Objects::with_capacity(self.task.objects.len());
            let mut pending = vec![index];
            while let Some(ty) = pending.pop() {
                if !types.put(ty) {
                    members.extend(own[ty].iter().copied());
                    pending.extend(&named[ty]);
                }
            }
            within.push(types);
            self.task.sorts.push(Sort { name: name.0.into(), members });
        }
    }

    fn unknown_type<T>(&mut self, name: &str, span: Span) -> Option<T> {
        let message = format!("there is no type called `{name}`");
        if !self.notes.is_new(&message) {
            return None;
        }
        let others = self.hierarchy.named.keys().map(|word| word.0).filter(|other| *other != name);
        let help = closest(name, others)
            .map_or("declare it in `:types`".into(), |other| format!("did you mean `{other}`?"));
        self.notes.error(span, message, help)
    }

    /// A type left out of `:types` is what the author meant if both files agree on it.
    pub(super) fn report_undeclared_types(&mut self) {
        let is_untyped = self.hierarchy.named.len() == self.hierarchy.undeclared.len() + 1;
        for (index, (span, is_used)) in std::mem::take(&mut self.hierarchy.undeclared) {
            let name = self.task.sorts[index].name.clone();
            if is_used || is_untyped {
                let message = format!("the type `{name}` is not declared");
                self.notes.warn(span, message, "add it to `:types`");
            } else {
                self.unknown_type::<()>(&name, span);
            }
        }
    }

    /// An unknown type is reported and read as `object`, so that it causes no more errors.
    fn sort(&mut self, types: &[(&'a str, Span)]) -> SortId {
        let mut parts = Vec::new();
        for &(name, span) in types {
            self.requirements.need("typing", span);
            let index = self.hierarchy.named.get_index_of(&Word(name)).or_else(|| {
                if ["number", "int", "integer", "float", "real"].map(Word).contains(&Word(name)) {
                    return unsupported(span, "parameters that are numbers", self.notes);
                }
                self.unknown_type(name, span)
            });
            let index = index.unwrap_or(0);
            self.hierarchy.undeclared.entry(index).and_modify(|entry| entry.1 = true);
            parts.push(SortId::new(index));
        }
        parts.sort();
        parts.dedup();
        if parts.len() <= 1 {
            return parts.pop().unwrap_or_default();
        }
        let Hierarchy { within, unions, .. } = &mut self.hierarchy;
        let sorts = &mut self.task.sorts;
        *unions.entry(parts).or_insert_with_key(|parts| {
            let (mut types, mut members) = (FixedBitSet::new(), Objects::new());
            for part in parts {
                types.union_with(&within[part.index()]);
                members.union_with(&sorts[part.index()].members);
            }
            let names: Vec<_> = parts.iter().map(|part| &*sorts[part.index()].name).collect();
            sorts.push(Sort { name: names.join("-or-"), members });
            within.push(types);
            SortId::new(sorts.len() - 1)
        })
    }

    /// A list of typed variables, which would take the next locals.
    pub(super) fn variables(&mut self, nodes: &[Node<'a>]) -> Option<Vec<Variable<'a>>> {
        let mut variables = Vec::new();
        for Group { items, types } in self.groups(nodes)? {
            let sort = self.sort(&types);
            for item in &items {
                let name = match item.kind {
                    Kind::Variable(name) if !name.is_empty() => name,
                    _ => return self.not_a_variable(item),
                };
                let local = LocalId::new(self.scope.len() + variables.len());
                if local.index() == limits::NESTING {
                    let message = format!("more than {} variables are in use", limits::NESTING);
                    return self.notes.error(item.span, message, "use fewer");
                }
                let range = self.task.sorts[sort.index()].members.clone();
                variables.push(Variable { name, local, sort, range, span: item.span });
            }
        }
        Some(variables)
    }

    fn not_a_variable<T>(&mut self, item: &Node<'a>) -> Option<T> {
        let help = match item.name() {
            Some(name) if self.hierarchy.named.contains_key(&Word(name)) => {
                format!("write `?{name}` for a variable, or `- {name}` for the type")
            }
            Some(name) => format!("write `?{name}`"),
            None => "write variables, as in `?a ?b - TYPE`".into(),
        };
        self.notes.error(item.span, format!("`{}` is not a variable", item.brief()), help)
    }

    /// Reads something with these variables in sight.
    pub(super) fn binding<T>(
        &mut self,
        nodes: &[Node<'a>],
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Vec<Variable<'a>>, T)> {
        let variables = self.variables(nodes)?;
        let outer = self.scope.len();
        for Variable { name, sort, span, .. } in &variables {
            if self.scope[outer..].iter().any(|other| Word(other.0) == Word(name)) {
                let message = format!("`?{name}` is declared twice in one list");
                self.notes.refuse(*span, message, "give each variable its own name");
            }
            self.scope.push((name, *sort));
        }
        let inner = read(self);
        self.scope.truncate(outer);
        Some((variables, inner?))
    }

    pub(super) fn unbound<T>(&mut self, name: &str, span: Span) -> Option<T> {
        let names = || self.scope.iter().map(|variable| variable.0);
        let glued =
            names().find(|other| other.strip_prefix(name).is_some_and(|s| s.starts_with('-')));
        let help = match (glued, closest(name, names())) {
            (Some(other), _) => format!("if `?{other}` gives a type, put a space before the `-`"),
            (_, Some(other)) => format!("did you mean `?{other}`?"),
            _ if self.objects.contains_key(&Word(name)) => format!("the object is plain `{name}`"),
            _ if self.scope.is_empty() => {
                "declare it in `:parameters`, `exists` or `forall`".into()
            }
            _ => format!("here there is only {}", join_and(names().map(|n| format!("`?{n}`")))),
        };
        self.notes.error(span, format!("the variable `?{name}` is not declared"), help)
    }
}
