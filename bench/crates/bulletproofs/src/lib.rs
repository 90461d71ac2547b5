//! Two statements as Bulletproofs over ristretto255's scalars: a MiMC preimage, and a path in a Poseidon tree.
//! The library's R1CS interface is experimental, and not meant for deployment.

mod path;
mod preimage;

// The library draws the prover's blinding and the verifier's batching factor through `getrandom`.
getrandom::register_custom_getrandom!(random);

fn random(bytes: &mut [u8]) -> Result<(), getrandom::Error> {
    #[link(wasm_import_module = "crypto")]
    unsafe extern "C" {
        fn fill(address: *mut u8, length: usize);
    }
    // SAFETY: the host writes `length` bytes at `address`, and nothing else.
    unsafe { fill(bytes.as_mut_ptr(), bytes.len()) };
    Ok(())
}
