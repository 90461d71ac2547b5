//! The self-shrinking Grain LFSR from which the Poseidon paper (ePrint 2019/458) draws its constants.

use curve25519_dalek_ng::scalar::Scalar;

const FIELD_BITS: usize = 253;
const REGISTER_BITS: usize = 80;
const TAPS: [usize; 6] = [0, 13, 23, 38, 51, 62];

/// The register, whose oldest bit is its most significant.
pub struct Grain(u128);

impl Grain {
    pub fn new(width: usize, full_rounds: usize, partial_rounds: usize) -> Self {
        // A prime field, an S-box that is a power, the instance's sizes, and then ones.
        let sizes = [(FIELD_BITS, 12), (width, 12), (full_rounds, 10), (partial_rounds, 10)];
        let fields = [(1, 2), (0, 4)].into_iter().chain(sizes).chain([((1 << 30) - 1, 30)]);
        let mut grain = Self(fields.fold(0, |seed, (value, bits)| (seed << bits) | value as u128));
        for _ in 0..2 * REGISTER_BITS {
            grain.step();
        }
        grain
    }

    /// The next draw that is below the prime.
    pub fn draw_field(&mut self) -> Scalar {
        loop {
            if let Some(scalar) = Scalar::from_canonical_bytes(self.draw()) {
                return scalar;
            }
        }
    }

    /// The next draw, reduced.
    pub fn draw_raw(&mut self) -> Scalar {
        Scalar::from_bytes_mod_order(self.draw())
    }

    fn draw(&mut self) -> [u8; 32] {
        let mut bytes = [0; 32];
        for at in (0..FIELD_BITS).rev() {
            while self.step() == 0 {
                self.step();
            }
            bytes[at / 8] |= self.step() << (at % 8);
        }
        bytes
    }

    fn step(&mut self) -> u8 {
        let bit = TAPS.iter().fold(0, |bit, tap| bit ^ (self.0 >> (REGISTER_BITS - 1 - tap))) & 1;
        self.0 = (self.0 << 1) | bit;
        bit as u8
    }
}
