"""Each contract must be able to fail."""

import shutil
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
PLANTED = {
    "themes": "import widgets\nimport sqlalchemy\n",
    "datasource": "import pipeline\nimport PySide6\n",
    "indicators": "import time\n",
}


def test_a_planted_import_breaks_every_contract(tmp_path):
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for package in linter["root_packages"]:
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text(PLANTED.get(package, ""))
    (tmp_path / "widgets" / "content.py").write_text("import PySide6\n")
    for module in ["app/alerts", "app/export", "app/report", "datasource/days", "indicators/ledger"]:
        (tmp_path / f"{module}.py").touch()
    for module in ("details", "figures", "trends"):
        (tmp_path / "indicators" / f"{module}.py").write_text("import indicators.ledger\n")
    program = shutil.which("lint-imports", path=Path(sys.executable).parent)
    done = subprocess.run([program, "--no-cache"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert f"0 kept, {len(linter['contracts'])} broken" in done.stdout


def test_no_two_folders_import_each_other():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    graph = grimp.build_graph(*linter["root_packages"], cache_dir=None)
    folder = {each: each if graph.find_children(each) else each.rpartition(".")[0] for each in graph.modules}
    pairs = {
        (folder[each], folder[other])
        for each in graph.modules
        for other in graph.find_modules_directly_imported_by(each)
    }
    assert len(pairs) > 200
    assert not [(one, other) for one, other in pairs if one < other and (other, one) in pairs]


def test_no_module_imports_itself_by_way_of_others():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    graph = grimp.build_graph(*linter["root_packages"], cache_dir=None)
    imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 400
