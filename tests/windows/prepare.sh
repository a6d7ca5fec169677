#!/usr/bin/env bash
# Makes a Windows Python under Wine, with the product's libraries, in the folder that it is given.
set -euo pipefail
home=$1
command -v micromamba >/dev/null || { echo "Windows Python comes from conda-forge: install micromamba." >&2; exit 1; }
[[ -f $home/python/python.exe ]] ||
    micromamba create --quiet --yes --platform win-64 --prefix "$home/python" --channel conda-forge python=3.11
# From 6.10, PySide6 needs calls that Wine lacks.
sed -E 's/^(pyside6-essentials|shiboken6)==[^ ]*/\1==6.9.3/' constraints.txt >"$home/constraints.txt"
uv pip install --quiet --python-platform windows --python-version 3.11 --target "$home/site" \
    --constraints "$home/constraints.txt" --reinstall-package salesdeck '.[oracle,postgresql]' --group dev
if [[ ! -f $home/python/bcryptprimitives.dll ]]; then
    # Libraries in Rust ask this for random numbers, and Wine 8 has none.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >"$home/random.def"
    x86_64-w64-mingw32-as -o "$home/empty.o" /dev/null
    x86_64-w64-mingw32-ld --shared --entry 0 -o "$home/python/bcryptprimitives.dll" "$home/empty.o" "$home/random.def"
fi
if [[ ! -d $WINEPREFIX ]]; then
    wine winecfg -v win10
    ln -s "$(fc-match -f '%{file}' 'Noto Sans CJK SC')" "$WINEPREFIX/drive_c/windows/Fonts/"
fi
