//! The type and unit checker, which turns a space and one problem into a Model.
//!
//! Declarations may come in any order, and types and givens may depend on each other, so each is
//! resolved when first needed, and evaluated there and then by the Model's interpreter. An
//! expression with an error has type `Unknown`, which fits everywhere and so causes no more.

mod arithmetic;
mod call;
mod compare;
mod comprehension;
mod declare;
mod def;
mod domain;
mod expr;
mod filling;
mod implementation;
mod measure;
mod mutation;
mod operator;
mod place;
mod rule;
mod scope;
mod spread;
mod statement;
mod table;
mod ty;
mod world;

use polya_base::{Budget, Diagnostic, Limit, Span, limits};
use polya_model::{Expr, Interpreter, Model, Stop, Value};
use rustc_hash::FxHashMap;

use crate::ast::{self, Item};
use declare::Declaration;
use def::Recursion;
use measure::Units;
use scope::Scope;
pub use ty::Ty;

pub struct Job<'a> {
    /// The space, the problem and the test, as far as there are any.
    pub blocks: Vec<&'a ast::Block>,
    /// The first layer whose `expect` lines count: a test inherits none.
    pub expects_from: usize,
    pub units: Vec<&'a ast::UnitDeclaration>,
    /// Every space that a `by` may name.
    pub spaces: Vec<&'a ast::Block>,
    pub settings: &'a [ast::Setting],
    /// Conditions from outside the file, to be checked against it.
    pub conditions: &'a [ast::world::Condition],
    /// Whether it is in order for things to be left for a problem to set.
    pub open: bool,
    /// Whether the problem is one that a `by` poses.
    pub posed: bool,
}

pub struct Checked {
    /// Present if there was no error and nothing was left unset.
    pub model: Option<Model>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An expression with its type.
#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Ty,
}

struct Checker<'a> {
    job: &'a Job<'a>,
    budget: &'a Budget,
    model: Model,
    declarations: FxHashMap<&'a str, Declaration<'a>>,
    /// The declarations being resolved, outermost first.
    resolving: Vec<&'a str>,
    /// Each name's settings, with the layer that they are in: space, problem or outside.
    settings: FxHashMap<&'a str, Vec<(usize, &'a ast::Setting)>>,
    /// For each object, the type that first lists it and that type's layer.
    homes: Vec<(Option<&'a str>, usize)>,
    /// For each type, what its members are.
    member_types: Vec<Ty>,
    units: Units,
    recursion: Recursion,
    cost_type: Ty,
    /// What durations and deadlines are, which `tick` decides.
    time_type: Ty,
    scope: Scope,
    probes: Vec<ast::Block>,
    diagnostics: Vec<Diagnostic>,
    /// Something has no value, through an error or because the job is open.
    incomplete: bool,
    limit: Option<Limit>,
    /// Small pieces of work, none of which would look at the budget by itself.
    ticks: u32,
}

/// Also gives a *probe* for each `by`: its problem, with placeholders for what depends on the step.
pub fn check(job: &Job<'_>, budget: &Budget) -> Result<(Checked, Vec<ast::Block>), Limit> {
    let budget = &budget.all_or_nothing();
    let mut checker = Checker {
        job,
        budget,
        model: Model::default(),
        declarations: FxHashMap::default(),
        resolving: Vec::new(),
        settings: FxHashMap::default(),
        homes: Vec::new(),
        member_types: Vec::new(),
        units: Units::default(),
        recursion: Recursion::default(),
        cost_type: Ty::Number(None),
        time_type: Ty::pure(),
        scope: Scope::default(),
        probes: Vec::new(),
        diagnostics: Vec::new(),
        incomplete: false,
        limit: None,
        ticks: 0,
    };
    checker.scoped(Checker::everything);
    if let Some(limit) = checker.limit {
        budget.discard(checker);
        return Err(limit);
    }
    let model = (!checker.incomplete).then_some(checker.model);
    Ok((Checked { model, diagnostics: checker.diagnostics }, checker.probes))
}

