//! Noun phrases: determiners, adjectives, possessives, relative clauses and lists.

use std::rc::Rc;

use polya_base::Number;
use polya_model::{Comparison, Dimension, Measure, Unit, Value, WordKind};

use super::{At, Many, Parser, exception};
use crate::english::Form;
use crate::lexicon::{Sense, WordId};
use crate::syntax::{Determiner, Head, Junction, Nominal, Np, Phrase, Pred, Predicate, Reference};

pub const BOUNDS: [(&str, Comparison); 5] = [
    ("at least|no fewer than|no less than", Comparison::GreaterEqual),
    ("at most|no more than|up to", Comparison::LessEqual),
    ("more than|over|greater than|larger than|bigger than|higher than", Comparison::Greater),
    ("fewer than|less than|under|smaller than|lower than", Comparison::Less),
    ("exactly|only|just|equal to", Comparison::Equal),
];

pub fn subject() -> Np {
    Phrase::unspoken(Reference::Subject)
}

pub fn holds(word: WordId, object: Option<Np>, is_converse: bool) -> Pred {
    let mut arguments: Vec<_> = [subject()].into_iter().chain(object).collect();
    if is_converse {
        arguments.reverse();
    }
    Rc::new(Predicate::Holds(word, arguments))
}

impl Parser<'_> {
    pub(super) fn noun_phrase(&self, at: At) -> Many<Np> {
        let known = self.noun_phrases.borrow().get(&at.position).cloned();
        let mut all = known.unwrap_or_else(|| {
            let start = At { position: at.position, ..At::default() };
            let all = if self.is_spent() { Vec::new() } else { self.list(start) };
            self.noun_phrases.borrow_mut().insert(at.position, all.clone());
            all
        });
        self.phrases_made.set(self.phrases_made.get() + all.len().div_ceil(8));
        if self.is_spent() {
            return Vec::new();
        }
        all.iter_mut().for_each(|(_, end)| *end = end.costing(at.cost).with_gap(at.gap));
        if at.gap {
            all.push((Phrase::unspoken(Reference::Gap), at.with_gap(false)));
        }
        all
    }

    /// A noun phrase that is not left out.
    pub(super) fn spoken_phrase(&self, at: At) -> Many<Np> {
        let all = self.noun_phrase(at.with_gap(false)).into_iter();
        all.map(|(np, end)| (np, end.with_gap(at.gap))).collect()
    }

    fn list(&self, at: At) -> Many<Np> {
        let mut all = Vec::new();
        let junctions = [("and", Junction::And), ("or", Junction::Or), ("nor", Junction::Nor)];
        let opened = self.table(
            at,
            &[("both", Junction::And), ("either", Junction::Or), ("neither", Junction::Nor)],
        );
        let starts = opened.into_iter().map(|(junction, at)| (Some(junction), at));
        for (opener, start) in starts.chain([(None, at)]) {
            for (first, end) in self.single(start) {
                let join =
                    |junction, parts, end| self.phrase(Reference::Join(junction, parts), at, end);
                for (junction, next) in self.table(end, &junctions) {
                    if opener.map_or(junction == Junction::Nor, |opener| opener != junction) {
                        continue;
                    }
                    let is_marked = ["both", "either"].contains(&self.token(next));
                    for (rest, end) in self.noun_phrase(next) {
                        if let Reference::Join(other, parts) = &rest.kind
                            && *other != junction
                            && !is_marked
                            && opener.is_none()
                        {
                            let (pair, _) =
                                join(junction, vec![first.clone(), parts[0].clone()], end);
                            all.push(join(*other, [&[pair], &parts[1..]].concat(), end));
                        }
                        all.push(join(junction, vec![first.clone(), rest], end));
                    }
                }
                // Commas are not seen, so the first members of a list just follow one another.
                for (rest, end) in self.noun_phrase(end).into_iter().filter(|_| opener.is_none()) {
                    if let Reference::Join(junction @ (Junction::And | Junction::Or), _) = rest.kind
                    {
                        all.push(join(junction, vec![first.clone(), rest], end.costing(2)));
                    }
                }
                all.extend(opener.is_none().then_some((first, end)));
            }
        }
        all
    }

    /// Whether "the" and some adjectives come just before, so that a "one" here is their noun.
    fn lacks_noun(&self, at: At) -> bool {
        let describes = |position: &usize| {
            let mut kinds = self.chart[*position].iter().map(|each| each.0.kind);
            kinds.any(|kind| matches!(kind, WordKind::Adjective | WordKind::Scale))
        };
        let first = (0..at.position).rev().take_while(describes).last();
        first.is_some_and(|first| self.tokens[..first].last().is_some_and(|word| word == "the"))
    }

    fn single(&self, at: At) -> Many<Np> {
        if self.token(at) == "one" && self.lacks_noun(at) {
            return Vec::new();
        }
        let mut all: Many<Np> = Vec::new();
        let pronouns = [
            ("you|yourself", 0),
            ("i|me", 1),
            ("it|this|that", 2),
            ("them|they|these|those", 3),
            ("itself", 4),
        ];
        for (which, end) in self.table(at, &pronouns) {
            let kind = match which {
                0 => Reference::Agent,
                1 => Reference::User,
                4 => Reference::Subject,
                _ => Reference::Pronoun { is_plural: which == 3 },
            };
            all.push(self.phrase(kind, at, end));
        }
        all.extend(self.amount(at));
        let mut cores = self.determined(at);
        for (owner, end) in self.table(at, &[("your", 0), ("my", 1), ("its", 2), ("their", 3)]) {
            let kind = match owner {
                0 => Reference::Agent,
                1 => Reference::User,
                _ => Reference::Pronoun { is_plural: owner == 3 },
            };
            cores.extend(self.possessed(&self.phrase(kind, at, end).0, end));
        }
        while let Some((core, end)) = cores.pop() {
            if let Some(next) = self.word(end, "'s") {
                let (owner, _) = self.phrase(Reference::Nominal(core.clone()), at, end);
                cores.extend(self.possessed(&owner, next));
            }
            all.extend(self.modified(core, at, end));
        }
        all
    }

    pub(super) fn unit(&self, at: At) -> Option<(Unit, At)> {
        let token = self.token(at);
        let is_named = |unit: &&Unit| {
            let name = unit.name.to_lowercase();
            name == token || crate::english::plural(&name) == token
        };
        let own = self.model.declared_units.iter().chain(&self.model.display_units).find(is_named);
        let unit = own.cloned().or_else(|| polya_notation::built_in_unit(token))?;
        Some((unit, self.next(at)))
    }

    pub(super) fn amount(&self, at: At) -> Many<Np> {
        let Some((number, end)) = self.number(at) else { return Vec::new() };
        let plain = Reference::Amount(number, Dimension::default());
        let mut all = vec![self.phrase(plain, at, end.costing(1))];
        if let Some((unit, end)) = self.unit(end)
            && let Some(number) = number.checked_mul(unit.size)
        {
            // "Two litres of water".
            let stuff = self
                .word(end, "of")
                .into_iter()
                .flat_map(|at| self.entries(at, WordKind::Attribute));
            for end in stuff.map(|each| each.2).chain([end]) {
                all.push(self.phrase(Reference::Amount(number, unit.dimension.clone()), at, end));
            }
        }
        all
    }

    /// The scales and attributes that are measured in a dimension. One that changes is the likelier.
    pub(super) fn measures(&self, dimension: &Dimension, at: At, changing: bool) -> Many<WordId> {
        let kinds = [WordKind::Attribute, WordKind::Scale];
        let all = kinds.into_iter().flat_map(|kind| self.lexicon.of_kind(kind));
        let fits = |id: &WordId| matches!(&self.lexicon[*id].measure, Measure::Of(own) if own == dimension);
        let cost = |id: WordId| {
            2 * u16::from(self.lexicon[id].varies != changing)
                + u16::from(self.lexicon[id].is_derived)
        };
        all.filter(fits).map(|id| (id, at.costing(cost(id)))).collect()
    }

    fn determiners(&self, at: At) -> Many<Determiner> {
        use Determiner::*;
        let mut all = self.table(
            at,
            &[
                ("the", The(None)),
                ("that|this|those|these", That),
                ("a|an|some|either", Some),
                ("any", Any),
                ("every|each|all", Every),
                ("all the", Every),
                ("no|none|neither", No),
                ("both", The(Option::Some(2))),
                ("both the", The(Option::Some(2))),
            ],
        );
        let bounds = self.table(at, &BOUNDS).into_iter().chain([(Comparison::GreaterEqual, at)]);
        for (comparison, at) in bounds {
            all.extend(self.whole_number(at).map(|(number, end)| (Count(comparison, number), end)));
        }
        let counted =
            self.word(at, "all the|the|all|those|these").and_then(|at| self.whole_number(at));
        all.extend(
            counted.filter(|each| each.0 > 1).map(|(number, end)| (The(Option::Some(number)), end)),
        );
        all
    }

    /// A noun phrase as far as its noun.
    fn determined(&self, at: At) -> Many<Nominal> {
        let mut all = Vec::new();
        for (determiner, end) in self.determiners(at) {
            all.extend(self.nominal(determiner, end));
            let is_article =
                ["the", "a", "an", "no", "every", "that", "this"].contains(&self.token(at));
            if !is_article {
                all.extend(self.partitive(determiner, end));
            }
            if !is_article
                && (self.token(at) == "both"
                    || self.tokens[end.position - 1] == "one"
                    || self.token(at) == "any")
            {
                let determiner =
                    if self.token(at) == "one" { Determiner::Some } else { determiner };
                all.push((Nominal::new(determiner, Head::One), end.costing(1)));
            }
        }
        if let Some(end) = self.word(at, "another") {
            let others = self.nominal(Determiner::Some, end).into_iter();
            all.extend(others.map(|(nominal, end)| (Nominal { is_other: true, ..nominal }, end)));
        }
        let wholes = [
            ("something", Determiner::Some),
            ("anything|anyone", Determiner::Any),
            ("everything", Determiner::Every),
            ("nothing", Determiner::No),
        ];
        for (determiner, end) in self.table(at, &wholes) {
            let other = self.word(end, "else");
            let thing =
                Nominal { is_other: other.is_some(), ..Nominal::new(determiner, Head::Thing) };
            let end = other.unwrap_or(end);
            for (adjective, end) in self.adjective(end) {
                all.push((Nominal { filters: vec![adjective], ..thing.clone() }, end));
            }
            all.push((thing, end));
        }
        for (mut nominal, end) in self.nominal(Determiner::The(None), at) {
            if nominal.is_plural && !matches!(nominal.head, Head::Of(..)) {
                nominal.determiner = Determiner::Bare;
            }
            match nominal.head {
                Head::Name(_) => all.push((nominal, end)),
                Head::One => {}
                _ if nominal.is_plural => all.push((nominal, end)),
                _ => all.push((nominal, end.costing(2))),
            }
        }
        all
    }

    pub(super) fn partitive(&self, determiner: Determiner, at: At) -> Many<Nominal> {
        let wholes = self.word(at, "of").into_iter().flat_map(|at| self.spoken_phrase(at));
        let part =
            |whole| Nominal { is_plural: true, ..Nominal::new(determiner, Head::Among(whole)) };
        wholes
            .filter(|(whole, _)| !whole.is_open())
            .map(|(whole, end)| (part(whole), end))
            .collect()
    }

    fn possessed(&self, owner: &Np, at: At) -> Many<Nominal> {
        let mut all = Vec::new();
        for (entry, form, end) in self.entries(at, WordKind::Attribute) {
            let nominal = Nominal::new(Determiner::The(None), Head::Of(entry.word, owner.clone()));
            all.push((Nominal { is_plural: form == Form::S, ..nominal }, end));
        }
        let owns = ["own", "have"].iter().find_map(|verb| self.lexicon.find(WordKind::Verb, verb));
        for (mut nominal, end) in self.nominal(Determiner::The(None), at) {
            if let Some(owns) = owns.filter(|_| !matches!(nominal.head, Head::Of(..))) {
                nominal.filters.push(holds(owns, Some(owner.clone()), true));
                all.push((nominal, end.costing(1)));
            }
        }
        all
    }

    /// An adjective without a degree.
    pub(super) fn adjective(&self, at: At) -> Many<Pred> {
        let at = self.skip(at, "very");
        let mut all = Vec::new();
        for (entry, _, end) in self.entries(at, WordKind::Adjective) {
            all.push((holds(entry.word, None, false).not_if(entry.is_opposite), end));
        }
        for (entry, form, end) in self.entries(at, WordKind::Scale) {
            if form == Form::Base && all.is_empty() {
                all.push((
                    Rc::new(Predicate::Typical(entry.word, !entry.is_opposite)),
                    end.costing(3),
                ));
            }
        }
        all
    }

    /// "Tallest" or "most expensive", and the like for the other degree: the scale, and whether
    /// more of it is meant.
    pub(super) fn degree(&self, at: At, degree: Form) -> Many<(WordId, bool)> {
        let rows = if degree == Form::Superlative { ["most", "least"] } else { ["more", "less"] };
        let mut starts =
            self.table(at, &[(rows[0], (Form::Base, true)), (rows[1], (Form::Base, false))]);
        starts.push(((degree, true), at));
        let mut all = Vec::new();
        for ((wanted, more), at) in starts {
            let scales =
                self.entries(at, WordKind::Scale).into_iter().filter(|each| each.1 == wanted);
            all.extend(
                scales.map(|(entry, _, end)| ((entry.word, more != entry.is_opposite), end)),
            );
        }
        all
    }

    /// Adjectives and a noun.
    pub(super) fn nominal(&self, determiner: Determiner, at: At) -> Many<Nominal> {
        let (mut all, mut open) = (Vec::new(), vec![(Nominal::new(determiner, Head::Thing), at)]);
        while let Some((so_far, at)) = open.pop().filter(|_| !self.is_spent()) {
            self.phrases_made.set(self.phrases_made.get() + 1);
            for ((head, noun, is_plural), end) in self.head(at) {
                if matches!(head, Head::Name(_)) && !so_far.is_definite() {
                    continue;
                }
                let filters = so_far.filters.iter().cloned().chain(noun).collect();
                all.push((Nominal { head, is_plural, filters, ..so_far.clone() }, end));
            }
            let mut filters = self.adjective(at);
            for (first, end) in filters.clone() {
                for (junction, next) in
                    self.table(end, &[("or", Junction::Or), ("and", Junction::And)])
                {
                    // "The red and green blocks" are those of either colour.
                    let both = |(second, end): (Pred, At)| {
                        let join = Predicate::Join(Junction::Or, vec![first.clone(), second]);
                        (Rc::new(join), end.costing(u16::from(junction == Junction::And)))
                    };
                    filters.extend(self.adjective(next).into_iter().map(both));
                }
            }
            for (amount, end) in self.amount(at) {
                let Reference::Amount(_, dimension) = &amount.kind else { continue };
                for (word, end) in self
                    .measures(dimension, end, false)
                    .into_iter()
                    .filter(|_| !dimension.is_pure())
                {
                    filters.push((
                        Rc::new(Predicate::Compare(word, Comparison::Equal, amount.clone())),
                        end,
                    ));
                }
            }
            for (filter, end) in filters {
                let filters = [&so_far.filters[..], &[filter]].concat();
                open.push((Nominal { filters, ..so_far.clone() }, end));
            }
            if so_far.rank.is_none() && so_far.is_definite() {
                let degrees =
                    [Form::Superlative, Form::Comparative].map(|form| self.degree(at, form));
                for (rank, end) in degrees.concat() {
                    open.push((Nominal { rank: Some(rank), ..so_far.clone() }, end));
                }
            } else if so_far.rank.is_some() || !so_far.filters.is_empty() && so_far.is_definite() {
                // "The tallest" needs no noun.
                let is_ranked = so_far.rank.is_some();
                all.extend(
                    is_ranked
                        .then(|| (Nominal { head: Head::One, ..so_far.clone() }, at.costing(1))),
                );
            }
            open.extend(
                self.word(at, "other").map(|end| (Nominal { is_other: true, ..so_far }, end)),
            );
        }
        all
    }

    /// A head, the noun that goes with a name, and whether it is plural.
    fn head(&self, at: At) -> Many<(Head, Option<Pred>, bool)> {
        let rows = [
            ("one", (Head::One, None, false)),
            ("ones", (Head::One, None, true)),
            ("thing|object|item", (Head::Thing, None, false)),
            ("things|objects|items", (Head::Thing, None, true)),
        ];
        let mut all = self.table(at, &rows);
        for (entry, form, end) in
            [WordKind::Noun, WordKind::Group].map(|kind| self.entries(at, kind)).concat()
        {
            all.push(((Head::Noun(entry.word), None, form == Form::S), end));
            let number = self.number(end).map(|(number, end)| (Value::Number(number), end));
            for (value, end) in
                self.names(end).into_iter().chain(number).filter(|_| form == Form::Base)
            {
                all.push(((Head::Name(value), Some(holds(entry.word, None, false)), false), end));
            }
        }
        for (value, end) in self.names(at) {
            for (entry, _, end) in
                self.entries(end, WordKind::Noun).into_iter().filter(|each| each.1 == Form::Base)
            {
                let is_one = self.lexicon[entry.word]
                    .cases
                    .iter()
                    .any(|case| case.sorts[0].contains(self.model, &value));
                let noun = Some(holds(entry.word, None, false));
                all.extend(is_one.then(|| ((Head::Name(value.clone()), noun, false), end)));
            }
            all.push(((Head::Name(value), None, false), end));
        }
        for (entry, form, end) in self.entries(at, WordKind::Attribute) {
            let mut owners: Many<Np> = Vec::new();
            owners
                .extend(self.word(end, "of|in").into_iter().flat_map(|at| self.spoken_phrase(at)));
            if self.lexicon[entry.word].cases[0].of_agent {
                owners.push((Phrase::unspoken(Reference::Agent), end));
            }
            let head = |owner| (Head::Of(entry.word, owner), None, form == Form::S);
            all.extend(owners.into_iter().map(|(owner, end)| (head(owner), end)));
        }
        all
    }

    fn names(&self, at: At) -> Many<Value> {
        let value = |word: WordId| match self.lexicon[word].sense() {
            Sense::Name(value) => Some(value.clone()),
            _ => None,
        };
        let entries = self.entries(at, WordKind::Name).into_iter();
        let is_person = ["you", "me"].contains(&self.token(at));
        entries
            .filter(|_| !is_person)
            .filter_map(|(entry, _, end)| Some((value(entry.word)?, end)))
            .collect()
    }

    /// The noun phrase with each run of the phrases and clauses that may follow it.
    pub(super) fn modified(&self, core: Nominal, start: At, end: At) -> Many<Np> {
        let is_complete = matches!(core.head, Head::Name(_) | Head::Among(_) | Head::Of(..));
        let is_group =
            matches!(core.head, Head::Noun(word) if self.lexicon[word].kind == WordKind::Group);
        let (mut all, mut open) = (Vec::new(), vec![(core, end, 0, is_complete)]);
        while let Some((nominal, at, depth, is_complete)) = open.pop() {
            let mut modifiers =
                if is_complete || self.is_spent() { Vec::new() } else { self.modifier(at) };
            if let Some(at) = self.word(at, "of|with").filter(|_| is_group) {
                let members = self.spoken_phrase(at).into_iter();
                modifiers.extend(members.map(|(np, end)| (Rc::new(Predicate::Comprises(np)), end)));
            }
            let exception = self
                .word(at, "except for|except|but not")
                .filter(|_| exception::admits(&nominal, self.token(at)));
            if let Some(at) = exception.or(self.word(at, "other than")) {
                let closed = |at: At| match self.token(at) {
                    exception::END => self.next(at),
                    // What follows is more likely excepted too.
                    "and" | "or" => at.costing(2),
                    _ => at,
                };
                modifiers.extend(
                    self.spoken_phrase(at)
                        .into_iter()
                        .filter_map(|(np, end)| Some((exception::none_of(np)?, closed(end)))),
                );
            }
            // What follows a relative clause belongs to something inside it.
            let is_last = is_complete || ["which", "that", "who"].contains(&self.token(at));
            for (filter, end) in modifiers {
                let filters = [&nominal.filters[..], &[filter]].concat();
                // A phrase more likely belongs to the noun just before it.
                open.push((Nominal { filters, ..nominal.clone() }, end.costing(depth), 1, is_last));
            }
            all.push(self.phrase(Reference::Nominal(nominal), start, at));
        }
        all
    }

    fn modifier(&self, at: At) -> Many<Pred> {
        let mut all = self.trailing_complement(at);
        let relative = self.word(at, "which|that|who|whom");
        all.extend(relative.into_iter().flat_map(|at| self.finite(at)));
        // "On which the pyramid stands".
        for (entry, _, next) in self.entries(at, WordKind::Preposition) {
            for (subject, next) in
                self.word(next, "which").into_iter().flat_map(|at| self.spoken_phrase(at))
            {
                let place =
                    holds(entry.word, Some(Phrase::unspoken(Reference::Gap)), entry.is_opposite);
                let clause = Rc::new(Predicate::Gapped(super::predicate::clause(&subject, place)));
                all.extend(
                    self.word(next, "is|are")
                        .or(self.word(next, super::predicate::POSTURES))
                        .map(|end| (clause, end)),
                );
            }
        }
        let start = relative.unwrap_or(at.costing(1));
        for (clause, end) in
            self.clause(start.with_gap(true)).into_iter().filter(|each| !each.1.gap)
        {
            all.push((Rc::new(Predicate::Gapped(clause)), end));
        }
        all.extend(self.word(at, "with").into_iter().flat_map(|at| self.possession(at)));
        for (entry, _, next) in
            self.word(at, "whose").into_iter().flat_map(|at| self.entries(at, WordKind::Attribute))
        {
            let own = Nominal::new(Determiner::The(None), Head::Of(entry.word, subject()));
            let own = Phrase::unspoken(Reference::Nominal(own));
            all.extend(
                self.finite(next)
                    .into_iter()
                    .map(|(pred, end)| (super::predicate::clause(&own, pred), end)),
            );
        }
        for (name, end) in self.word(at, "named|called").into_iter().flat_map(|at| self.names(at)) {
            let name = Reference::Nominal(Nominal::new(Determiner::The(None), Head::Name(name)));
            all.push((Rc::new(Predicate::Is(Comparison::Equal, Phrase::unspoken(name))), end));
        }
        all
    }
}

pub fn zero() -> Np {
    Phrase::unspoken(Reference::Amount(Number::ZERO, Dimension::default()))
}
