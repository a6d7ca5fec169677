"""Says why there is no board, to someone who started it from an icon and has no terminal."""

from PySide6.QtGui import QColor, QIcon, QPalette

from indicators.language import _
from themes.stylesheet import setup_stylesheet
from themes.tokens import Theme
from themes.typeface import ICON, install_fonts
from widgets.kit.forms import plain_label
from widgets.setup.step import SetupStep


class ProblemWindow(SetupStep):
    def __init__(self, problem: str, theme: Theme) -> None:
        install_fonts()
        super().__init__(
            _("Salesdeck cannot start"),
            _("Mend this, or pass it to support, and then start it again."),
            _("Close"),
        )
        self.setWindowTitle("Salesdeck")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setPalette(QPalette(QColor(theme.panel), QColor(theme.page)))
        self.setStyleSheet(setup_stylesheet(theme))
        self.body.addWidget(plain_label(problem, "warning"))
        self.body.addStretch()
        self.back.hide()
        self.onward.clicked.connect(self.close)
        self.resize(720, 300)
