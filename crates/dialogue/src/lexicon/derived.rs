//! The words that a file has without a `words` block: its names and descriptions.

use polya_base::{Budget, Span};
use polya_model::{
    Comparison, DefId, Domain, Expr, ExprKind, GivenId, Interpreter, LocalId, Measure, Model,
    ObjectId, Operator, OperatorId, Parameter, Piece, Root, Signature, Statement, Style, Target,
    Type, TypeId, Value, VariableId, WordKind,
};

use super::declared::frame;
use super::{Draft, Sense, invent, sorts};
use crate::english::{self, Form, PREPOSITIONS};

/// The most members of a type, such as cells, whose spellings become names.
const MOST_NAMED: usize = 1000;

/// A given, a state variable or a definition.
struct Table {
    name: String,
    parameters: Vec<Parameter>,
    /// Its entry for the parameters.
    entry: Expr,
    domain: Domain<Expr>,
}

struct Deriver<'m> {
    model: &'m mut Model,
    /// The types that tables or operators are about; others only list values, such as colours.
    subjects: Vec<TypeId>,
    drafts: Vec<Draft>,
}

fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

fn locals(count: usize) -> Vec<Expr> {
    (0..count).map(|at| expr(ExprKind::Local(LocalId::new(at)))).collect()
}

fn compare(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    expr(ExprKind::Compare(left.into(), vec![(comparison, right)]))
}

fn parameter(ty: TypeId) -> Parameter {
    Parameter { name: "x".into(), domain: Domain::Member(ty), span: Span::default() }
}

/// A name in the notation as words: `fork_lift` and `ForkLift` are "fork lift".
fn spoken(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(if "_{}".contains(letter) { ' ' } else { letter });
    }
    text.trim().to_lowercase()
}

fn member_type(domain: &Domain<Expr>) -> Option<TypeId> {
    match domain {
        Domain::Member(ty) => Some(*ty),
        Domain::Optional(inner) | Domain::Set(inner) | Domain::List(inner, _) => member_type(inner),
        _ => None,
    }
}

fn tables(model: &Model, budget: &Budget) -> Vec<Table> {
    let table = |signature: &Signature, entry| Table {
        name: spoken(&signature.name),
        parameters: signature.key_types().map(parameter).collect(),
        entry: expr(entry),
        domain: signature.domain.clone(),
    };
    let variables = model.variables.iter().enumerate().map(|(at, variable)| {
        let keys = locals(variable.signature.keys.len());
        table(&variable.signature, ExprKind::State(VariableId::new(at), keys))
    });
    let givens = (0..model.givens.len()).map(GivenId::new).filter(|&id| !model.world.varies(id));
    let givens = givens.map(|id| {
        table(&model[id].signature, ExprKind::Given(id, locals(model[id].signature.keys.len())))
    });
    // A definition does not record its type, so one value of it must show that it is a condition.
    let conditions = model.defs.iter().enumerate().filter_map(|(at, def)| {
        let first = |each: &Parameter| model[member_type(&each.domain)?].members.first().cloned();
        let arguments: Vec<_> = def.parameters.iter().map(first).collect::<Option<_>>()?;
        let entry = expr(ExprKind::Call(DefId::new(at), locals(arguments.len())));
        let value = Interpreter::new(model, budget).evaluate(&entry, &model.initial, &arguments);
        let reads_draw = |kind: &ExprKind| {
            matches!(kind, ExprKind::Given(given, _) if model.world.varies(*given)).then_some(())
        };
        let is_plain = model.find_within(&entry, reads_draw).is_none();
        let (name, parameters) = (spoken(&def.name), def.parameters.clone());
        (is_plain && matches!(value, Ok(Value::Bool(_)))).then_some(Table {
            name,
            parameters,
            entry,
            domain: Domain::Bool,
        })
    });
    variables.chain(givens).chain(conditions).collect()
}

