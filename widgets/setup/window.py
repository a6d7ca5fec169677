"""The set-up window, and the way from step to step."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QColor, QIcon, QPalette
from PySide6.QtWidgets import QFileDialog, QGridLayout, QPushButton, QStackedWidget, QVBoxLayout

from indicators.language import _
from themes.stylesheet import setup_stylesheet
from themes.tokens import Theme
from themes.typeface import ICON, install_fonts
from widgets.kit.controls import Refusal
from widgets.kit.drops import FileDrops
from widgets.kit.forms import plain_label
from widgets.setup.controls import Found, SetupControls
from widgets.setup.file_step import FileStep
from widgets.setup.mapping_step import MappingStep
from widgets.setup.server_step import LoginStep, ServerStep
from widgets.setup.step import SetupStep


class SetupWindow(QStackedWidget):
    # With "demo", "files" or "servers"; or with "" when it is closed.
    finished = Signal(str)

    def __init__(self, controls: SetupControls, theme: Theme) -> None:
        super().__init__()
        install_fonts()
        self._controls = controls
        self.setWindowTitle("Salesdeck")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setPalette(QPalette(QColor(theme.panel), QColor(theme.page)))
        self.setStyleSheet(setup_stylesheet(theme))
        self.resize(1080, 700)
        FileDrops(self, self.open_files)
        self.choices: dict[str, QPushButton] = {}
        self._enter(self._welcome())

    @property
    def step(self) -> SetupStep:
        step = self.currentWidget()
        assert isinstance(step, SetupStep)
        return step

    def open_files(self, paths: Sequence[Path], *, skips_review: bool = False) -> None:
        while self.count() > 1:
            self._go_back()
        if [each.suffix.lower() for each in paths] == [".toml"]:
            self.log_in(paths[0])
        else:
            step = FileStep(self._controls.import_files(paths), skips_review=skips_review)
            self._enter(step, lambda _nothing: self.finished.emit("files"))

    def log_in(self, settings: Path) -> None:
        logins = self._controls.use_settings(settings)
        self.step.tell(warning=logins.reason if isinstance(logins, Refusal) else "")
        if not isinstance(logins, Refusal):
            self._enter(LoginStep(logins), self._saved)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.step.stop()
        self.finished.emit("")

    def _welcome(self) -> SetupStep:
        step = SetupStep(
            _("Welcome to Salesdeck"),
            _("What would you like to see? You can also drop files or a folder here."),
            "",
        )
        ways: dict[str, tuple[str, str, Callable[[], object]]] = {
            "demo": (
                _("The demo"),
                _("A simulated chain of 2,000 stores on campaign night. It needs nothing."),
                partial(self.finished.emit, "demo"),
            ),
            "files": (
                _("My order files"),
                _("An export as CSV, Excel or Parquet, with one order line a row."),
                partial(self._browse, "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.parquet"),
            ),
            "servers": (
                _("My servers"),
                _("Live figures from Kafka topics or MySQL tables, under your own names."),
                self._ask_for_servers,
            ),
            "settings": (
                _("A settings file"),
                _("One that support has sent you. You add only your password."),
                partial(self._browse, "*.toml"),
            ),
        }
        grid = QGridLayout()
        grid.setSpacing(16)
        for number, (name, (title, text, act)) in enumerate(ways.items()):
            button = self.choices[name] = QPushButton()
            button.setObjectName("way")
            button.setAccessibleName(title)
            button.setAccessibleDescription(text)
            button.clicked.connect(lambda _checked=False, act=act: act())
            inside = QVBoxLayout(button)
            inside.setContentsMargins(28, 24, 28, 24)
            inside.setAlignment(Qt.AlignmentFlag.AlignVCenter)
            for label in (plain_label(title, "total"), plain_label(text, "advice")):
                label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
                inside.addWidget(label)
            grid.addWidget(button, *divmod(number, 2))
        step.body.addSpacing(12)
        step.body.addLayout(grid)
        step.body.addStretch()
        step.back.hide()
        step.onward.hide()
        return step

    def _browse(self, patterns: str) -> None:
        # With no parent it keeps the system's look.
        self._dialog = QFileDialog(filter=f"{patterns};;*", fileMode=QFileDialog.FileMode.ExistingFiles)
        self._dialog.filesSelected.connect(lambda names: self.open_files([Path(each) for each in names]))
        self._dialog.open()

    def _ask_for_servers(self) -> None:
        self._enter(ServerStep(self._controls.servers), self._map)

    def _map(self, found: Found) -> None:
        self._enter(MappingStep(self._controls.servers, found), self._saved)

    def _saved(self, text: str) -> None:
        step = SetupStep(_("Ready"), text, _("Open the board"))
        step.onward.clicked.connect(partial(self.finished.emit, "servers"))
        step.body.addStretch()
        step.setFocusProxy(step.onward)
        self._enter(step)

    def _enter(self, step: SetupStep, when_done: Callable[[Any], None] | None = None) -> None:
        if when_done:
            step.done.connect(when_done)
        step.went_back.connect(self._go_back)
        self.setCurrentIndex(self.addWidget(step))
        step.setFocus()

    def _go_back(self) -> None:
        step = self.step
        step.stop()
        self.removeWidget(step)
        step.deleteLater()
        self.setCurrentIndex(self.count() - 1)
