//! The counter-based generators of Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3".
//!
//! Keys, counters and results hold their words of 32 bits least significant first.

use std::array::from_fn;

fn words<const N: usize>(bits: impl Into<u128>) -> [u32; N] {
    let bits = bits.into();
    from_fn(|index| (bits >> (32 * index)) as u32)
}

fn joined(words: &[u32]) -> u128 {
    words.iter().rfold(0, |bits, &word| bits << 32 | u128::from(word))
}

/// Threefry-2x32 with 20 rounds.
pub fn three_fry(key: u64, counter: u64) -> u64 {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let ([low, high], [mut a, mut b]) = (words(key), words(counter));
    let keys = [low, high, low ^ high ^ 0x1BD1_1BDA];
    (a, b) = (a.wrapping_add(low), b.wrapping_add(high));
    for stage in 1..=5 {
        for rotation in ROTATIONS[(stage - 1) % 2] {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
        a = a.wrapping_add(keys[stage % 3]);
        b = b.wrapping_add(keys[(stage + 1) % 3]).wrapping_add(stage as u32);
    }
    joined(&[a, b]) as u64
}

/// Philox-4x32 with 10 rounds.
pub fn philox(key: u64, counter: u128) -> u128 {
    let (mut key, mut state): ([u32; 2], [u32; 4]) = (words(key), words(counter));
    for _ in 0..10 {
        let [low0, high0] = words(u64::from(state[0]) * 0xD251_1F53);
        let [low1, high1] = words(u64::from(state[2]) * 0xCD9E_8D57);
        state = [high1 ^ state[1] ^ key[0], low1, high0 ^ state[3] ^ key[1], low0];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    joined(&state)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_gives_the_known_answers() {
        assert_eq!(words(three_fry(0, 0)), [0x6B20_0159, 0x99BA_4EFE]);
        assert_eq!(words(philox(0, 0)), [0x6627_E8D5, 0xE169_C58D, 0xBC57_AC4C, 0x9B00_DBD8]);
    }
}
