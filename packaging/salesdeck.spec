# One folder with a console program and, where the two differ, a windowed one. packaging/build.py runs this.
import pickle
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
made = root / "build"
sys.path.insert(0, str(root))
unused_qt = ("Network", "Qml", "Quick", "Pdf", "VirtualKeyboard", "Sql", "Designer", "Help", "EglFS", "EglFs")
imported_by_name = ("apprise", "aiokafka", "shellingham", "wakepy", "psycopg", "psycopg_binary", "oracledb")
imported_by_name += ("holidays",)
# Compiled code imports these.
imported_by_name += ("cryptography", "fastavro")
# Most of Babel's data is each language's names for things that no screen spells out.
unused_names = ("currency_names", "currency_names_plural", "date_fields", "languages", "meta_zones", "scripts")
unused_names += ("territories", "time_zones", "unit_display_names", "unit_patterns", "variants")


def without_unused_names(source):
    """A copy of a locale's file, which keeps its numbers, dates and currency signs."""
    copy = made / "locale-data" / Path(source).name
    copy.parent.mkdir(exist_ok=True)
    tables = pickle.loads(Path(source).read_bytes())
    copy.write_bytes(pickle.dumps({name: each for name, each in tables.items() if name not in unused_names}))
    return str(copy)


analysis = Analysis(
    [str(root / "packaging" / "launch.py")],
    pathex=[str(root)],
    datas=[
        *collect_data_files("themes"),
        *collect_data_files("pipeline"),
        *collect_data_files("datasource"),
        # Holidays are paired by their English names, which come from these translations.
        *collect_data_files("holidays", includes=["locale/en_US/**/*.mo"]),
        # Apprise finds its services by listing its folder.
        *collect_data_files("apprise", include_py_files=True),
        # The support bundle lists each library's version.
        *copy_metadata("salesdeck", recursive=True),
        (str(made / "THIRD-PARTY.txt"), "."),
    ],
    hiddenimports=[
        each for name in imported_by_name for each in collect_submodules(name)
    ],
    excludes=[
        *(f"PySide6.Qt{each}" for each in unused_qt),
        *(f"pyarrow.{each}" for each in ("_s3fs", "_gcsfs", "_azurefs", "_hdfs", "_flight", "_orc")),
        *("hypothesis", "jinja2", "mypy", "openpyxl", "pyarrow.flight", "pytest", "readline", "scipy", "setuptools", "tkinter"),
    ],
)
# Plugins would bring those modules' libraries back in.
unwanted = (*(f"Qt6{each}" for each in unused_qt), "qpdf", "qvnc", "qeglfs", "egldevice", "qtuiotouch", "qgtk3")
unwanted += ("arrow_s3", "arrow_gcs", "arrow_azure", "pyarrow/_s3fs", "pyarrow/_gcsfs", "pyarrow/_azurefs", "pyarrow/_flight")
unwanted += ("virtualkeyboard", "arrow_flight", "pyarrow/include", "pyarrow/tests", "direct_url")
# Arrow's sources, and the copies of a library under names that nothing links to.
spare = re.compile(r"pyarrow/(src/|.*\.(pxd|pxi|pyx)$|libarrow_python(_flight|\w*\.so(\.\d+\.0\.0)?$))")
analysis.binaries, analysis.datas = (
    [
        each
        for each in files
        if not spare.match(name := Path(each[0]).as_posix()) and not any(part in name for part in unwanted)
    ]
    for files in (analysis.binaries, analysis.datas)
)
# Of Qt's own words, as in its file dialog, only the languages that the screens have.
analysis.datas = [
    each for each in analysis.datas if "/translations/" not in Path(each[0]).as_posix() or "qtbase_zh_CN" in each[0]
]
analysis.datas = [
    (name, without_unused_names(source) if Path(name).match("babel/locale-data/*.dat") else source, kind)
    for name, source, kind in analysis.datas
]
if sys.platform == "linux":
    # The system's own copies get its security updates.
    analysis.exclude_system_libraries()

code = PYZ(analysis.pure)
icon = {"win32": str(made / "icon.ico"), "darwin": str(made / "icon.icns")}.get(sys.platform)
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("salesdeck-window", False), ("salesdeck", True))
    if console or sys.platform != "linux"
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="salesdeck")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Salesdeck.app",
        icon=icon,
        version=version("salesdeck"),
        info_plist={"CFBundleExecutable": "salesdeck-window", "LSBackgroundOnly": False},
    )