pub fn words(model: &mut Model, budget: &Budget) -> Vec<Draft> {
    let tables = tables(model, budget);
    let parameters = tables.iter().flat_map(|table| &table.parameters);
    let parameters = parameters.chain(model.operators.iter().flat_map(|each| &each.parameters));
    let subjects = parameters.filter_map(|each| member_type(&each.domain)).collect();
    let mut deriver = Deriver { model, subjects, drafts: Vec::new() };
    deriver.names();
    tables.into_iter().filter(|table| !table.name.is_empty()).for_each(|each| deriver.table(each));
    for (at, operator) in deriver.model.operators.clone().iter().enumerate() {
        deriver.operator(OperatorId::new(at), operator);
    }
    deriver.goals();
    deriver.drafts.into_iter().map(|draft| Draft { is_derived: true, ..draft }).collect()
}

/// A description as a command, if it shows each parameter once and nothing else.
fn command(description: &[Piece], parameters: usize) -> Option<String> {
    let text = frame(description, parameters)?.to_lowercase();
    let text = text.trim_end_matches(['.', '!']).replace("the {", "{");
    let has_each = (0..parameters).all(|at| text.matches(&format!("{{{at}}}")).count() == 1);
    (has_each && text.starts_with(char::is_alphabetic)).then_some(text)
}

/// Ways to say `name(a, b)`.
fn commands(name: &str, description: &[Piece], all: &[Parameter]) -> Vec<String> {
    let (name, parameters) = (spoken(name), all.len());
    let links: &[&str] = match parameters {
        0 => &[""],
        1 => &[" {0}", " to {0}"],
        2 => &[" {0} to {1}", " {0} in {1}", " {0} on {1}", " {0} with {1}", " from {0} to {1}"],
        3 => &[" {0} from {1} to {2}"],
        _ => &[],
    };
    let described = command(description, parameters);
    // Other prepositions might turn round the arguments that a description has put in order.
    let links = if described.is_some() && parameters > 1 { &[] } else { links };
    let listed: String = (0..parameters).map(|at| format!(" {{{at}}}")).collect();
    let marked = |(at, own): (usize, &Parameter)| match PREPOSITIONS.contains(&own.name.as_str()) {
        true => format!(" {} {{{at}}}", own.name),
        false => format!(" {{{at}}}"),
    };
    let marked: String = all.iter().enumerate().map(marked).collect();
    // So might they those that the parameters' own names have, as in `move(to, from)`.
    let (first, links) = if marked == listed {
        (None, links)
    } else {
        (Some(format!("{name}{marked}")), &links[..usize::from(parameters == 1)])
    };
    let named = links.iter().copied().chain([listed.as_str()]).map(|link| format!("{name}{link}"));
    described.into_iter().chain(first).chain(named).collect()
}

