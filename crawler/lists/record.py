"""One row of a list, a table or a thread."""

import dataclasses
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Record:
    text: str
    url: str | None = None
    fields: dict[str, Any] = dataclasses.field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "url": self.url, "fields": self.fields}
