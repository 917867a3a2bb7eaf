"""A crawl's options: one model behind `-a name=value`, `--name value` and the config file."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from crawler import limits
from crawler.config.durations import seconds_in
from crawler.config.generators import Generator
from crawler.config.login import VARIABLE, Login, expand
from crawler.config.network import Certificates, Networks, Proxies
from crawler.config.option_types import (
    Age,
    Budget,
    Depth,
    Duration,
    Encoding,
    Headers,
    HeaderValue,
    MediaTypes,
    Names,
    ParamNames,
    Patterns,
    SiteName,
    SpanOrNow,
    Switch,
    Timeout,
    Word,
)
from crawler.config.sources import Sources
from crawler.errors import BadInputError
from crawler.model.sites import site_of, twinless
from crawler.model.urls import host_of, name_of
from crawler.util.redact import MASK, one_line

HARMLESS_HEADERS = frozenset({"accept", "accept-language", "user-agent", "from", "dnt", "cache-control"})
_SECRET_OPTIONS = ("headers", "proxy", "login")


class SiteOptions(BaseModel):
    """What can be set for the whole crawl, and again for one site."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    delay: Annotated[float, Field(ge=0, le=86_400)] = 0.5
    host_concurrency: Annotated[int, Field(ge=1, le=1000)] = 2
    user_agent: HeaderValue | None = None
    headers: Headers = {}
    proxy: Proxies | None = None
    """One on each line."""
    timeout: Timeout | None = None
    encoding: Encoding | None = None
    verify_certificates: bool = True
    ca_certificates: Certificates | None = None
    allow_private: bool = False
    allow_networks: Networks = []
    render: Annotated[Literal["auto", "always", "never"], Word] = "auto"
    login: Login | None = None
    blocked_if: Patterns = []
    detect_walls: bool = True
    detect_soft_404: bool = True
    keep_params: ParamNames = []
    drop_params: ParamNames = []
    depth: Depth = None
    follow: Patterns = []
    deny: Patterns = []


class Options(SiteOptions):
    scope: Annotated[Literal["path", "host", "domain", "any"], Word] = "host"
    keep: Patterns = []
    sitemaps: Annotated[Literal["auto", "on", "off"], Switch] = "auto"
    traps: Annotated[Literal["stop", "follow"], Word] = "stop"
    order: Annotated[Literal["bfs", "dfs"], Word] = "bfs"
    max_pages: Budget = None
    max_pages_per_host: Budget = None
    private_seeds: bool = True
    max_paging: Annotated[int, Field(ge=0, le=10**6)] = 100
    revisit: Annotated[Literal["all", "due", "new", "none"], Word] = "all"
    revisit_interval: Duration = "1d"
    newer_than: Age = None
    topic: Annotated[str, StringConstraints(strip_whitespace=True)] | None = None
    changes: Annotated[Literal["text", "content"], Word] = "text"
    believe_after: SpanOrNow = "3d"
    extractor: Annotated[Literal["auto", "trafilatura"], Word] = "auto"
    content_types: MediaTypes = []
    attachments: bool = True
    images: bool = False
    max_file_mb: Annotated[float, Field(gt=0, le=4096)] = limits.FILE_BYTES >> 20
    forms: Annotated[Literal["off", "search"], Switch] = "off"
    max_queries: Annotated[int, Field(ge=1, le=100_000)] = 200
    allow_forms: Names = []
    generators: list[Generator] = []
    sources: Sources = []
    sites: dict[SiteName, SiteOptions] = {}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise BadInputError(_explain(error)) from None
        except TypeError:
            raise BadInputError("follow, deny, keep, headers and content_types take text or a list") from None

    @property
    def revisit_seconds(self) -> float:
        return seconds_in(self.revisit_interval)

    @property
    def believe_seconds(self) -> float:
        return 0.0 if self.believe_after == "0" else seconds_in(self.believe_after)

    @property
    def greatest_depth(self) -> int | None:
        """Of the limits under which a page may be met nearer a seed later. A source's rows cannot be."""
        depths = [table.depth for table in (self, *self.sites.values())]
        depths += [source.depth for source in self.sources if (source.depth or 0) > 1]
        return max((depth for depth in depths if depth is not None), default=None)

    def given(self) -> dict[str, Any]:
        """Only what the user set, as JSON data."""
        return self.model_dump(mode="json", exclude_unset=True)

    def site_entry(self, host: str) -> SiteOptions | None:
        """The `sites` table that names this host most closely."""
        if not self.sites:
            return None
        labels = name_of(host).split(".")
        names = [twinless(host), twinless(name_of(host))]
        names += ["*." + ".".join(labels[start:]) for start in range(len(labels))]
        return next((self.sites[name] for name in names if name in self.sites), None)

    def login_for(self, host: str, is_trusted: bool) -> Login | None:
        """The crawl's own login is for the seeds' hosts, which are trusted, and for the site of its form."""
        own, login = self.site_entry(host), self.login
        if own and own.login:
            return own.login
        is_its_site = login and login.url and site_of(host_of(login.url)) == site_of(host)
        return login if is_trusted or is_its_site else None

    def is_logged_in(self, host: str) -> bool:
        """Whether requests to the host may carry a session that a logout link would end."""
        tables = (self, self.site_entry(host))
        return any(table and (table.login or "Cookie" in table.headers) for table in tables)

    def headers_for(self, host: str, is_seeds: bool) -> dict[str, str]:
        """Any header but a harmless one may be a credential, and goes only to the hosts that the user named."""
        own = self.site_entry(host)
        shared = {
            name: value
            for name, value in self.headers.items()
            if is_seeds or name.lower() in HARMLESS_HEADERS
        }
        return shared | (own.headers if own else {})

    def for_host(self, host: str) -> SiteOptions:
        site = self.site_entry(host)
        if site is None:
            return self
        return self.model_copy(update={name: getattr(site, name) for name in site.model_fields_set})


