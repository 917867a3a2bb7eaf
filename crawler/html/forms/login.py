"""The login form of a page, and its fields."""

from collections.abc import Sequence
from typing import NamedTuple

from crawler.html.forms.cues import cues_in
from crawler.html.forms.features import cues_of
from crawler.html.forms.form import Control, Form, Values
from crawler.html.forms.submission import Submission


class Login(NamedTuple):
    form: Form
    user_field: str | None
    """None where a password is all that is asked for."""
    password_field: str
    button: Control | bool

    def submit(self, user: str, password: str, extra: Values | None = None) -> Submission:
        values = {self.password_field: password} | ({self.user_field: user} if self.user_field else {})
        return self.form.submit({**values, **(extra or {})}, self.button)


def find_login(forms: Sequence[Form]) -> Login | None:
    """The form that is likeliest to log in, among those that ask for a password."""
    logins = [login for form in forms if (login := login_of(form))]
    return max(logins, key=lambda login: _likelihood(login.form), default=None)


def _likelihood(form: Form) -> tuple[bool, float]:
    return form.type == "login", form.confidence if form.type == "login" else -len(form.typed)


def login_of(form: Form) -> Login | None:
    """The form's user and password fields, whatever its type; None if it has no password field."""
    fields = [c for c in form.controls if c.name and not c.disabled]
    passwords = [c for c in fields if c.kind == "password"]
    if not passwords:
        return None
    # Where one form wraps a whole page, it can also hold the fields of a registration.
    password = min(passwords, key=lambda c: (c.unseen, bool(cues_of(c) & {"register", "again"})))
    at = next(n for n, control in enumerate(fields) if control is password)

    def fit(numbered: tuple[int, Control]) -> float:
        position, control = numbered
        cues = cues_of(control)
        named = 2 * bool(cues & {"user", "email", "login"}) - 3 * bool(cues & {"search", "captcha"})
        is_stand_in = "password" in cues_in(control.name)
        return named - 3 * control.unseen - 3 * is_stand_in + 2 * (position < at) - abs(at - position) / 50

    texts = [(n, c) for n, c in enumerate(fields) if c.kind in ("text", "email", "tel", "number")]
    user = max(texts, key=fit, default=None)
    user_field = user[1].name if user and fit(user) > -0.5 else None
    return Login(form, user_field, password.name, button_after(form, password, "login"))


def button_after(form: Form, field: Control, cue: str) -> Control | bool:
    """The button that goes with a field: the next that has the cue, else the next, else the form's first."""
    at = next(n for n, control in enumerate(form.controls) if control is field)
    buttons = {id(button) for button in form.buttons}
    later = [control for control in form.controls[at:] if id(control) in buttons]
    fitting = (button for button in later[:3] if cue in cues_in(button.label or button.name))
    return next(fitting, later[0] if later else True)
