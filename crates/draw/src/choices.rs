//! The choices that a program is generated from. Any choices decode, and zero is always the simplest.
//!
//! A choice is filed under its place in the generator's call tree and not under its turn, so changing
//! one leaves the others meaning what they meant. That is what lets a search redraw only what a guard
//! reads, and a shrinker lower one choice at a time.

use std::ops::Range;

use interp::Rng;
use ir::Shape;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub type Key = u64;

/// Most programs take fewer choices than this.
const USUAL_COUNT: usize = 112;

/// Scrambles two numbers into a seed or key.
pub fn mix(a: u64, b: u64) -> u64 {
    Rng::new(a.rotate_left(23) ^ b.wrapping_mul(0xD6E8_FEB8_6659_FD93)).bits()
}

/// Folds text into a seed or key, the same way on every platform.
pub fn mix_text(a: u64, text: &str) -> u64 {
    mix(a, text.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into())))
}

/// The number below `count` that 64 random bits stand for.
pub fn scaled(bits: u64, count: usize) -> usize {
    ((u128::from(bits) * count as u128) >> 64) as usize
}

/// The position among `weights` that 64 random bits stand for.
pub fn weighted(weights: &[u32], bits: u64) -> usize {
    let (drawn, mut total) = (scaled(bits, weights.iter().sum::<u32>() as usize) as u32, 0);
    let is_passed = |&&weight: &&u32| {
        total += weight;
        total <= drawn
    };
    weights.iter().filter(is_passed).count()
}

#[derive(Clone)]
pub struct Choices {
    made: FxHashMap<Key, u32>,
    /// The keys that this decoding has read, in order.
    read: Vec<Key>,
    /// What a choice that was never made is drawn from. Without it, such a choice is zero.
    seed: Option<u64>,
    place: Place,
}

/// A node of the call tree, and how many choices it has made.
#[derive(Clone, Copy, Default)]
pub struct Place {
    scope: Key,
    count: u64,
}

impl Choices {
    /// Choices that are drawn as they are asked for.
    pub fn random(seed: u64) -> Choices {
        Choices::exactly([]).reseeded(seed)
    }

    /// Just these choices, and zero for any other.
    pub fn exactly(choices: impl IntoIterator<Item = (Key, u32)>) -> Choices {
        let mut made = FxHashMap::with_capacity_and_hasher(USUAL_COUNT, FxBuildHasher);
        made.extend(choices);
        Choices { made, read: Vec::with_capacity(USUAL_COUNT), seed: None, place: Place::default() }
    }

    /// The same choices, with any new ones drawn from `seed`.
    pub fn reseeded(self, seed: u64) -> Choices {
        Choices { seed: Some(seed), ..self }
    }

    /// Starts decoding again.
    pub fn rewind(&mut self) {
        self.read.clear();
        self.place = Place::default();
    }

    pub fn get(&self, key: Key) -> Option<u32> {
        self.made.get(&key).copied()
    }

    /// The choices that were read, in order.
    pub fn read(&self) -> impl Iterator<Item = (Key, u32)> {
        self.read.iter().filter_map(|&key| Some((key, self.get(key)?)))
    }

    /// The choices that were read and are not zero, in order.
    pub fn vector(&self) -> Vec<(Key, u32)> {
        itertools::Itertools::unique(self.read().filter(|&(_, value)| value != 0)).collect()
    }

    /// How many choices have been read.
    pub fn position(&self) -> usize {
        self.read.len()
    }

    /// Has the choices at these positions drawn anew when they are next read.
    pub fn forget(&mut self, positions: Range<usize>) {
        for key in self.read.get(positions).unwrap_or_default() {
            self.made.remove(key);
        }
    }

    /// Takes back the choices since `position`, unless they could not come out otherwise.
    pub fn take_back(&mut self, position: usize) -> bool {
        if self.seed.is_some() {
            self.forget(position..self.read.len());
            self.read.truncate(position);
        }
        self.seed.is_some()
    }

