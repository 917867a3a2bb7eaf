"""Checks an order's logins before its run starts."""

import os
from pathlib import Path

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.inputs.cookie_files import read_cookies


def check_logins(options: Options, config_folder: Path, from_config: set[str], *, files: bool) -> Options:
    """Options whose cookie files have been read, and have paths that hold in any working folder.

    `from_config` names the options that the config file gave, whose paths start from its folder.
    """
    given = options.given()
    for name, site in [("login", given), *(("sites", site) for site in given.get("sites", {}).values())]:
        login = site.get("login")
        if login and not files:
            raise BadInputError("login reads files and secrets, so only a command may set it")
        if login and login.get("cookies"):
            path = (config_folder if name in from_config else Path()) / os.path.expanduser(login["cookies"])
            read_cookies(path)
            login["cookies"] = os.path.abspath(path)
    return Options.parse(given)
