#!/usr/bin/env bash
# Builds the wheel, installs it outside the checkout, and runs the demo from there.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv build --quiet --wheel --out-dir "$scratch"
uv venv --quiet "$scratch/env"
uv pip install --quiet --python "$scratch/env" --constraints constraints.txt "$scratch"/*.whl
cd "$scratch"
env/bin/salesdeck demo --wall --language zh --screenshot demo.png
test -s demo.png
echo "The installed wheel ran the demo."
