//! Membership in a Poseidon tree as a Bulletproof. The leaf, its siblings and its position stay hidden.

mod circuit;
mod grain;
mod poseidon;

use bulletproofs::r1cs::{ConstraintSystem, Prover, R1CSProof, Verifier};
use bulletproofs::{BulletproofGens, PedersenGens};
use circuit::Tree;
use curve25519_dalek_ng::scalar::Scalar;
use merlin::Transcript;
use poseidon::Poseidon;
use std::iter;
use std::sync::OnceLock;

struct Setup {
    tree: Tree,
    pedersen: PedersenGens,
    generators: BulletproofGens,
}

static SETUP: OnceLock<Setup> = OnceLock::new();

/// The request is the arity, the levels and the partial rounds. The reply counts multipliers: the hashes', and all.
#[unsafe(no_mangle)]
pub extern "C" fn load_path() -> usize {
    abi::serve(|request| {
        let [arity, levels, partial_rounds] = abi::integers(request).map(|integer| integer as usize);
        let tree = Tree { arity, levels, hash: Poseidon::new(arity, partial_rounds) };
        let multipliers = verifier(&tree, Scalar::zero()).unwrap().metrics().multipliers;
        let counts = [levels * tree.hash.multipliers(), multipliers];
        let generators = BulletproofGens::new(multipliers.next_power_of_two(), 1);
        assert!(SETUP.set(Setup { tree, pedersen: PedersenGens::default(), generators }).is_ok());
        counts.map(|count| (count as u32).to_le_bytes()).concat()
    })
}

/// The request is the root and then the circuit's secrets. The reply is the proof, which fails if they do not match.
#[unsafe(no_mangle)]
pub extern "C" fn prove_path() -> usize {
    abi::serve(|request| {
        let Setup { tree, pedersen, generators } = SETUP.get().unwrap();
        let mut scalars = request.as_chunks().0.iter().copied().map(Scalar::from_bytes_mod_order);
        let root = scalars.next().unwrap();
        let mut prover = Prover::new(pedersen, transcript(tree, root));
        circuit::constrain(&mut prover, tree, scalars, root).unwrap();
        prover.prove(generators).unwrap().to_bytes()
    })
}

/// The request is the root and then the proof.
#[unsafe(no_mangle)]
pub extern "C" fn verify_path() -> usize {
    abi::decide(|request| check(SETUP.get().unwrap(), request).is_some())
}

fn check(Setup { tree, pedersen, generators }: &Setup, request: &[u8]) -> Option<()> {
    let (root, proof) = request.split_first_chunk()?;
    let proof = R1CSProof::from_bytes(proof).ok()?;
    verifier(tree, Scalar::from_canonical_bytes(*root)?)?.verify(&proof, pedersen, generators).ok()
}

fn verifier(tree: &Tree, root: Scalar) -> Option<Verifier<Transcript>> {
    let mut verifier = Verifier::new(transcript(tree, root));
    circuit::constrain(&mut verifier, tree, iter::empty(), root).ok()?;
    Some(verifier)
}

/// The library does not hash the constraints, so a prover could otherwise pick the root after the challenges.
fn transcript(tree: &Tree, root: Scalar) -> Transcript {
    let mut transcript = Transcript::new(b"Poseidon path");
    transcript.append_u64(b"arity", tree.arity as u64);
    transcript.append_u64(b"levels", tree.levels as u64);
    transcript.append_u64(b"hash multipliers", tree.hash.multipliers() as u64);
    transcript.append_message(b"root", root.as_bytes());
    transcript
}