def option_name(typed: str) -> str:
    return re.sub(r"[-\s]+", "_", typed.strip().lower())


def unknown(name: str, known: Iterable[str], place: str = "") -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"unknown option '{one_line(name, 60)}'{place}" + (
        f"; did you mean '{nearest[0]}'?" if nearest else ""
    )


# Read before the model is built: they say which run is meant, not how it behaves.
COMMAND_OPTIONS = ("seeds", "crawl", "config", "restart")


def _explain(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    path = [str(step) for step in first["loc"]]
    in_site = path[0] == "sites" and len(path) > 2
    name, place = (path[2], f" for the site {path[1]}") if in_site else (path[0], "")
    if path[0] == "sources" and len(path) > 2:
        name, place = path[2], f" of source {int(path[1]) + 1}"
    if first["type"] == "extra_forbidden":
        known = SiteOptions.model_fields if in_site else [*Options.model_fields, *COMMAND_OPTIONS]
        if in_site and name in Options.model_fields:
            return f"'{name}' is an option of the whole crawl: write it above the first [sites] table"
        return unknown(path[-1], known, place)
    if first["type"] == "value_error":
        return one_line(f"bad {name}{place}: {first['msg'].removeprefix('Value error, ')}")
    shown = "" if name in (*_SECRET_OPTIONS, "sites") else f" '{first['input']}'"
    return one_line(f"bad {name}{shown}{place}: {first['msg'][0].lower()}{first['msg'][1:]}")


def masked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given options with literal secrets hidden. A `${VARIABLE}` is no secret and stays."""
    result = dict(given)
    if "headers" in result:
        result["headers"] = {
            name: value if name.lower() in HARMLESS_HEADERS or VARIABLE.search(value) else MASK
            for name, value in result["headers"].items()
        }
    if "generators" in result:
        result["generators"] = [masked(generator) for generator in result["generators"]]
    if result.get("proxy"):
        result["proxy"] = "\n".join(
            proxy if re.search(r"\$\{\w+\}@", proxy) else re.sub(r"^(\w+://)?.*@", rf"\1{MASK}@", proxy)
            for proxy in result["proxy"].splitlines()
        )
    if "sites" in result:
        result["sites"] = {name: masked(site) for name, site in result["sites"].items()}
    return result


def with_variables(options: Options) -> Options:
    """Options with each `${VARIABLE}` in a header or proxy replaced from this process's environment."""

    def expand_site(site: dict[str, Any]) -> dict[str, Any]:
        if site.get("proxy"):
            site["proxy"] = expand(site["proxy"])
        if "headers" in site:
            site["headers"] = {name: expand(text) for name, text in site["headers"].items()}
        for inner in site.get("sites", {}).values():
            expand_site(inner)
        return site

    for table in (options, *options.sites.values()):
        if table.login:
            table.login.check_variables()
    return Options.parse(expand_site(options.given()))


def crawl_name(typed: object) -> str:
    """A name that is safe as a folder's name and inside a key."""
    name = str(typed).strip()
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInputError(
            f"bad crawl name '{one_line(name, 80)}': use up to 64 letters, digits, '_', '-' and '.'"
        )
    return name
