//! Poseidon with fifth powers over ristretto255's scalars, as constraints. A node is the first element of the
//! permutation of (0, children). `bench/hashes/ristretto-poseidon.ts` computes the same function.

use super::grain::Grain;
use bulletproofs::r1cs::{ConstraintSystem, LinearCombination, Variable};
use curve25519_dalek_ng::scalar::Scalar;

const FULL_ROUNDS: usize = 8;

/// A coefficient for each wire. The wires are the constant 1, the children, and then each S-box's output.
type Sum = Vec<Scalar>;

/// The permutation with its linear layers multiplied out. The library never merges a sum's like terms, so
/// sums carried through the partial rounds would grow exponentially.
pub struct Poseidon {
    sbox_inputs: Vec<Sum>,
    output: Sum,
}

impl Poseidon {
    pub fn new(arity: usize, partial_rounds: usize) -> Self {
        let (width, rounds) = (arity + 1, FULL_ROUNDS + partial_rounds);
        let mut grain = Grain::new(width, FULL_ROUNDS, partial_rounds);
        let constants = Vec::from_iter((0..rounds * width).map(|_| grain.draw_field()));
        let [xs, ys] = [(); 2].map(|()| Vec::from_iter((0..width).map(|_| grain.draw_raw())));
        let matrix = Vec::from_iter(xs.iter().map(|x| Vec::from_iter(ys.iter().map(|y| (x + y).invert()))));

        let wires = width + FULL_ROUNDS * width + partial_rounds;
        let wire = |at: usize| Sum::from_iter((0..wires).map(|each| Scalar::from(u8::from(each == at))));
        let mut state = Vec::from_iter((0..width).map(wire));
        state[0][0] = Scalar::zero();
        let mut sbox_inputs = Vec::new();
        for (round, added) in constants.chunks(width).enumerate() {
            let is_partial = (FULL_ROUNDS / 2..FULL_ROUNDS / 2 + partial_rounds).contains(&round);
            for (at, sum) in state.iter_mut().enumerate() {
                sum[0] += added[at];
                if at == 0 || !is_partial {
                    let output = wire(width + sbox_inputs.len());
                    sbox_inputs.push(std::mem::replace(sum, output));
                }
            }
            state = Vec::from_iter(matrix.iter().map(|row| mix(row, &state)));
        }
        Self { sbox_inputs, output: state.swap_remove(0) }
    }

    /// Three for each S-box.
    pub fn multipliers(&self) -> usize {
        3 * self.sbox_inputs.len()
    }

    pub fn constrain(
        &self,
        system: &mut impl ConstraintSystem,
        children: Vec<LinearCombination>,
    ) -> LinearCombination {
        let mut wires = [vec![Variable::One().into()], children].concat();
        for sum in &self.sbox_inputs {
            let input = combine(sum, &wires);
            let (base, _, square) = system.multiply(input.clone(), input);
            let (_, _, fourth) = system.multiply(square.into(), square.into());
            let (_, _, fifth) = system.multiply(fourth.into(), base.into());
            wires.push(fifth.into());
        }
        combine(&self.output, &wires)
    }
}

fn mix(row: &[Scalar], state: &[Sum]) -> Sum {
    let mut mixed = vec![Scalar::zero(); state[0].len()];
    for (entry, sum) in row.iter().zip(state) {
        for (at, coefficient) in terms(sum) {
            mixed[at] += entry * coefficient;
        }
    }
    mixed
}

fn combine(sum: &Sum, wires: &[LinearCombination]) -> LinearCombination {
    terms(sum).fold(LinearCombination::default(), |all, (at, factor)| all + wires[at].clone() * factor)
}

fn terms(sum: &Sum) -> impl Iterator<Item = (usize, Scalar)> {
    sum.iter().copied().enumerate().filter(|(_, coefficient)| coefficient.as_bytes() != &[0; 32])
}