impl Deriver<'_> {
    fn define(&mut self, kind: WordKind, phrases: &[&str], parameters: &[Parameter], body: Expr) {
        let draft = Draft::defined(self.model, kind, phrases[0], parameters, body);
        self.drafts.push(Draft { phrases: phrases.iter().map(|&p| p.into()).collect(), ..draft });
    }

    fn name(&mut self, phrase: &str, value: Value) {
        self.drafts.push(Draft::new(WordKind::Name, phrase, Vec::new(), Sense::Name(value)));
    }

    fn names(&mut self) {
        for (at, name) in self.model.objects.clone().iter().enumerate() {
            if !name.starts_with('(') {
                self.name(&spoken(name), Value::Object(ObjectId::new(at)));
            }
        }
        for (at, ty) in self.model.types.clone().iter().enumerate() {
            let Some(name) = &ty.name else { continue };
            if self.subjects.contains(&TypeId::new(at)) {
                let always = Expr::constant(Value::Bool(true), Span::default());
                self.define(
                    WordKind::Noun,
                    &[&spoken(name)],
                    &[parameter(TypeId::new(at))],
                    always,
                );
            }
            let tuples = ty.members.iter().filter(|member| matches!(member, Value::Tuple(_)));
            for tuple in tuples.take(MOST_NAMED) {
                let is_new =
                    |draft: &Draft| !matches!(&draft.case.sense, Sense::Name(v) if v == tuple);
                if self.drafts.iter().all(is_new) {
                    self.name(&self.model.show(tuple, &ty.measure, Style::Prose), tuple.clone());
                }
            }
        }
    }

    fn table(&mut self, Table { name, parameters, entry, domain }: Table) {
        let name = name.strip_prefix("is ").unwrap_or(&name);
        match (&domain, parameters.len()) {
            (Domain::Bool, 0) => self.fact(name, entry),
            (Domain::Bool, 1) => {
                match verb(name, &[Form::Ing]).or(preposition(name).map(|_| name.into())) {
                    Some(_) => self.relation(name, &parameters, entry),
                    None => self.define(WordKind::Adjective, &[name], &parameters, entry),
                }
            }
            (Domain::Bool, 2) => self.relation(name, &parameters, entry),
            (_, 0 | 1) => {
                self.define(WordKind::Attribute, &[name], &parameters, entry.clone());
                let measure = domain.measure(self.model);
                self.drafts
                    .last_mut()
                    .into_iter()
                    .for_each(|draft| draft.measure = measure.clone());
                if let Some(ty) = member_type(&domain) {
                    self.values(name, &parameters, entry, &domain, ty);
                }
            }
            _ => {}
        }
    }

    /// `lamp_on` says that the lamp is on, and `busy` that the agent is.
    fn fact(&mut self, name: &str, entry: Expr) {
        let Some((subject, adjective)) = name.rsplit_once(' ') else {
            return self.define(WordKind::Adjective, &[name], &[], entry);
        };
        let subject = subject.trim_end_matches(" is");
        let known = self.drafts.iter().find_map(|draft| match &draft.case.sense {
            Sense::Name(value) if draft.phrases[0] == subject => Some(value.clone()),
            _ => None,
        });
        let thing = known.unwrap_or_else(|| {
            let thing = invent(self.model, subject);
            self.name(subject, thing.clone());
            thing
        });
        let members = [thing].into_iter().collect();
        self.model.types.push(Type { name: None, members, measure: Measure::Pure });
        let only = parameter(TypeId::new(self.model.types.len() - 1));
        self.define(WordKind::Adjective, &[adjective], &[only], entry);
    }

    /// The words for a table whose values are members of `ty`, or collections of them.
    fn values(
        &mut self,
        name: &str,
        keys: &[Parameter],
        entry: Expr,
        domain: &Domain<Expr>,
        ty: TypeId,
    ) {
        let has = |value: Expr| match domain {
            Domain::Set(_) | Domain::List(..) => compare(value, Comparison::In, entry.clone()),
            _ => compare(entry.clone(), Comparison::Equal, value),
        };
        let is_verb = verb(name, &[Form::Ing, Form::Participle, Form::S]).is_some();
        if preposition(name).is_some() || is_verb {
            let value = expr(ExprKind::Local(LocalId::new(keys.len())));
            self.relation(name, &[keys, &[parameter(ty)]].concat(), has(value));
        }
        if !self.subjects.contains(&ty) && !keys.is_empty() {
            for member in self.model[ty].members.clone() {
                if let Value::Object(object) = member {
                    let (name, value) =
                        (spoken(&self.model[object]), Expr::constant(member, entry.span));
                    self.define(WordKind::Adjective, &[&name], keys, has(value));
                }
            }
        }
    }

    fn relation(&mut self, name: &str, parameters: &[Parameter], body: Expr) {
        if let Some(phrases) = preposition(name) {
            self.define(WordKind::Preposition, &phrases, parameters, body.clone());
            if phrases.contains(&"at") && parameters.len() == 1 {
                self.define(WordKind::Action, &["go to {0}", "move to {0}"], parameters, body);
            }
        } else if name.ends_with("ed") && parameters.len() == 2 {
            self.define(WordKind::Preposition, &[&format!("{name} to")], parameters, body);
        } else {
            let base = verb(name, &[Form::S, Form::Ing, Form::Participle]);
            // "Carrying" and "loving" look alike, so the verb may have lost an "e".
            let phrases =
                base.map_or(vec![name.to_owned()], |base| vec![base.clone(), format!("{base}e")]);
            let phrases: Vec<_> = phrases.iter().map(String::as_str).collect();
            self.define(WordKind::Verb, &phrases, parameters, body);
        }
    }

    fn operator(&mut self, id: OperatorId, operator: &Operator) {
        let arity = operator.parameters.len();
        let phrases = commands(&operator.name, &operator.description, &operator.parameters);
        let sense = Sense::Step(id, locals(arity));
        let draft =
            Draft::new(WordKind::Action, "", sorts(self.model, &operator.parameters), sense);
        self.drafts.push(Draft { phrases, ..draft });
        if let Some(result) = result(self.model, operator).filter(|_| arity == 1) {
            let name = spoken(&operator.name);
            let done = english::verb_form(&name, Form::Participle);
            let is_taken =
                |draft: &Draft| draft.kind == WordKind::Adjective && draft.phrases[0] == name;
            if !self.drafts.iter().any(is_taken) {
                // "Empty" and "open" are verbs and adjectives; "filled" is in use as a passive.
                let phrases = if done == name { vec![] } else { vec![name.as_str()] };
                phrases.iter().for_each(|phrase| {
                    self.define(
                        WordKind::Adjective,
                        &[phrase],
                        &operator.parameters,
                        result.clone(),
                    )
                });
            }
        }
    }

    fn goals(&mut self) {
        for desire in self.model.world.desires.clone() {
            let phrases = commands(&desire.name, &desire.description, &desire.parameters);
            let phrases: Vec<_> = phrases.iter().map(String::as_str).collect();
            self.define(WordKind::Action, &phrases, &desire.parameters, desire.achieved);
        }
        if !self.model.goals.is_empty() {
            let goal = expr(ExprKind::And(self.model.goals.clone()));
            let phrases = ["reach the goal", "achieve the goal", "solve the problem", "solve it"];
            self.define(WordKind::Action, &phrases, &[], goal);
        }
    }
}

