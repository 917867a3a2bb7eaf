"""Keeps an SQL table in step with an export's rows, in one transaction."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from crawler.errors import BadInputError, CrawlerError, missing_extra
from crawler.export.columns import Columns, as_text
from crawler.export.remote import scheme_of, shown
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.store.schema import FINGERPRINTS, VISITS
from crawler.util.redact import one_line, without_secrets

MOST_COLUMNS = 150
"""MySQL's rows hold about 190 columns of text."""
_DRIVERS = {"postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg", "sqlite": "sqlite"}
_DRIVERS |= {"mysql": "mysql+pymysql", "mariadb": "mariadb+pymysql"}
_ENDINGS = (".sqlite", ".sqlite3", ".db")
_LONGEST_NAME = 63  # bytes, in PostgreSQL
_BATCH = 100


def is_database(target: str) -> bool:
    scheme = scheme_of(target)
    return scheme.partition("+")[0] in _DRIVERS if scheme else target.lower().endswith(_ENDINGS)


def write_sql(
    rows: Iterable[Record], target: str, name: str, columns: Columns, key: str, outdated: Iterable[str]
) -> int:
    """First removes the rows whose `key` is among `outdated`. `?table=` in the address overrides the `name`."""
    try:
        import sqlalchemy as sql

        url = _address(sql, target)
        engine = sql.create_engine(url.difference_update_query(["table"]), hide_parameters=True)
    except ImportError:
        raise missing_extra("Export to a database", "sql") from None
    names, count = _column_names(columns), 0
    try:
        with engine.begin() as connection:
            table = _table(sql, connection, str(url.query.get("table") or name), columns, names, key)
            for batch in _batches(outdated):
                connection.execute(table.delete().where(table.c[key].in_(batch)))
            casts = {column: _cast(sql, table.c[column].type) for column in columns}
            for batch in _batches(row for row in rows if row.get("change") != "gone"):
                values = [{column: cast(row.get(column)) for column, cast in casts.items()} for row in batch]
                connection.execute(table.insert(), values)
                count += len(batch)
    except sql.exc.SQLAlchemyError as error:
        reason = one_line(without_secrets(str(getattr(error, "orig", error))))
        raise CrawlerError(f"cannot write {shown(target)}: {reason}") from None
    finally:
        engine.dispose()
    return count


def _address(sql: Any, target: str) -> Any:
    if not (scheme := scheme_of(target)):
        path = Path(os.path.expanduser(target))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInputError(f"cannot write {target}: {error.strerror}") from None
        return sql.URL.create("sqlite", database=str(path))
    if target.partition("?")[0].count("@") > 1:
        # The rest of the password would be taken for the host, and be shown.
        raise BadInputError("write an @ in the database's user name or password as %40")
    try:
        url = sql.make_url(_DRIVERS.get(scheme, scheme) + target[len(scheme) :])
        url.get_dialect()
    except (ValueError, sql.exc.ArgumentError):
        raise BadInputError(
            f"bad address '{shown(target)}': write {scheme}://user@host:port/database"
        ) from None
    return url


def _column_names(columns: Columns) -> dict[str, str]:
    """Names that every database keeps whole and apart, whatever a page has called its fields."""
    names: dict[str, str] = {}
    taken = set()
    for column in columns:
        name = re.sub(r"[^\w.-]+|[\U00010000-\U0010ffff]", "_", column)
        if not name or name.lower() in taken or len(name.encode()) > _LONGEST_NAME:
            name = f"{name.encode()[:50].decode(errors='ignore')}_{digest(column)[:8]}"
        taken.add(name.lower())
        names[column] = name
    return names


def _table(sql: Any, connection: Any, name: str, columns: Columns, names: dict[str, str], key: str) -> Any:
    """Creates it, or adds the columns that are new and widens those whose values have outgrown them."""
    from sqlalchemy.dialects.mysql import DATETIME, LONGTEXT

    text, mysql = sql.Text().with_variant(LONGTEXT, "mysql", "mariadb"), ("mysql", "mariadb")
    types = {"integer": sql.BigInteger(), "number": sql.Double(), "date": sql.Date()}
    types |= {"time": sql.DateTime(timezone=True).with_variant(DATETIME(fsp=3), *mysql), "text": text}
    wanted = {column: types.get(kind, sql.JSON(none_as_null=True)) for column, kind in columns.items()}
    if key == "id":
        wanted[key] = sql.String(64)
    inspector, dialect = sql.inspect(connection), connection.dialect
    if inspector.has_table(FINGERPRINTS.name) and inspector.has_table(VISITS.name):
        raise BadInputError("that database is a crawl's own store: export to another file")
    is_new = not inspector.has_table(name)
    present = {} if is_new else {one["name"].lower(): one for one in inspector.get_columns(name)}
    quote = dialect.identifier_preparer.quote
    for column, kind in {} if is_new else dict(wanted).items():
        old = present.get(names[column].lower())
        names[column] = old["name"] if old else names[column]
        start, own, new = f"ALTER TABLE {quote(name)}", quote(names[column]), kind.compile(dialect)
        if not old:
            connection.exec_driver_sql(f"{start} ADD COLUMN {own} {new}")
        elif _breadth(sql, old["type"]) > _breadth(sql, kind):
            wanted[column] = old["type"]
        elif _breadth(sql, old["type"]) < _breadth(sql, kind) and dialect.name != "sqlite":
            using = f"to_json({own})" if isinstance(kind, sql.JSON) else f"{own}::{new}"
            change = (
                f"MODIFY {own} {new}" if dialect.name in mysql else f"ALTER {own} TYPE {new} USING {using}"
            )
            connection.exec_driver_sql(f"{start} {change}")
    table = sql.Table(
        name,
        sql.MetaData(),
        *(
            sql.Column(names[one], kind, key=one, primary_key=one == key == "id")
            for one, kind in wanted.items()
        ),
        mysql_charset="utf8mb4",
        mariadb_charset="utf8mb4",
    )
    if key != "id":
        # A hash index takes addresses of any length.
        options = {"postgresql_using": "hash", "mysql_length": 255, "mariadb_length": 255}
        sql.Index(f"{name[:40]}_{key}", table.c[key], **options)
    if is_new:
        table.create(connection)
    return table


def _breadth(sql: Any, kind: Any) -> int:
    """A column of a greater breadth holds every value of a lesser one."""
    order = (sql.Integer, sql.Float, sql.JSON, sql.String)
    return next((place for place, one in enumerate(order) if isinstance(kind, one)), len(order))


def _cast(sql: Any, kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, sql.DateTime):
        return lambda value: value and datetime.fromisoformat(value).astimezone(UTC)
    if isinstance(kind, sql.Date):
        return _day
    if isinstance(kind, sql.String):
        # PostgreSQL holds no NUL.
        return lambda value: None if value is None else str(as_text(value)).replace("\0", "")
    return lambda value: value


def _day(value: Any) -> date | None:
    """A month or a year alone stands for its first day."""
    try:
        return date.fromisoformat(f"{value}-01-01"[:10])
    except ValueError:
        return None


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    stream = iter(items)
    while batch := list(islice(stream, _BATCH)):
        yield batch
