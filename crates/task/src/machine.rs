//! Runs flat code.
//!
//! Each register has one *lane* for each state of a batch, and an instruction works on all the
//! lanes at once. That spreads the cost of decoding it over the batch, and lets the compiler use
//! vector instructions. With one lane, the same code is an ordinary interpreter.

pub(crate) mod batch;

use polya_base::Number;

use crate::compile::code::{Code, Exact, Instruction, Program, Term};
use crate::graph::Op;
use crate::{ActionId, Compiled, Cost, Edge, Rating, StateSpace, Successors, Trap, Verdict};

pub(crate) const WIDE: usize = 32;
/// Fewer states than this are quicker one at a time.
const WORTH_WIDE: usize = 5;

/// One bit for each lane.
type Mask = u32;

/// A [`Compiled`] query as a state space.
pub struct Machine<'c, C> {
    compiled: &'c Compiled,
    narrow: Lanes<1>,
    /// Made when first needed.
    wide: Option<Lanes<WIDE>>,
    sparse: bool,
    cost: std::marker::PhantomData<C>,
}

impl<'c, C: Cost> Machine<'c, C> {
    /// `None` unless `C` is whole exactly when the query has a cost step.
    pub fn new(compiled: &'c Compiled) -> Option<Self> {
        let machine = || Machine {
            compiled,
            narrow: Lanes::new(compiled),
            wide: None,
            sparse: compiled.index.is_sparse(),
            cost: Default::default(),
        };
        (C::WHOLE == compiled.cost_step().is_some()).then(machine)
    }

    /// Replaces `out` with the actions that apply in `state`, in order.
    pub fn applicable(&mut self, state: &[u64], out: &mut Vec<ActionId>) -> Result<(), Trap> {
        let (compiled, lanes) = (self.compiled, &mut self.narrow);
        out.clear();
        lanes.load(state);
        compiled.index.candidates([state].into_iter(), &mut lanes.candidates);
        lanes.step(compiled, &compiled.prologue, None)?;
        for at in 0..lanes.candidates.len() {
            let routine = &compiled.routines[lanes.candidates[at] as usize];
            let applies = lanes.step(compiled, &routine.program, Some(routine.action))?;
            out.extend(applies.then_some(routine.action));
        }
        Ok(())
    }

    /// Writes the successor to `out` and gives the cost, if the action applies in `state`.
    pub fn apply(
        &mut self,
        state: &[u64],
        action: ActionId,
        out: &mut [u64],
    ) -> Result<Option<C>, Trap> {
        let (compiled, lanes) = (self.compiled, &mut self.narrow);
        let Ok(at) = compiled.routines.binary_search_by_key(&action, |routine| routine.action)
        else {
            return Ok(None);
        };
        let routine = &compiled.routines[at];
        lanes.load(state);
        lanes.step(compiled, &compiled.prologue, None)?;
        if !lanes.step(compiled, &routine.program, Some(action))? {
            return Ok(None);
        }
        out.copy_from_slice(state);
        let get = |register: u32| lanes.registers[register as usize][0];
        for &(field, register) in compiled.stores(routine) {
            out[field.word as usize] = field.set(out[field.word as usize], get(register));
        }
        Ok(Some(C::from_parts(get(routine.cost[0]), get(routine.cost[1]))))
    }

    /// What a cost comes to in the Model's base units.
    pub fn worth(&self, cost: C) -> Option<Number> {
        cost.to_number()?.checked_mul(self.compiled.cost_step().unwrap_or(Number::ONE))
    }
}