fn preposition(name: &str) -> Option<Vec<&str>> {
    let ends = [name.split(' ').next(), name.split(' ').next_back()];
    match name {
        "at" | "location" | "position" | "place" | "where" => Some(vec!["at", "in"]),
        "in" | "inside" => Some(vec!["in", "inside"]),
        "adjacent" | "next" => Some(vec!["next to", "adjacent to"]),
        _ => ends.into_iter().flatten().any(|end| PREPOSITIONS.contains(&end)).then(|| vec![name]),
    }
}

fn verb(name: &str, forms: &[Form]) -> Option<String> {
    forms.iter().find_map(|&form| english::verb_base(name, form))
}

/// What holds after an operator that only sets its argument's entries to fixed values.
fn result(model: &Model, operator: &Operator) -> Option<Expr> {
    let mut settings = Vec::new();
    for statement in &operator.body {
        match statement {
            Statement::Require(_) | Statement::Cost(_) => {}
            Statement::Assign(Target::Place(place), value) if model.state_read(value).is_none() => {
                let Root::State(variable, keys) = &place.root else { return None };
                let is_own = matches!(&keys[..], [Expr { kind: ExprKind::Local(LocalId(0)), .. }]);
                let entry = expr(ExprKind::State(*variable, keys.clone()));
                settings.push(
                    (is_own && place.path.is_empty())
                        .then_some(())
                        .map(|()| compare(entry, Comparison::Equal, value.clone()))?,
                );
            }
            _ => return None,
        }
    }
    (!settings.is_empty()).then(|| expr(ExprKind::And(settings)))
}
