#!/usr/bin/env bash
# Installs emplace outside the checkout, from its packaged crate and from its git repository,
# and solves the examples with each. What is tested by git is the last commit.
#
#   tests/install.sh
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Sharing the checkout's build directory and its dev profile saves building the dependencies again.
# The crate itself is built unoptimised, since the examples are small.
build=(--locked --debug --target-dir "${CARGO_TARGET_DIR:-$checkout/target}"
    --config 'profile.dev.package.emplace.opt-level=0' --quiet)

cargo package --manifest-path "$checkout/Cargo.toml" --no-verify --allow-dirty --quiet --target-dir "$work"
cd "$work"
tar --extract --file package/emplace-*.crate
cargo install "${build[@]}" --path emplace-*/ --root from-crate
cargo install "${build[@]}" --git "file://$checkout" --root from-git emplace

for root in from-crate from-git; do
    "$root/bin/emplace" solve emplace-*/problems --require-proof --out "$root/results" | tail -n 1
    grep --quiet ',pass,' "$root/results/results.csv"
done