    /// Enters the scope with this label, or else the next unlabelled one. Gives the place to come back to.
    pub fn enter(&mut self, label: Option<u64>) -> Place {
        let scope = match label {
            Some(label) => mix(!self.place.scope, label),
            None => self.next_key(),
        };
        std::mem::replace(&mut self.place, Place { scope, count: 0 })
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub fn go_to(&mut self, place: Place) {
        self.place = place;
    }

    /// Runs `draw` as one choice, however many it makes.
    pub fn as_one<T>(&mut self, draw: impl FnOnce(&mut Choices) -> T) -> T {
        let outer = self.enter(None);
        let drawn = draw(self);
        self.place = outer;
        drawn
    }

    fn next_key(&mut self) -> Key {
        self.place.count += 1;
        mix(self.place.scope, self.place.count)
    }

    /// A number below `count`. A new one is what `shape` makes of 64 random bits.
    fn choose(&mut self, count: usize, shape: impl FnOnce(u64) -> usize) -> usize {
        let key = self.next_key();
        self.read.push(key);
        let fresh = || {
            self.seed.as_mut().map_or(0, |seed| {
                *seed = seed.wrapping_add(1);
                shape(mix(key, *seed)) as u32
            })
        };
        let choice = self.made.entry(key).or_insert_with(fresh);
        if *choice as usize >= count {
            *choice %= count.max(1) as u32;
        }
        *choice as usize
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.choose(count, |bits| scaled(bits, count))
    }

    /// From `low` to `high` inclusive, or `low` if there is nothing between.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below(high.saturating_sub(low).clamp(0, 1 << 30) as usize + 1) as i64
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.choose(2, |bits| usize::from(bits % 100 < percent)) == 1 && percent > 0
    }

    /// A position among `weights`. It is one without weight only if all are.
    pub fn weighted(&mut self, weights: &[u32]) -> usize {
        let position = self.choose(weights.len(), |bits| weighted(weights, bits));
        (position..weights.len()).chain(0..position).find(|&position| weights[position] > 0).unwrap_or(0)
    }

    /// One of some things, each given with its weight.
    pub fn among<T: Copy, const N: usize>(&mut self, options: [(T, u32); N]) -> T {
        options[self.weighted(&options.map(|(_, weight)| weight))].0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        options.get(self.below(options.len())).cloned()
    }

    /// A seed for data that is not worth a choice for each element.
    pub fn seed(&mut self) -> u64 {
        self.below(1 << 16) as u64
    }

    /// Often the identity or a single swap, which guards like and uniform draws would seldom give.
    pub fn permutation(&mut self, count: usize) -> Shape {
        self.as_one(|draw| {
            let mut axes: Shape = (0..count as i64).collect();
            match draw.weighted(&[1, 2, 6]) {
                1 if count > 1 => axes.swap(count - 1 - draw.below(count), draw.below(count)),
                2 => (0..count).for_each(|at| axes.swap(at, at + draw.below(count - at))),
                _ => {}
            }
            axes
        })
    }

    /// `count` different axes below `rank`, in ascending order. There are fewer if the rank is less.
    pub fn sorted_axes(&mut self, rank: usize, count: usize) -> Shape {
        self.as_one(|draw| {
            let mut axes: Shape = (0..rank as i64).collect();
            while axes.len() > count {
                axes.remove(draw.below(axes.len()));
            }
            axes
        })
    }

    /// As [`Choices::sorted_axes`], but sometimes in another order.
    pub fn axes(&mut self, rank: usize, count: usize) -> Shape {
        let axes = self.sorted_axes(rank, count);
        let (is_shuffled, order) = (self.chance(if axes.len() > 2 { 65 } else { 40 }), self.permutation(axes.len()));
        if is_shuffled { order.iter().map(|&at| axes[at as usize]).collect() } else { axes }
    }

    /// `count` things, as one choice.
    pub fn list(&mut self, count: usize, mut item: impl FnMut(&mut Choices, usize) -> i64) -> Shape {
        self.as_one(|draw| (0..count).map(|index| draw.as_one(|draw| item(draw, index))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(draw: &mut Choices) -> (Shape, i64) {
        draw.rewind();
        let rank = draw.below(5);
        (draw.permutation(rank), draw.between(0, 1000))
    }

    #[test]
    fn no_choices_decode_to_the_simplest_thing() {
        assert_eq!(decode(&mut Choices::exactly([])), (Shape::new(), 0));
    }

    #[test]
    fn a_vector_decodes_as_it_was_drawn() {
        for seed in 0..50 {
            let mut draw = Choices::random(seed);
            let drawn = decode(&mut draw);
            assert_eq!(decode(&mut Choices::exactly(draw.vector())), drawn);
        }
    }

    #[test]
    fn redrawing_one_choice_keeps_those_after_it() {
        let mut draw = Choices::random(1);
        let (_, last) = decode(&mut draw);
        let redraw = |_| {
            draw.forget(0..1);
            decode(&mut draw)
        };
        let redrawn: Vec<_> = (0..20).map(redraw).collect();
        assert!(redrawn.iter().all(|(_, number)| *number == last));
        assert!(redrawn.iter().any(|(axes, _)| axes.len() != redrawn[0].0.len()));
    }
}
