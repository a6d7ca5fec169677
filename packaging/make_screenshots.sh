#!/usr/bin/env bash
# Takes the README's pictures from the demo.
set -euo pipefail
export LC_ALL=C.UTF-8 LANGUAGE=
salesdeck demo --wall --screenshot docs/images/showpiece.png
salesdeck demo --wall --page overview --screenshot docs/images/wall.png
salesdeck demo --ordinary --page trends --period month --screenshot docs/images/trends.png
salesdeck demo --wall --page pace --language zh --screenshot docs/images/pace-zh.png
