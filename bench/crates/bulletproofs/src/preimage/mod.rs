//! Knowledge of a MiMC preimage as a Bulletproof over ristretto255's scalars.

mod circuit;

use bulletproofs::r1cs::{Prover, R1CSProof, Verifier};
use bulletproofs::{BulletproofGens, PedersenGens};
use curve25519_dalek_ng::scalar::Scalar;
use merlin::Transcript;
use std::sync::OnceLock;

struct Setup {
    constants: Vec<Scalar>,
    pedersen: PedersenGens,
    generators: BulletproofGens,
}

static SETUP: OnceLock<Setup> = OnceLock::new();

/// The request is the number of rounds.
#[unsafe(no_mangle)]
pub extern "C" fn load() -> usize {
    abi::decide(|request| {
        let [rounds] = abi::integers(request);
        let mut stream = Transcript::new(b"MiMC constants");
        let constants = Vec::from_iter((0..rounds).map(|_| {
            let mut wide = [0; 64];
            stream.challenge_bytes(b"constant", &mut wide);
            Scalar::from_bytes_mod_order_wide(&wide)
        }));
        // The inner-product argument halves its vectors, so it pads them to a power of two.
        let generators = BulletproofGens::new(circuit::multipliers(constants.len()).next_power_of_two(), 1);
        SETUP.set(Setup { constants, pedersen: PedersenGens::default(), generators }).is_ok()
    })
}

/// The request is 32 random bytes for the preimage. The reply is the image, then the proof.
#[unsafe(no_mangle)]
pub extern "C" fn prove() -> usize {
    abi::serve(|request| {
        let Setup { constants, pedersen, generators } = SETUP.get().unwrap();
        let preimage = Scalar::from_bytes_mod_order(request.try_into().unwrap());
        let image = circuit::hash(constants, preimage);
        let mut prover = Prover::new(pedersen, transcript(constants, image));
        circuit::constrain(&mut prover, constants, Some(preimage), image).unwrap();
        [image.to_bytes().to_vec(), prover.prove(generators).unwrap().to_bytes()].concat()
    })
}

/// The request is what `prove` replies.
#[unsafe(no_mangle)]
pub extern "C" fn verify() -> usize {
    abi::decide(|request| check(SETUP.get().unwrap(), request).is_some())
}

fn check(Setup { constants, pedersen, generators }: &Setup, request: &[u8]) -> Option<()> {
    let (image, proof) = request.split_first_chunk()?;
    let image = Scalar::from_canonical_bytes(*image)?;
    let proof = R1CSProof::from_bytes(proof).ok()?;
    let mut verifier = Verifier::new(transcript(constants, image));
    circuit::constrain(&mut verifier, constants, None, image).ok()?;
    verifier.verify(&proof, pedersen, generators).ok()
}

/// The library does not hash the constraints, so a prover could otherwise pick the image after the challenges.
fn transcript(constants: &[Scalar], image: Scalar) -> Transcript {
    let mut transcript = Transcript::new(b"MiMC preimage");
    transcript.append_u64(b"rounds", constants.len() as u64);
    transcript.append_message(b"image", image.as_bytes());
    transcript
}
