#!/bin/sh
# Rebuilds bench/wasm/*.wasm. Needs Rust with the wasm32-unknown-unknown target.
set -eu
cd "$(dirname "$0")"
cargo fetch --locked

# Panic messages carry source paths, which would name the builder's home and registry.
flags="--remap-path-prefix=$PWD=crates"
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags="$flags$(printf '\037')--remap-path-prefix=$registry=registry"
done
flags="$flags$(printf '\037')--remap-path-prefix=$(rustc --print sysroot)=rust"
CARGO_ENCODED_RUSTFLAGS=$flags cargo build --locked --release --target wasm32-unknown-unknown --target-dir target

built=target/wasm32-unknown-unknown/release
for name in stark interpreter mimc verifier; do
  install -m 644 "$built/$name.wasm" ../wasm/
done
install -m 644 "$built/bulletproofs_statements.wasm" ../wasm/bulletproofs.wasm
install -m 644 "$built/mimc_host.wasm" ../wasm/mimc-host.wasm