impl<'a> Checker<'a> {
    /// Every item, with its layer.
    fn items(&self) -> impl Iterator<Item = (usize, &'a Item)> + use<'a> {
        self.job
            .blocks
            .iter()
            .enumerate()
            .flat_map(|(layer, block)| block.items.iter().map(move |item| (layer, item)))
    }

    fn everything(&mut self) {
        let (space, problem) = (self.job.blocks[0], self.job.blocks[self.job.blocks.len() - 1]);
        self.model.space = space.name.text.clone();
        self.model.problem = problem.name.text.clone();
        self.model.description = space.description.clone();
        self.declare_units();
        self.declare_names();
        for (_, item) in self.items() {
            if let Item::Type(name, _)
            | Item::Def(name, ..)
            | Item::Given(ast::Table { name, .. })
            | Item::State(ast::Table { name, .. }) = item
            {
                self.resolve(&name.text, name.span);
            }
            if self.limit.is_some() {
                return;
            }
        }
        self.clock();
        let operators = self.operators();
        self.world(&operators);
        self.choose_units();
        for (layer, item) in self.items() {
            self.scoped(|checker| checker.rule(item, layer, &operators));
        }
        self.refuse_misplaced_draws();
        if self.needs_no_goal() {
            return;
        }
        // `goal = ...` has been reported as a stray setting.
        if self.model.goals.is_empty()
            && (self.job.open
                || self.settings.contains_key("goal") && !self.declarations.contains_key("goal"))
        {
            self.incomplete = true;
        } else if self.model.goals.is_empty() {
            self.error(
                problem.name.span,
                format!("`{}` has no goal", problem.name.text),
                "add `goal condition` to the space or the problem",
            );
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.scope.diagnostics.push(Diagnostic::error(span, message).help(help));
        self.scope.gaps += 1;
    }

    /// Whether a repair for a further error is not worth looking for: it would not be shown, or too
    /// many names have been gone through.
    fn has_errors_enough(&self) -> bool {
        const MOST_COMPARED: usize = 200_000;
        let enough = limits::ERRORS.min(MOST_COMPARED.div_ceil(self.declarations.len().max(1)));
        let all = self.diagnostics.iter().rev().take(4 * limits::ERRORS);
        self.limit.is_some() || all.filter(|one| one.is_error()).count() >= enough
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.scope.diagnostics.push(Diagnostic::warning(span, message).help(help));
    }

    /// Reports an error, and stands in for the expression that had it.
    fn fail(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Typed {
        self.error(span, message, help);
        self.unknown(span)
    }

    fn unknown(&mut self, span: Span) -> Typed {
        self.scope.gaps += 1;
        Typed { expr: Expr::constant(Value::None, span), ty: Ty::Unknown }
    }

    /// Runs the interpreter on the Model so far, and reports what stops it.
    fn interpret<T>(&mut self, run: impl FnOnce(Interpreter<'_>) -> Result<T, Stop>) -> Option<T> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(256) {
            self.limit = self.limit.or(self.budget.check().err());
        }
        match self.limit.map_or_else(
            || run(Interpreter::new(&self.model, self.budget)),
            |limit| Err(limit.into()),
        ) {
            Ok(result) => return Some(result),
            Err(Stop::Limit(limit)) => self.limit = Some(limit),
            Err(Stop::Fault(fault)) => self
                .scope
                .diagnostics
                .push(fault.0.help("correct the data, or guard the expression with `if ... else`")),
        }
        self.scope.gaps += 1;
        None
    }

    /// Refuses an expression that reads the state, where only fixed facts make sense.
    fn is_static(&mut self, expr: &Expr) -> bool {
        let read = self.model.state_read(expr);
        if let Some((name, span)) = self.draw_read(expr, |_| true) {
            let message =
                format!("a fixed value is needed here, but `{name}` is drawn at every step");
            self.error(span, message, "use a given here");
        } else if let Some(span) = read {
            self.error(
                span,
                "only givens can be used here, not the state",
                "use a fixed value here, and test the state with `require` or `goal`",
            );
        }
        read.is_none()
    }

    /// Checks an expression with `check`, and evaluates it if it is sound and fixed.
    fn constant(&mut self, check: impl FnOnce(&mut Self) -> Typed) -> (Option<Value>, Ty) {
        let mark = self.scope.mark();
        let typed = check(self);
        (self.value_since(mark, &typed.expr), typed.ty)
    }

    /// The value of an expression whose checking began at `mark`.
    fn value_since(&mut self, mark: scope::Mark, expr: &Expr) -> Option<Value> {
        if let Some(span) = mark.outer_local(expr) {
            self.error(
                span,
                "a fixed value is needed here",
                "write it out or use a whole type, \
                 and narrow it down with `require`, `for` or `all(...)`",
            );
        }
        if let Some(span) = self.recursion.unfinished_call(expr) {
            self.error(
                span,
                "a fixed value is needed here, not a recursive call",
                "work entry by entry with `all(...)`",
            );
        }
        (self.is_static(expr) && self.scope.sound_since(mark))
            .then(|| self.interpret(|i| i.evaluate(expr, &[], &[])))?
    }
}
