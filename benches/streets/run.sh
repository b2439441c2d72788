#!/bin/sh
# Builds emplace, installs cafein, SciPy and pyosmium into target/streets, and runs measure.py with these arguments.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
python3 -m venv "$root/target/streets"
"$root/target/streets/bin/pip" install --quiet --requirement "$root/benches/streets/requirements.txt"
cargo build --release --quiet --manifest-path "$root/Cargo.toml"
exec "$root/target/streets/bin/python" "$root/benches/streets/measure.py" "$@"
