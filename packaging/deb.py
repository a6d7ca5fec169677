"""Wraps the Linux bundle as a Debian package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
_FILES = {
    "usr/share/applications/salesdeck.desktop": HERE / "linux/salesdeck.desktop",
    "usr/share/icons/hicolor/scalable/apps/salesdeck.svg": HERE.parent / "themes/icon.svg",
    "usr/lib/systemd/system/salesdeck-standby.service": HERE / "linux/salesdeck-standby.service",
    "usr/lib/systemd/system/salesdeck-alert.service": HERE / "linux/salesdeck-alert.service",
    "usr/lib/systemd/user/salesdeck-wall.service": HERE / "linux/salesdeck-wall.service",
}


def _output(*command: str | Path, **environment: str) -> str:
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=True
    ).stdout


def _system_packages(bundle: Path) -> list[str]:
    """Those that hold a library which the bundle links to and does not carry."""
    libraries = [each for each in bundle.rglob("*.so*") if each.is_file()]
    wanted = set(re.findall(r"NEEDED +(\S+)", _output("objdump", "-p", *libraries))) - {
        each.name for each in libraries
    }
    found = subprocess.run(
        ["dpkg", "-S", *(f"*-linux-gnu/{each}" for each in wanted)], capture_output=True, text=True
    )
    return sorted({line.split(":")[0] for line in found.stdout.splitlines()})


def build_deb(bundle: Path, root: Path, version: str) -> None:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(bundle, root / "opt/salesdeck", symlinks=True, copy_function=os.link)
    architecture = _output("dpkg", "--print-architecture").strip()
    libc = os.confstr("CS_GNU_LIBC_VERSION") or ""
    depends = [
        f"libc6 (>= {libc.split()[-1]})" if each == "libc6" else each for each in _system_packages(bundle)
    ]
    version = version.replace(".dev", "~dev")
    control = {
        "Package": "salesdeck",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": "Salesdeck",
        "Section": "misc",
        "Priority": "optional",
        "Installed-Size": _output("du", "-sk", root).split()[0],
        "Depends": ", ".join(depends),
        "Recommends": "fonts-noto-cjk",
        "Description": "Live sales display for retail chains",
    }
    texts = {name: source.read_text("utf-8") for name, source in _FILES.items()} | {
        "DEBIAN/control": "".join(f"{name}: {value}\n" for name, value in control.items()),
        "usr/share/doc/salesdeck/copyright": (bundle / "_internal/THIRD-PARTY.txt").read_text("utf-8"),
        "usr/share/bash-completion/completions/salesdeck": _output(
            bundle / "salesdeck", _SALESDECK_COMPLETE="source_bash"
        ),
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    for folder in ("usr/bin", "etc/salesdeck"):
        (root / folder).mkdir(parents=True)
    (root / "usr/bin/salesdeck").symlink_to("/opt/salesdeck/salesdeck")
    _output(
        "dpkg-deb",
        "--root-owner-group",
        "-Zzstd",
        "--build",
        root,
        bundle.parent / f"salesdeck_{version}_{architecture}.deb",
    )
