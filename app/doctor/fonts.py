"""Whether this computer can draw Chinese. The bundled font has no Chinese in it."""

import shutil
import subprocess
import sys
from collections.abc import Iterator

from app.doctor.findings import Finding
from themes.locales import current_language

_ADVICE = "install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu, google-noto-sans-cjk-fonts on Fedora)."


def check_fonts() -> Iterator[Finding]:
    # Windows and macOS come with such a font.
    if sys.platform != "linux":
        return
    lister = shutil.which("fc-list")
    found = (
        subprocess.run([lister, ":lang=zh-cn", "family"], capture_output=True, check=False).stdout
        if lister
        else b""
    )
    if found.strip():
        yield Finding("ok", "display", "fonts", "A Chinese font is installed.")
    elif lister and current_language() == "zh":
        yield Finding(
            "FAIL", "display", "fonts", f"The screens are in Chinese, and no font here has it: {_ADVICE}"
        )
    else:
        yield Finding(
            "note", "display", "fonts", f"No Chinese font was found. If names are in Chinese, {_ADVICE}"
        )
