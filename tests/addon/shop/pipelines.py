import asyncio


class Slow:
    """Keeps items in flight, so that a kill finds some. It fails once on an item that asks for it."""

    def __init__(self):
        self.failed = False

    async def process_item(self, item):
        await asyncio.sleep(0.05)
        if item.get("fail") and not self.failed:
            self.failed = True
            raise OSError("the database is away")
        return item
