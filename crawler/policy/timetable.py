"""When a schedule's ticks fall."""

import math
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from crawler.config.durations import seconds_in
from crawler.errors import BadInputError
from crawler.util.redact import one_line

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Timetable:
    """Either `every`, or `cron` with its `timezone`. Times are seconds since 1970."""

    every: str | None = None
    cron: str | None = None
    timezone: str | None = None

    def first(self, now: float) -> float:
        return now if self.every else self.after(now, now)

    def after(self, tick: float, now: float) -> float:
        """The first tick that is later than both. Those in between were missed, and are not made up."""
        now = max(now, tick)
        if self.every:
            step = seconds_in(self.every)
            return tick + step * (math.floor((now - tick) / step) + 1)
        moments = CronSim(self.cron or "", datetime.fromtimestamp(now, ZoneInfo(self.timezone or "UTC")))
        # In the hour that a clock repeats, the next wall time may lie behind us.
        return next(moment.timestamp() for moment in moments if moment.timestamp() > now)


def read_timetable(every: str | None, cron: str | None, timezone: str | None, now: float) -> Timetable:
    if (every is None) == (cron is None):
        raise BadInputError("a schedule takes either an interval (--every 6h) or a cron expression (--cron)")
    if every is not None:
        if timezone:
            raise BadInputError("a time zone goes with a cron expression, and an interval has none")
        try:
            seconds_in(every)
        except ValueError as error:
            raise BadInputError(f"bad interval: {error}") from None
        return Timetable(every=every.strip())
    expression = " ".join(str(cron).split())
    timetable = Timetable(None, _NICKNAMES.get(expression.lower(), expression), _zone(timezone or "UTC"))
    try:
        # The library would read a sixth field as seconds, in first place, where others mean a year or a command.
        if len(expression.split()) > 5:
            raise CronSimError("it has more than five fields")
        timetable.first(now)
    except (CronSimError, StopIteration) as error:
        raise BadInputError(
            f"bad cron expression '{one_line(expression, 80)}': {str(error).lower() or 'it never comes'}; "
            "the fields are minute, hour, day of month, month and day of week"
        ) from None
    return timetable


def _zone(typed: str) -> str:
    zones = {name.lower(): name for name in available_timezones()}
    if name := zones.get(typed.strip().lower().replace(" ", "_")):
        return name
    raise BadInputError(f"unknown time zone '{one_line(typed, 60)}': use a name such as Asia/Shanghai or UTC")
