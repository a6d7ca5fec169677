import re
import runpy
from pathlib import Path

import pytest

from app.settings.file import load_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    text for page in PAGES for text in re.findall(r"(?s)```toml\n(.*?)```", page.read_text(encoding="utf-8"))
]


def test_the_references_match_the_code():
    script = runpy.run_path(str(ROOT / "packaging" / "make_reference.py"))
    for path, text in script["current_pages"]().items():
        assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_one_place(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings].count(
                anchor
            ) == 1, anchor


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_of_settings_loads(example, tmp_path):
    required = {"[business]": 'time_zone = "UTC"', "[database]": 'url = "mysql://board@127.0.0.1/sales"'}
    lacking = "".join(f"{name}\n{line}\n" for name, line in required.items() if name not in example)
    (tmp_path / "s.toml").write_text(lacking + example, encoding="utf-8")
    assert load_settings(tmp_path / "s.toml").business.time_zone
