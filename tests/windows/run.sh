#!/usr/bin/env bash
# Runs the product, and then the tests that need no server, on Windows Python under Wine.
set -euo pipefail
home=${XDG_CACHE_HOME:-$HOME/.cache}/salesdeck/wine
mkdir -p "$home"
export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml='
bash tests/windows/prepare.sh "$home"
export SALESDECK_TEST_WINE=$home
pytest -q -n0 tests/windows/under_wine.py "$@"
