"""The smallest thing that search can follow: a list of writes."""

from crawler.search.source import Standing


class ListSource:
    def __init__(self, data_dir, name="default", identity="one"):
        self.data_dir, self.name, self.identity = data_dir, name, identity
        self.writes = []
        self.current = {}

    def put(self, id, text="", **fields):
        record = {
            "id": id,
            "url": f"https://example.org/{id}",
            "text": text,
            "page_type": "article",
            **fields,
        }
        self.current[id] = record
        self.writes.append(record)

    def remove(self, id):
        self.current.pop(id, None)
        self.writes.append({"id": id, "change": "gone"})

    def standing(self):
        return Standing(watches=getattr(self, "watches", ()))

    def changes(self, cursor, limit):
        start = int(cursor or 0)
        records = self.writes[start : start + limit]
        return records, str(start + len(records)), start + len(records) < len(self.writes)

    def records(self, ids):
        return [self.current[id] for id in ids if id in self.current]
