"""Asks where the servers are, and tests them. Or, for settings that exist, asks only for the passwords."""

from PySide6.QtCore import QLocale, Qt, QTimeZone
from PySide6.QtWidgets import QCheckBox, QCompleter, QFormLayout, QGridLayout, QLineEdit

from indicators.language import _
from widgets.kit.forms import plain_label
from widgets.setup.controls import Logins, Servers, ServerSetup
from widgets.setup.step import SetupStep, card


class ServerStep(SetupStep):
    def __init__(self, setup: ServerSetup) -> None:
        super().__init__(
            _("Connect to your servers"),
            _("Either the database or Kafka is enough. A read-only account will do."),
            _("Test the connection"),
        )
        self._setup, self.boxes, grid = setup, dict[str, QLineEdit](), QGridLayout()
        groups = {
            _("MySQL or MariaDB"): {
                "address": _("Host and port"),
                "database": _("Database"),
                "user": _("User"),
                "password": _("Password"),
            },
            "Kafka": {
                "brokers": _("Brokers"),
                "kafka_user": _("User"),
                "kafka_password": _("Password"),
                "registry": _("Schema registry"),
            },
            _("Your business"): {"name": _("Title"), "time_zone": _("Time zone"), "currency": _("Currency")},
            "TLS": {"ca_file": _("CA file")},
        }
        examples = {
            "address": "db.example.com:3306",
            "brokers": "kafka.example.com:9092",
            "registry": _("its URL, for Avro or Protobuf"),
            "currency": _("such as CNY"),
            "ca_file": _("if it is your company's own"),
        }
        for number, (title, fields) in enumerate(groups.items()):
            form = QFormLayout(frame := card())
            form.addRow(plain_label(title, "question"))
            for name, label in fields.items():
                box = self.boxes[name] = QLineEdit(placeholderText=examples.get(name, ""))
                box.setAccessibleName(f"{title}: {label}")
                box.setEchoMode(
                    QLineEdit.EchoMode.Password if "password" in name else QLineEdit.EchoMode.Normal
                )
                box.returnPressed.connect(self.onward.click)
                form.addRow(label, box)
            grid.addWidget(frame, *divmod(number, 2))
        self.plain_text = QCheckBox(_("Send passwords and figures unencrypted"))
        form.addRow(self.plain_text)
        zones = QCompleter([each.toStdString() for each in QTimeZone.availableTimeZoneIds()], self)
        zones.setFilterMode(Qt.MatchFlag.MatchContains)
        zones.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.boxes["time_zone"].setCompleter(zones)
        self.boxes["time_zone"].setText(QTimeZone.systemTimeZoneId().toStdString())
        self.boxes["currency"].setText(
            QLocale.system().currencySymbol(QLocale.CurrencySymbolFormat.CurrencyIsoCode)
        )
        self.body.addLayout(grid)
        self.body.addStretch()
        self.setFocusProxy(self.boxes["address"])
        self.onward.clicked.connect(lambda: self.start(self._connect()))

    async def _connect(self) -> None:
        self.tell(_("Connecting…"))
        given = {
            name: box.text() if "password" in name else box.text().strip() for name, box in self.boxes.items()
        }
        found = await self._setup.connect(Servers(**given, allows_plain_text=self.plain_text.isChecked()))
        self.tell()
        self.conclude(found)


class LoginStep(SetupStep):
    def __init__(self, logins: Logins) -> None:
        super().__init__(
            _("Log in"),
            _("The settings are ready. Passwords go to this computer's keyring; leave one blank to keep it."),
            _("Test and save"),
        )
        self._logins, form = logins, QFormLayout(frame := card())
        self.boxes = [QLineEdit(echoMode=QLineEdit.EchoMode.Password) for _account in logins.accounts]
        for account, box in zip(logins.accounts, self.boxes, strict=True):
            box.setAccessibleName(account)
            box.returnPressed.connect(self.onward.click)
            form.addRow(plain_label(account), box)
        self.body.addWidget(frame)
        frame.setVisible(bool(self.boxes))
        self.body.addStretch()
        self.setFocusProxy(self.boxes[0] if self.boxes else self.onward)
        self.onward.clicked.connect(lambda: self.start(self._save()))

    async def _save(self) -> None:
        self.tell(_("Connecting…"))
        outcome = await self._logins.save([each.text() for each in self.boxes])
        self.tell()
        self.conclude(outcome)
