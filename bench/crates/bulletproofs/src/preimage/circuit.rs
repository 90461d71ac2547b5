//! The statement. A round maps (left, right) to (right + (left + constant)^5, left). The first right is 0,
//! and the last left is the image. Five is the smallest exponent that permutes this field.

use bulletproofs::r1cs::{ConstraintSystem, LinearCombination, R1CSError};
use curve25519_dalek_ng::scalar::Scalar;

/// Three for each fifth power, and one that holds the preimage.
pub fn multipliers(rounds: usize) -> usize {
    3 * rounds + 1
}

pub fn hash(constants: &[Scalar], preimage: Scalar) -> Scalar {
    let (mut left, mut right) = (preimage, Scalar::zero());
    for constant in constants {
        let base = left + constant;
        let square = base * base;
        (left, right) = (right + square * square * base, left);
    }
    left
}

/// Only the prover has a preimage.
pub fn constrain(
    system: &mut impl ConstraintSystem,
    constants: &[Scalar],
    preimage: Option<Scalar>,
    image: Scalar,
) -> Result<(), R1CSError> {
    let mut left = LinearCombination::from(system.allocate(preimage)?);
    // With a free right input, running the rounds backwards would give a preimage of anything.
    let mut right = LinearCombination::default();
    for &constant in constants {
        let sum = left + constant;
        let (base, _, square) = system.multiply(sum.clone(), sum);
        let (_, _, fourth) = system.multiply(square.into(), square.into());
        let (_, _, fifth) = system.multiply(fourth.into(), base.into());
        // `base - constant` is the old left in two terms. Carried on as it was, it would grow each round.
        (left, right) = (right + fifth, base - constant);
    }
    system.constrain(left - image);
    Ok(())
}
