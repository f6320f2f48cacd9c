//! One step of the world, for one state or for many at once.

use polya_base::{Diagnostic, Number, count, limits};
use polya_model::{Fault, Stop, Value};
use polya_task::{ActionId, Batch};

use crate::bits::Bits;
use crate::world::{Meter, Move, Routine};
use crate::{EventId, Luck, MoveId, World, fault};

/// One bit for each lane.
pub type Mask = u32;

pub struct Lanes<'w, const N: usize> {
    pub world: &'w World,
    batch: Batch<'w, N>,
    /// The move under way in the high half, and the steps that it has left in the low; or 0.
    progress: [u64; N],
    /// The words from before a move, in case it has to be taken back.
    before: Vec<[u64; N]>,
}

/// What came of a move. In the other lanes it was refused.
pub struct Moved {
    pub done: Mask,
    pub under_way: Mask,
    /// In the first lane, if it was asked for.
    pub cost: Option<Number>,
}

/// The lanes whose bits are set.
pub fn each(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl<'w, const N: usize> Lanes<'w, N> {
    pub fn new(world: &'w World) -> Self {
        Lanes { world, batch: Batch::new(&world.routines), progress: [0; N], before: Vec::new() }
    }

    /// Takes in between 1 and `N` packed states, all under one luck, and says which lanes hold them.
    #[inline]
    pub fn load(&mut self, states: &[u64], luck: &Luck) -> Mask {
        let (world, width) = (self.world, self.world.width());
        if world.is_timed {
            for (progress, state) in self.progress.iter_mut().zip(states.chunks_exact(width)) {
                *progress = state[width - 1];
            }
        }
        self.load_as(&world.state, states, width, luck)
    }

    /// Takes in values that are `width` words apart, and whose first words are these `bits`.
    #[inline]
    pub fn load_as(&mut self, bits: &Bits, packed: &[u64], width: usize, luck: &Luck) -> Mask {
        let words = self.batch.words_mut();
        words.iter_mut().zip(&luck.0).for_each(|(word, &value)| *word = [value; N]);
        for (at, &(word, mask)) in bits.words().iter().enumerate() {
            for (word, own) in words[word].iter_mut().zip(packed.chunks_exact(width)) {
                *word = *word & !mask | own[at];
            }
        }
        Mask::MAX >> (Mask::BITS as usize - packed.len() / width)
    }

    /// Some bits of one lane, packed.
    #[inline]
    pub fn gather(&self, bits: &'w Bits, lane: usize) -> impl Iterator<Item = u64> {
        bits.gather(move |at| self.batch.words()[at][lane])
    }

    /// Writes the packed state of each lane, for as many as there is room for.
    #[inline]
    pub fn store(&self, states: &mut [u64]) {
        let (world, width) = (self.world, self.world.width());
        for (at, &(word, mask)) in world.state.words().iter().enumerate() {
            for (state, word) in states.chunks_exact_mut(width).zip(&self.batch.words()[word]) {
                state[at] = word & mask;
            }
        }
        if world.is_timed {
            for (state, &progress) in states.chunks_exact_mut(width).zip(&self.progress) {
                state[width - 1] = progress;
            }
        }
    }

    /// All the machine's words of one lane.
    pub fn words(&self, lane: usize) -> impl Iterator<Item = u64> {
        self.batch.words().iter().map(move |word| word[lane])
    }

    /// The running lanes in which the routine applies, and has now been applied.
    #[inline]
    pub fn run(&mut self, routine: Routine, running: Mask) -> Result<Mask, Stop> {
        let (Some(action), 1..) = (routine, running) else { return Ok(0) };
        self.batch.perform(action, running).map_err(|failed| self.explain(action, failed))
    }

    pub fn run_all(&mut self, actions: &[ActionId], running: Mask) -> Result<(), Stop> {
        actions.iter().try_for_each(|&action| self.run(Some(action), running).map(drop))
    }

    #[cold]
    fn explain(&self, action: ActionId, failed: Mask) -> Stop {
        let words: Vec<u64> = self.words(failed.trailing_zeros() as usize).collect();
        Stop::Fault(Fault(self.world.explain(action, &words)))
    }

    /// What a meter that has just run wrote in one lane.
    #[inline]
    pub fn number(&self, meter: Meter, lane: usize) -> Number {
        let World { routines, lowered, .. } = self.world;
        match routines.get(lowered, meter.slot, |at| self.batch.words()[at][lane]) {
            Value::Number(number) => number,
            _ => unreachable!("a meter's slot holds numbers"),
        }
    }

    /// The steps that a duration, which has just been measured, comes to.
    pub fn steps(&self, duration: Meter, lane: usize) -> Result<u64, Stop> {
        let (time, world) = (self.number(duration, lane), self.world);
        let steps =
            time.checked_div(world.model.world.step_length()).map(|steps| steps.ceil().numerator());
        match steps.map(|steps| steps.max(1) as u64) {
            Some(steps) if time >= Number::ZERO && steps <= limits::DURATION => Ok(steps),
            _ => {
                let step = duration.routine.map(|action| &world.routines.steps[action.index()]);
                let span = step.map(|step| world.lowered[step.operator].span).unwrap_or_default();
                let message =
                    format!("a duration must be between 0 and {}", count(limits::DURATION, "step"));
                let error =
                    Diagnostic::error(span, message).help("correct it, or use a longer `tick`");
                Err(Stop::Fault(Fault(
                    world.with_scene(error, &self.words(lane).collect::<Vec<_>>()),
                )))
            }
        }
    }

    /// Gets on with a move that takes time. Gives the lanes in which this is its last step, and
    /// those in which it goes on.
    fn advance(
        &mut self,
        id: MoveId,
        duration: Meter,
        running: Mask,
    ) -> Result<(Mask, Mask), Stop> {
        let (ready, mut under_way) = (self.run(duration.routine, running)?, 0);
        let (earlier, tag) = (std::mem::replace(&mut self.progress, [0; N]), u64::from(id.0) << 32);
        for lane in each(ready) {
            let goes_on = earlier[lane] >> 32 == tag >> 32;
            let left = if goes_on { earlier[lane] - tag } else { self.steps(duration, lane)? };
            if left > 1 {
                self.progress[lane] = tag | (left - 1);
                under_way |= 1 << lane;
            }
        }
        Ok((ready & !under_way, under_way))
    }

    /// The agent's part of a step.
    #[inline]
    pub fn make(&mut self, id: MoveId, running: Mask, priced: bool) -> Result<Moved, Stop> {
        let Move { routine, duration, .. } = self.world.moves[id.index()];
        let (due, under_way) = match duration {
            Some(duration) => self.advance(id, duration, running)?,
            None => {
                self.progress = [0; N];
                (running, 0)
            }
        };
        let legal = self.world.legal.filter(|_| routine.is_some());
        let was_legal = legal.map_or(Ok(0), |legal| self.run(legal, due))?;
        if was_legal != 0 {
            self.before.clear();
            self.before.extend_from_slice(self.batch.words());
        }
        let applied = self.run(routine, due)?;
        let cost = match routine.filter(|_| priced && applied & 1 == 1) {
            Some(action) => Some(self.batch.cost(action, 0).ok_or_else(|| {
                fault(
                    self.world.somewhere(),
                    "a cost does not fit in 64 bits",
                    "use smaller numbers",
                )
            })?),
            None => None,
        };
        let checked = applied & was_legal;
        let breaks = checked & !self.run(legal.flatten(), checked)?;
        for lane in each(breaks) {
            let words = self.batch.words_mut().iter_mut().zip(&self.before);
            words.for_each(|(word, before)| word[lane] = before[lane]);
        }
        Ok(Moved { done: applied & !breaks, under_way, cost: cost.filter(|_| breaks & 1 == 0) })
    }

    /// The world's part of a step, for one event.
    #[inline]
    pub fn happen(&mut self, event: EventId, running: Mask) -> Result<Mask, Stop> {
        self.run(Some(self.world.events[event.index()]), running)
    }

    /// Writes `next(state, move, luck)` for each state.
    #[inline]
    pub fn step(
        &mut self,
        states: &[u64],
        id: MoveId,
        luck: &Luck,
        out: &mut [u64],
    ) -> Result<(), Stop> {
        let all = self.load(states, luck);
        self.make(id, all, false)?;
        self.run_all(&self.world.events, all)?;
        self.store(out);
        Ok(())
    }
}
