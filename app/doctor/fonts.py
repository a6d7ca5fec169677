"""Whether this computer can draw Chinese. The bundled font has no Chinese in it."""

import shutil
import subprocess
import sys

from app.doctor.findings import Results
from themes.locales import current_language

_ADVICE = "install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu, google-noto-sans-cjk-fonts on Fedora)."


def check_fonts() -> Results:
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
        yield "ok", "A Chinese font is installed."
    elif lister and current_language() == "zh":
        yield "FAIL", f"The screens are in Chinese, and no font here has it: {_ADVICE}"
    else:
        yield "note", f"No Chinese font was found. If names are in Chinese, {_ADVICE}"
