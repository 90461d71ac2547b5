//! The statement: some leaf is at some position of the tree with this root. It is `Path` of
//! `bench/circuits/templates/path.circom`, and takes its siblings in the same order.

use super::poseidon::Poseidon;
use bulletproofs::r1cs::{ConstraintSystem, LinearCombination, R1CSError};
use curve25519_dalek_ng::scalar::Scalar;

pub struct Tree {
    pub arity: usize,
    pub levels: usize,
    pub hash: Poseidon,
}

/// `secrets` is the leaf and then, going up, each bit of the position followed by the siblings that it places.
/// A verifier's is empty.
pub fn constrain(
    system: &mut impl ConstraintSystem,
    tree: &Tree,
    mut secrets: impl Iterator<Item = Scalar>,
    root: Scalar,
) -> Result<(), R1CSError> {
    let mut node = LinearCombination::from(system.allocate(secrets.next())?);
    for _ in 0..tree.levels {
        let mut children = vec![node];
        while children.len() < tree.arity {
            let factors = secrets.next().map(|bit| (bit, Scalar::one() - bit));
            let (bit, opposite, product) = system.allocate_multiplier(factors)?;
            system.constrain(bit + opposite - Scalar::one());
            system.constrain(product.into());
            for at in 0..children.len() {
                let sibling = system.allocate(secrets.next())?;
                let (_, _, swap) = system.multiply(bit.into(), sibling - children[at].clone());
                children[at] = children[at].clone() + swap;
                children.push(sibling - swap);
            }
        }
        node = tree.hash.constrain(system, children);
    }
    system.constrain(node - root);
    Ok(())
}
