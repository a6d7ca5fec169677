import re
import runpy
from pathlib import Path

import pytest

from app.settings_file import load_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    text for page in PAGES for text in re.findall(r"(?s)```toml\n(.*?)```", page.read_text(encoding="utf-8"))
]


def test_the_contract_page_matches_the_code():
    script = runpy.run_path(str(ROOT / "packaging" / "make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["current_page"]()


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_of_settings_loads(example, tmp_path):
    (tmp_path / "s.toml").write_text(example, encoding="utf-8")
    assert load_settings(tmp_path / "s.toml").business.time_zone
