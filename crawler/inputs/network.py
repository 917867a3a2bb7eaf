"""Reads the files that `proxy` and `ca_certificates` name into the options, so that every worker has them."""

import os
import re
import ssl
from copy import copy
from pathlib import Path
from typing import Any

from crawler.config import saved_text
from crawler.config.login import VARIABLE
from crawler.config.network import PEM, proxy_url, split_proxies
from crawler.errors import BadInputError
from crawler.inputs.files import read_text

_FILE_NAME = re.compile(
    r"(?:[A-Za-z]:[\\/])?[^:@]*(?:\.(?:txt|csv|tsv|list|lst)|[\\/][^:@\\/]+)", re.IGNORECASE
)
_PORT = re.compile(r":[0-9]{1,5}\b")
_DER_START = b"\x30\x82"


def read_network_files(values: dict[str, Any], config_folder: Path, from_config: set[str]) -> None:
    """`from_config` names the options that the config file gave, whose paths start from its folder."""
    tables: list[tuple[str | None, Any]] = [(None, values)]
    if isinstance(values.get("sites"), dict):
        # A copy, since the tables may be the caller's own.
        values["sites"] = {host: copy(site) for host, site in values["sites"].items()}
        tables += [("sites", site) for site in values["sites"].values()]
    for owner, table in tables:
        for name, read in (("proxy", _proxies), ("ca_certificates", _certificates)):
            if isinstance(table, dict) and (given := table.get(name)):
                folder = config_folder if (owner or name) in from_config else Path()
                items = given if isinstance(given, list | tuple) else [given]
                table[name] = "\n".join(read(str(item), folder) for item in items)


def _proxies(typed: str, folder: Path) -> str:
    if "\n" in typed:
        return "\n".join(_proxies(line, folder) for line in typed.splitlines())
    path = folder / os.path.expanduser(typed.strip())
    if VARIABLE.search(typed) or not (os.path.isfile(path) or _FILE_NAME.fullmatch(typed.strip())):
        return typed
    found: list[str] = []
    for number, line in enumerate(read_text(path, "proxy file").split("\n"), 1):
        line = re.sub(r"(?:^|\s)#.*", "", line).replace("：", ":")
        # A spreadsheet has the host, the port, the user and the password in a column each.
        cells = [cell for cell in (cell.strip().strip('"') for cell in re.split(r"[,;\t]", line)) if cell]
        proxies = [":".join(cells)] if len(cells) in (2, 4) and cells[1].isdecimal() else split_proxies(line)
        is_proxy = [bool(_PORT.search(one) or "://" in one or VARIABLE.search(one)) for one in proxies]
        if not found and not any(is_proxy) and not re.search(r"\w\.\w", line):
            continue  # a title or a header
        try:
            if not all(is_proxy):
                raise ValueError("write a URL, host:port, or just the columns host, port, user and password")
            found += map(proxy_url, proxies)
        except ValueError as error:
            raise BadInputError(f"bad proxy in line {number} of {path}: {error}") from None
    if not found:
        raise BadInputError(f"the proxy file {path} names no proxy")
    return "\n".join(found)


def _certificates(typed: str, folder: Path) -> str:
    def decode(data: bytes) -> str:
        # Authorities publish their intermediates as DER.
        return ssl.DER_cert_to_PEM_cert(data) if data.startswith(_DER_START) else saved_text.decode(data)

    if "-----BEGIN" in typed:
        return typed
    path = folder / os.path.expanduser(typed.strip())
    if not PEM.search(text := read_text(path, "certificate file", decode)):
        raise BadInputError(f"the certificate file {path} holds no certificate, as PEM or DER")
    return text
