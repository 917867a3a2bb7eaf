"""The `login` option. It names the environment variables that hold secrets, and never holds one."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from crawler.errors import BadInputError
from crawler.model.urls import resolve, take_credentials

VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEYS = ("url", "user", "password", "cookies", "fields")


def expand(text: str) -> str:
    """With each `${VARIABLE}` replaced from this process's environment."""

    def value_of(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise BadInputError(f"the options use the environment variable {match[1]}, which is not set")
        return os.environ[match[1]]

    return VARIABLE.sub(value_of, text)


class Login(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    url: str | None = None
    user: str = ""
    password: str = ""
    fields: dict[str, str] = {}
    cookies: str | None = None

    @property
    def kind(self) -> Literal["form", "http", "cookies"]:
        return "cookies" if self.cookies else "form" if self.url else "http"

    def check_variables(self) -> None:
        for text in (self.user, *self.fields.values()):
            expand(text)
        if self.password and not expand(self.password):
            raise BadInputError(f"the login's password is empty: set {self.password.strip('${}')}")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, typed: Any) -> Any:
        """No message quotes a value, which may be a password in the wrong place."""
        if isinstance(typed, str):
            typed = _pairs(typed)
        if not isinstance(typed, Mapping):
            raise ValueError("it takes a table of url, user and password, or of cookies")
        values = {str(key).strip().lower(): value for key, value in typed.items()}
        if "username" in values:
            values["user"] = values.pop("username")
        if not values.keys() <= set(_KEYS):
            raise ValueError(f"it takes only {', '.join(_KEYS)}; the form's other fields go into fields")
        if values.get("cookies"):
            if any(values.get(key) for key in _KEYS if key != "cookies"):
                raise ValueError("give either cookies or a password, not both")
        elif not values.get("password"):
            raise ValueError("it needs a password, or cookies")
        elif not VARIABLE.fullmatch(str(values["password"])):
            raise ValueError(
                "put the password into an environment variable, and write its name as ${NAME} "
                "(in a shell, inside single quotes)"
            )
        if values.get("url"):
            url = resolve(str(values["url"]).strip())
            if url is None or take_credentials(url)[1]:
                raise ValueError("url must be the login page's http:// or https:// URL, without a password")
            values["url"] = url
        elif values.get("fields"):
            raise ValueError("fields belong to a form, so they need its url")
        return values


def _pairs(text: str) -> dict[str, Any]:
    """`url=... user=... fields.realm=...`, as a command line gives it."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    values: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key == "fields":
            raise ValueError("write it as 'url=URL user=NAME password=${VARIABLE}' or 'cookies=FILE'")
        if key.startswith("fields."):
            values.setdefault("fields", {})[key.removeprefix("fields.")] = value
        else:
            values[key] = value
    return values
