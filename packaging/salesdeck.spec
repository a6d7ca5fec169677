# One folder with a console program and a windowed one. packaging/build.py runs this.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
made = root / "build"
sys.path.insert(0, str(root))
unused_qt = ("Network", "Qml", "Quick", "Pdf", "VirtualKeyboard", "Sql", "Designer", "Help", "EglFS", "EglFs")
unused_scipy = ("fft", "integrate", "interpolate", "linalg", "ndimage", "optimize", "signal", "sparse", "spatial", "stats")
imported_by_name = ("apprise", "aiokafka", "shellingham", "wakepy", "psycopg", "psycopg_binary", "oracledb")
# Compiled code imports these.
imported_by_name += ("cryptography", "fastavro")

analysis = Analysis(
    [str(root / "packaging" / "launch.py")],
    pathex=[str(root)],
    datas=[
        *collect_data_files("themes"),
        *collect_data_files("pipeline"),
        *collect_data_files("datasource"),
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
        *(f"scipy.{each}" for each in unused_scipy),
        *(f"pyarrow.{each}" for each in ("_s3fs", "_gcsfs", "_azurefs", "_hdfs", "_flight", "_orc")),
        *("hypothesis", "jinja2", "mypy", "openpyxl", "pyarrow.flight", "pytest", "readline", "setuptools", "tkinter"),
    ],
)
# Plugins would bring those modules' libraries back in.
unwanted = (*(f"Qt6{each}" for each in unused_qt), "qpdf", "qvnc", "qeglfs", "egldevice", "qtuiotouch", "qgtk3")
unwanted += ("arrow_s3", "arrow_gcs", "arrow_azure", "pyarrow/_s3fs", "pyarrow/_gcsfs", "pyarrow/_azurefs", "pyarrow/_flight")
unwanted += ("virtualkeyboard", "arrow_flight", "pyarrow/include", "pyarrow/tests", "direct_url")
analysis.binaries, analysis.datas = (
    [each for each in files if not any(part in Path(each[0]).as_posix() for part in unwanted)]
    for files in (analysis.binaries, analysis.datas)
)
# Of Qt's own words, as in its file dialog, only the languages that the screens have.
analysis.datas = [
    each for each in analysis.datas if "/translations/" not in Path(each[0]).as_posix() or "qtbase_zh_CN" in each[0]
]
if sys.platform == "linux":
    # The system's own copies get its security updates.
    analysis.exclude_system_libraries()

code = PYZ(analysis.pure)
icon = {"win32": str(made / "icon.ico"), "darwin": str(made / "icon.icns")}.get(sys.platform)
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("salesdeck-window", False), ("salesdeck", True))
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
