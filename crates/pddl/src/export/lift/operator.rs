//! An operator's statements, run in order, as one precondition and simultaneous effects.

use polya_base::{Number, Span};
use polya_model::{
    Expr, ExprKind, Function, OperatorId, Pattern, Place, Root, Statement, Target, Value,
    VariableId,
};

use super::state::{Assignment, Encoding};
use super::value::{constant, of_truth, only_if, product};
use super::{Case, Leaf, Lifted, Lifter, Unfit};
use crate::export::draft::{Action, Change, Effect};
use crate::export::formula::{FALSE, Formula, Quantity, TRUE, Term, VarId};

/// The loops and conditions round a statement.
type Path = Case<()>;

/// The sum of the costs that have run, if any has.
type Prices = Vec<Case<Option<Leaf>>>;

impl Lifter<'_> {
    pub(super) fn operator(&mut self, id: OperatorId, legal: &Formula) -> Lifted<()> {
        let operator = &self.model[id];
        self.context = &operator.name;
        self.writes.clear();
        self.known.clear();
        let Some(parameters) = self.bind_parameters(&operator.parameters)? else { return Ok(()) };
        let mut prices = vec![Case::always(None)];
        let (always, last) = (Case::always(()), operator.body.split_last());
        // `together` is PDDL's own way, if it comes last and nothing else changes the state.
        let is_simultaneous = matches!(last, Some((Statement::Together(_), _)));
        if let Some((Statement::Together(effects), before)) = last {
            self.block(before, &always, &mut prices)?;
            if !self.writes.is_empty() {
                return Err(Unfit::Construct);
            }
            self.visible = Some(0);
            self.block(effects, &always, &mut prices)?;
            self.visible = None;
        } else {
            self.block(&operator.body, &always, &mut prices)?;
        }
        if self.known.contains(&FALSE) {
            return Ok(());
        }
        let mut effects = Vec::new();

        for at in 0..self.writes.len() {
            self.effects(at, is_simultaneous, &mut effects)?;
        }
        let action = Action {
            name: operator.name.clone(),
            origin: Some((id, Vec::new())),
            parameters,
            precondition: Formula::all(self.known.clone()).and(legal),
            effects,
            cost: Quantity::Constant(Number::ONE),
        };
        let mut priced = Vec::new();
        for Case { vars, when, value } in prices {
            let cost = match value {
                Some(leaf) => self.quantity(&leaf, self.model.default_cost())?,
                None => Some(Quantity::Constant(Number::ONE)),
            };
            priced.extend(cost.map(|cost| (vars, when, cost)));
        }
        self.draft.add_priced(&action, priced);
        Ok(())
    }

    pub(super) fn require(&mut self, condition: Formula, path: &Path) {
        let needed = self.draft.forall(&path.vars, Formula::any([!path.when.clone(), condition]));
        self.known.extend(needed.given(&self.known).into_conjuncts());
    }

    fn block(&mut self, body: &[Statement], path: &Path, prices: &mut Prices) -> Lifted<()> {
        for statement in body {
            if path.when != FALSE && !self.known.contains(&FALSE) {
                self.statement(statement, path, prices)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, path: &Path, prices: &mut Prices) -> Lifted<()> {
        match statement {
            Statement::Require(condition) => {
                for part in condition.conjuncts() {
                    if !self.known.contains(&FALSE) {
                        let part = self.condition(part)?;
                        self.require(part, path);
                    }
                }
            }
            Statement::Let(pattern, expr) => {
                let cases = self.cases(expr)?;
                self.bind(pattern, cases, expr.span)?;
            }
            Statement::If(condition, yes, no) => {
                let condition = self.condition(condition)?;
                for (when, body) in [(condition.clone(), yes), (!condition, no)] {
                    let path = Case { when: path.when.and(&when), ..path.clone() };
                    self.scoped(|lifter| lifter.block(body, &path, prices))?;
                }
            }
            Statement::For(pattern, collection, body) => {
                self.scoped(|lifter| lifter.repeat(pattern, collection, body, path, prices))?;
            }
            Statement::Cost(expr) => *prices = self.charge(expr, path, prices)?,
            Statement::Assign(target, expr) => self.assignment(target, expr, path)?,
            Statement::Update(place, function, arguments) => {
                self.update(place, *function, arguments, path)?
            }
            Statement::Evaluate(_) | Statement::Together(_) => return Err(Unfit::Construct),
        }
        Ok(())
    }

    /// A loop is a `forall` if no round can see what another does: that is so if all uses of
    /// each table that it changes have the loop's variable as the same key.
    fn repeat(
        &mut self,
        pattern: &Pattern,
        collection: &Expr,
        body: &[Statement],
        path: &Path,
        prices: &mut Prices,
    ) -> Lifted<()> {
        let Some((var, present)) = self.range_over(pattern, collection)? else { return Ok(()) };
        let (writes, accesses) = (self.writes.len(), self.accesses.len());
        let inner = path.with(&Case { vars: vec![var], when: present, value: () }, ());
        self.block(body, &inner, prices)?;
        for write in &mut self.writes[writes..] {
            write.value.is_looped = true;
            let Assignment { variable, keys, .. } = &write.value;
            let is_truth = matches!(self.encodings[variable.index()].1, Encoding::Truth);
            let uses = || self.accesses[accesses..].iter().filter(|access| access.0 == *variable);
            let is_apart = (0..keys.len()).any(|at| uses().all(|access| access.1[at] == Some(var)));
            if !(is_apart || is_truth && self.visible.is_some()) {
                return Err(Unfit::Construct);
            }
            write.vars.insert(0, var);
        }
        Ok(())
    }

    fn charge(&mut self, expr: &Expr, path: &Path, prices: &Prices) -> Lifted<Prices> {
        if !path.vars.is_empty() {
            return Err(Unfit::Construct);
        }
        let visible = self.visible.replace(0);
        let amounts = only_if(&path.when, self.cases(expr)?);
        self.visible = visible;
        let mut sums = only_if(&!path.when.clone(), prices.clone());
        for price in prices {
            let so_far = price.value.clone().map(|leaf| price.clone().map(|_| leaf));
            let added = match so_far {
                Some(so_far) => {
                    self.arithmetic(Function::Add, vec![so_far], amounts.clone(), expr.span)?
                }
                None => only_if(&price.when, amounts.clone()),
            };
            sums.extend(added.into_iter().map(|case| self.close(case).map(Some)));
        }
        product(std::slice::from_ref(&sums))?;
        Ok(sums)
    }

    fn place(&mut self, place: &Place) -> Lifted<(VariableId, Vec<Vec<Case>>)> {
        match &place.root {
            Root::State(variable, keys) if place.path.is_empty() => {
                Ok((*variable, self.operands(keys)?))
            }
            _ => Err(Unfit::Construct),
        }
    }

    fn assignment(&mut self, target: &Target, expr: &Expr, path: &Path) -> Lifted<()> {
        if let Target::Place(place @ Place { root: Root::State(variable, _), .. }) = target
            && let Encoding::Set(members) = &self.encodings[variable.index()].1
        {
            if members.is_empty() {
                return Ok(());
            }
            let var = self.draft.var("member", members.clone(), false);
            let truth = of_truth(self.member(&self.variable(var), expr)?);
            return self.set_members(place, var, &truth, path);
        }
        let mut pairs = Vec::new();
        self.pair_off(target, expr, &mut pairs)?;
        for (place, values) in pairs {
            let (variable, keys) = self.place(place)?;
            self.assign(variable, &keys, &values, path, None, place.span)?;
        }
        Ok(())
    }

    /// Each place of a target, with its value.
    fn pair_off<'t>(
        &mut self,
        target: &'t Target,
        expr: &Expr,
        pairs: &mut Vec<(&'t Place, Vec<Case>)>,
    ) -> Lifted<()> {
        match (target, &expr.kind) {
            (Target::Place(place), _) => pairs.push((place, self.cases(expr)?)),
            (
                Target::Tuple(targets),
                ExprKind::Apply(Function::MakeTuple | Function::MakeList, parts),
            ) if targets.len() == parts.len() => {
                for (target, part) in targets.iter().zip(parts) {
                    self.pair_off(target, part, pairs)?;
                }
            }
            _ => return Err(Unfit::Construct),
        }
        Ok(())
    }

    fn set_members(
        &mut self,
        place: &Place,
        var: VarId,
        truth: &[Case],
        path: &Path,
    ) -> Lifted<()> {
        let (variable, mut keys) = self.place(place)?;
        keys.push(vec![Case::always(Leaf::Fixed(self.variable(var)))]);
        self.assign(variable, &keys, truth, path, Some(var), place.span)
    }

    /// `each` is a variable that the assignment is made for every value of.
    fn assign(
        &mut self,
        variable: VariableId,
        keys: &[Vec<Case>],
        values: &[Case],
        path: &Path,
        each: Option<VarId>,
        span: Span,
    ) -> Lifted<()> {
        // Within `together`, true beats false only entry by entry, not member by member.
        if self.visible.is_some()
            && !matches!(self.encodings[variable.index()].1, Encoding::Truth | Encoding::Number)
        {
            return Err(Unfit::Construct);
        }
        for key in self.keys(keys, &self.columns_of(variable))? {
            self.note_access(variable, &key.value);
            for value in values {
                let keys = key.value.clone();
                let assignment = Assignment {
                    variable,
                    keys,
                    value: value.value.clone(),
                    is_looped: each.is_some(),
                    span,
                };
                let mut write = key.with(value, assignment);
                write.when = path.when.and(&write.when);
                write.vars.extend(each);
                self.writes.extend((write.when != FALSE).then_some(write));
            }
        }
        Ok(())
    }

    fn update(
        &mut self,
        place: &Place,
        function: Function,
        arguments: &[Expr],
        path: &Path,
    ) -> Lifted<()> {
        let (span, (variable, keys)) = (place.span, self.place(place)?);
        let truth = [constant(Value::Bool(function == Function::Union))];
        match (&self.encodings[variable.index()].1, function, arguments) {
            (Encoding::Set(_), Function::Remove, [item]) => {
                let keys = [keys, vec![self.cases(item)?]].concat();
                self.assign(variable, &keys, &truth, path, None, span)
            }
            (Encoding::Set(_), Function::Union | Function::Difference, [set]) => match &set.kind {
                ExprKind::Apply(Function::MakeSet, items) if items.len() == 1 => {
                    let keys = [keys, vec![self.cases(&items[0])?]].concat();
                    self.assign(variable, &keys, &truth, path, None, span)
                }
                _ => {
                    let Some((var, present)) = self.some_member("member", set)? else {
                        return Ok(());
                    };
                    self.set_members(place, var, &only_if(&present, truth.into()), path)
                }
            },
            (Encoding::Number | Encoding::Choice(_), _, [operand]) => {
                let operand = self.cases(operand)?;
                // An update builds on the latest value, even within `together`.
                let visible = self.visible.take();
                let old = self.read(variable, &keys, span)?;
                self.visible = visible;
                let values = self.arithmetic(function, old, operand, span)?;
                self.assign(variable, &keys, &values, path, None, span)
            }
            _ => Err(Unfit::Construct),
        }
    }

    /// That no later assignment replaces this one. Adding beats deleting, so for an atom only a
    /// later deletion matters.
    fn survives(&mut self, at: usize) -> Lifted<Formula> {
        let (write, mut parts) = (self.writes[at].clone(), Vec::new());
        let Assignment { variable, keys, value, span, .. } = &write.value;
        for later in at + 1..self.writes.len() {
            let later = self.writes[later].clone();
            let is_harmless = later.value.value == *value
                && !matches!(value, Leaf::Number(_))
                && later.vars.is_empty();
            if later.value.variable == *variable && !is_harmless {
                let hits = later.when.and(&self.same_keys(keys, &later.value.keys, *span)?);
                let hits = hits.given(&write.when.clone().into_conjuncts());
                let own: Vec<_> =
                    later.vars.into_iter().filter(|var| !write.vars.contains(var)).collect();
                parts.push(!self.draft.exists(&own, hits));
            }
        }
        Ok(Formula::all(parts))
    }

    fn effects(&mut self, at: usize, is_simultaneous: bool, out: &mut Vec<Effect>) -> Lifted<()> {
        let write = self.writes[at].clone();
        let Assignment { variable, keys, value, .. } = &write.value;
        let (mut atom, encoding) =
            (self.atom(*variable, keys), self.encodings[variable.index()].1.clone());
        let first = out.len();
        let survives = self.survives(at)?;
        let lasting = Case { when: write.when.and(&survives), ..write.clone() };
        let mut push = |case: Case<Change>, atom| {
            out.push(Effect { vars: case.vars, when: case.when, atom, change: case.value })
        };
        match (encoding, value) {
            (Encoding::Truth | Encoding::Set(_), Leaf::Fixed(table)) => {
                let truth = Case { when: self.holds(table), ..Case::always(()) };
                let adding = if is_simultaneous { &write } else { &lasting };
                push(adding.with(&truth, Change::Set(true)), atom.clone());
                push(write.with(&Case { when: !truth.when, ..truth }, Change::Set(false)), atom);
            }
            (Encoding::Choice(values), Leaf::Fixed(table)) => {
                let old = self.known_value(&atom).map(Case::always).unwrap_or_else(|| {
                    let var =
                        self.draft.var(&self.model[*variable].signature.name, values.clone(), true);
                    Case { vars: vec![var], when: TRUE, value: Term::Var(var) }
                });
                let mut deleted = atom.clone();
                deleted.terms.push(old.value.clone());
                push(write.with(&old, Change::Set(false)), deleted);
                let new = self.term(table, &values).ok_or(Unfit::Construct)?;
                atom.terms.push(new.value.clone());
                push(lasting.with(&new, Change::Set(true)), atom);
            }
            (Encoding::Number, _) => {
                let amount = self.quantity(value, Number::ONE)?.ok_or(Unfit::Construct)?;
                self.keep_in_range(&lasting)?;
                push(lasting.map(|_| Change::Assign(amount)), atom);
            }
            _ => return Err(Unfit::Construct),
        }
        let tidy = |effect: Effect| {
            let is_used = |var: &VarId| {
                effect.atom.terms.contains(&Term::Var(*var))
                    || matches!(&effect.change, Change::Assign(value) if value.mentions(*var))
            };
            let (vars, unused): (Vec<_>, Vec<_>) = effect.vars.iter().partition(|var| is_used(var));
            Effect {
                vars,
                when: self.draft.exists(&unused, effect.when).given(&self.known),
                ..effect
            }
        };
        let made: Vec<_> =
            out.drain(first..).map(tidy).filter(|effect| effect.when != FALSE).collect();
        out.extend(made);
        Ok(())
    }
}