impl<C: Cost> StateSpace for Machine<'_, C> {
    type Cost = C;

    fn width(&self) -> usize {
        self.compiled.layout.used.len()
    }

    fn bits(&self) -> u32 {
        self.compiled.layout.used[0]
    }

    fn starts(&self) -> &[u64] {
        &self.compiled.starts
    }

    fn uniform_cost(&self) -> Option<C> {
        let cost = self.compiled.uniform_cost?.checked_div(self.compiled.cost_step()?)?;
        Some(C::from_parts(cost.numerator(), cost.denominator()))
    }

    fn has_estimate(&self) -> bool {
        self.compiled.has_estimate
    }

    fn expand(&mut self, batch: &[u64], out: &mut Successors<C>) -> Result<(), Trap> {
        let (compiled, width) = (self.compiled, self.width());
        out.states.clear();
        out.edges.clear();
        for (at, chunk) in batch.chunks(WIDE * width).enumerate() {
            if self.sparse || chunk.len() < WORTH_WIDE * width {
                chunk.chunks(width).enumerate().try_for_each(|(lane, state)| {
                    self.narrow.expand(compiled, state, at * WIDE + lane, out)
                })?;
            } else {
                self.wide.get_or_insert_with(|| Lanes::new(compiled)).expand(
                    compiled,
                    chunk,
                    at * WIDE,
                    out,
                )?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, batch: &[u64], out: &mut Vec<Verdict>) -> Result<(), Trap> {
        let (compiled, width) = (self.compiled, self.width());
        for (at, chunk) in batch.chunks(WIDE * width).enumerate() {
            if chunk.len() < WORTH_WIDE * width {
                chunk.chunks(width).enumerate().try_for_each(|(lane, state)| {
                    self.narrow.judge(compiled, state, at * WIDE + lane, out)
                })?;
            } else {
                self.wide.get_or_insert_with(|| Lanes::new(compiled)).judge(
                    compiled,
                    chunk,
                    at * WIDE,
                    out,
                )?;
            }
        }
        Ok(())
    }

    fn rate(&mut self, state: &[u64]) -> Rating<C> {
        let (program, ([above, below], objections)) = &self.compiled.rating;
        let running = self.narrow.load(state);
        if self.narrow.run(&self.compiled.code, program, running).is_err() {
            return Rating { estimate: C::ZERO, objections: 0 };
        }
        let get = |register: &u32| self.narrow.registers[*register as usize][0];
        Rating {
            estimate: C::from_parts(get(above), get(below)).max(C::ZERO),
            objections: get(objections) as u32,
        }
    }

    fn rank(&self, action: ActionId) -> i32 {
        self.compiled.ranks[action.index()]
    }
}

struct Lanes<const N: usize> {
    registers: Vec<[i64; N]>,
    /// Each word of the states.
    words: Vec<[u64; N]>,
    candidates: Vec<u32>,
}

#[inline(always)]
fn mask<const N: usize>(truths: &[i64; N]) -> Mask {
    truths.iter().enumerate().fold(0, |mask, (lane, &truth)| mask | (truth as Mask & 1) << lane)
}

/// The lanes whose bits are set.
#[inline(always)]
fn lanes(mut mask: Mask) -> impl ExactSizeIterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let lane = mask.trailing_zeros();
        mask &= mask - 1;
        lane as usize
    })
}

/// `std::array::from_fn`, but sure to be inlined, so that its loop is vectorised.
#[inline(always)]
fn from_fn<T: Copy + Default, const N: usize>(value: impl Fn(usize) -> T) -> [T; N] {
    let mut values = [T::default(); N];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// Each arm writes its own result: one shared write would cost a copy of every register.
#[inline(always)]
fn binary<const N: usize>(registers: &mut [[i64; N]], op: Op, [to, a, b]: [u32; 3]) {
    #[inline(always)]
    fn each<const N: usize>(
        registers: &mut [[i64; N]],
        [to, a, b]: [usize; 3],
        op: impl Fn(i64, i64) -> i64,
    ) {
        let (a, b) = (&registers[a], &registers[b]);
        registers[to] = from_fn(|lane| op(a[lane], b[lane]));
    }
    let at = [to as usize, a as usize, b as usize];
    let rounds_up = |a: i64, b: i64| a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
    match op {
        Op::Add => each(registers, at, i64::wrapping_add),
        Op::Subtract => each(registers, at, i64::wrapping_sub),
        Op::Multiply => each(registers, at, i64::wrapping_mul),
        Op::Divide | Op::FloorDivide => each(registers, at, |a, b| {
            if b == 0 { 0 } else { a.wrapping_div(b) - i64::from(rounds_up(a, b)) }
        }),
        Op::Modulo => each(registers, at, |a, b| {
            if b == 0 { 0 } else { a.wrapping_rem(b) + b * i64::from(rounds_up(a, b)) }
        }),
        Op::Min => each(registers, at, i64::min),
        Op::Max => each(registers, at, i64::max),
        Op::Equal => each(registers, at, |a, b| (a == b).into()),
        Op::LessEqual => each(registers, at, |a, b| (a <= b).into()),
        Op::And => each(registers, at, |a, b| a & b),
        Op::Or => each(registers, at, |a, b| a | b),
    }
}

/// The result, or `i64::MIN`, which no number uses, on overflow.
#[inline(always)]
fn checked(op: Op, a: i64, b: i64) -> i64 {
    let result = match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        _ => a.checked_mul(b),
    };
    result.unwrap_or(i64::MIN)
}

impl Lanes<1> {
    /// Whether the state reaches the end of the program.
    fn step(
        &mut self,
        compiled: &Compiled,
        program: &Program,
        action: Option<ActionId>,
    ) -> Result<bool, Trap> {
        self.run(&compiled.code, program, 1)
            .map(|end| end != 0)
            .map_err(|_| Trap { source: 0, action })
    }
}

impl<const N: usize> Lanes<N> {
    fn new(compiled: &Compiled) -> Self {
        let registers = compiled.code.registers.iter().map(|&value| [value; N]).collect();
        Lanes { registers, words: vec![[0; N]; compiled.layout.used.len()], candidates: Vec::new() }
    }

    /// Takes in up to `N` states, and says which lanes hold them.
    fn load(&mut self, batch: &[u64]) -> Mask {
        let width = self.words.len();
        for (lane, state) in batch.chunks_exact(width).enumerate() {
            self.words.iter_mut().zip(state).for_each(|(word, &value)| word[lane] = value);
        }
        Mask::MAX >> (Mask::BITS as usize - batch.len() / width)
    }

    /// The lanes that reach the end of the program; or else those that meet an error.
    #[inline(always)]
    fn run(&mut self, code: &Code, program: &Program, mut running: Mask) -> Result<Mask, Mask> {
        let mut next = program.start;
        while next < program.end {
            let get = |register: u32| &self.registers[register as usize];
            next += 1;
            let mut failed = 0;
            match code.instructions[next as usize - 1] {
                Instruction::Load(to, field) => {
                    let field = code.fields[field as usize];
                    let words = &self.words[field.word as usize];
                    self.registers[to as usize] = from_fn(|lane| field.get(words[lane]));
                }
                Instruction::Not(to, a) => {
                    let a = get(a);
                    self.registers[to as usize] = from_fn(|lane| a[lane] ^ 1);
                }
                Instruction::Binary(op, to, a, b) => binary(&mut self.registers, op, [to, a, b]),
                Instruction::Checked(op, to, a, b) => {
                    let (a, b) = (get(a), get(b));
                    let value: [i64; N] = from_fn(|lane| checked(op, a[lane], b[lane]));
                    failed = mask::<N>(&from_fn(|lane| (value[lane] == i64::MIN).into()));
                    self.registers[to as usize] = value;
                }
                Instruction::IfElse(to, condition, yes, no) => {
                    let (condition, yes, no) = (get(condition), get(yes), get(no));
                    self.registers[to as usize] = from_fn(|lane| {
                        no[lane] ^ (yes[lane] ^ no[lane]) & condition[lane].wrapping_neg()
                    });
                }
                Instruction::Select(to, index, first, count) => {
                    let (index, options) =
                        (get(index), &code.options[first as usize..][..count as usize]);
                    let last = i64::from(count) - 1;
                    self.registers[to as usize] =
                        from_fn(|lane| get(options[index[lane].min(last).max(0) as usize])[lane]);
                }
                Instruction::Exact(index) => {
                    for lane in lanes(running) {
                        failed |=
                            Mask::from(self.exact(&code.exact[index as usize], lane).is_none())
                                << lane;
                    }
                }
                Instruction::Require(truth) => {
                    running &= mask(get(truth));
                    if running == 0 {
                        break;
                    }
                }
                Instruction::Fault(truth) => failed = mask(get(truth)),
                Instruction::Repeat(changed, start) if running & mask(get(changed)) != 0 => {
                    next = start
                }
                Instruction::Repeat(..) => {}
            }
            if running & failed != 0 {
                return Err(running & failed);
            }
        }
        Ok(running)
    }

    #[inline(never)]
    fn exact(&mut self, Exact { op, operands, result }: &Exact, lane: usize) -> Option<()> {
        let get = |register: u32| self.registers[register as usize][lane];
        let [a, b] = operands.map(|term| match term {
            Term::Constant(value) => Some(value),
            Term::Scaled(register, step) => Number::whole(get(register))?.checked_mul(step),
            Term::Fraction(above, below) => Number::ratio(get(above).into(), get(below).into()),
        });
        let value = op.apply(a?, b?)?;
        let mut set = |register: u32, value: i64| self.registers[register as usize][lane] = value;
        match *result {
            Term::Scaled(register, step) => set(register, value.floor_div(step)?.numerator()),
            Term::Fraction(above, below) => {
                set(above, value.numerator());
                set(below, value.denominator());
            }
            Term::Constant(_) => {}
        }
        Some(())
    }

    fn expand<C: Cost>(
        &mut self,
        compiled: &Compiled,
        batch: &[u64],
        offset: usize,
        out: &mut Successors<C>,
    ) -> Result<(), Trap> {
        let trap = |failed: Mask, action| Trap {
            source: offset + failed.trailing_zeros() as usize,
            action,
        };
        let (all, width) = (self.load(batch), self.words.len());
        compiled.index.candidates(batch.chunks_exact(width), &mut self.candidates);
        self.run(&compiled.code, &compiled.prologue, all).map_err(|failed| trap(failed, None))?;
        for at in 0..self.candidates.len() {
            let routine = &compiled.routines[self.candidates[at] as usize];
            let applies = self
                .run(&compiled.code, &routine.program, all)
                .map_err(|failed| trap(failed, Some(routine.action)))?;
            if applies == 0 {
                continue;
            }
            let stores = compiled.stores(routine);
            if let [mut words] = self.words[..] {
                for &(field, register) in stores {
                    let values = &self.registers[register as usize];
                    words
                        .iter_mut()
                        .zip(values)
                        .for_each(|(word, &value)| *word = field.set(*word, value));
                }
                out.states.extend(lanes(applies).map(|lane| words[lane % N]));
            } else {
                for lane in lanes(applies) {
                    let start = out.states.len();
                    out.states.extend_from_slice(&batch[lane * width..][..width]);
                    for &(field, register) in stores {
                        let word = &mut out.states[start + field.word as usize];
                        *word = field.set(*word, self.registers[register as usize][lane % N]);
                    }
                }
            }
            let [above, below] = routine.cost.map(|register| &self.registers[register as usize]);
            let edge = |lane: usize| Edge {
                source: (offset + lane) as u32,
                action: routine.action,
                cost: C::from_parts(above[lane % N], below[lane % N]),
            };
            out.edges.extend(lanes(applies).map(edge));
        }
        Ok(())
    }

    fn judge(
        &mut self,
        compiled: &Compiled,
        batch: &[u64],
        offset: usize,
        out: &mut Vec<Verdict>,
    ) -> Result<(), Trap> {
        let trap =
            |failed: Mask| Trap { source: offset + failed.trailing_zeros() as usize, action: None };
        let all = self.load(batch);
        let legal = self.run(&compiled.code, &compiled.legality, all).map_err(trap)?;
        let goals = if legal == 0 {
            0
        } else {
            self.run(&compiled.code, &compiled.goal, legal).map_err(trap)?
        };
        out.extend(lanes(all).map(|lane| {
            [Verdict::Illegal, Verdict::Open, Verdict::Goal]
                [((legal >> lane & 1) + (goals >> lane & 1)) as usize]
        }));
        Ok(())
    }
}
