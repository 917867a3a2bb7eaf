"""Notice boards that gain notices from day to day."""

import random
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs

from tests.support.web import Reply, text_file

SUBJECTS = ("数据中心", "河道清淤", "算力平台", "路灯改造")
_CHARACTERS = (
    "山水林田湖草沙河桥路港站城乡村镇街巷园厂店库楼房车船电气煤油粮棉茶果菜药书画琴棋春夏秋冬东南西北"
)


def day(ago):
    return (datetime.now(UTC) - timedelta(days=ago)).date().isoformat()


class Board:
    """Its list shows ten notices a page, newest first. `pager` is `links`, `form` or `feed`."""

    def __init__(self, serve, name, count, pager="links", pinned=False):
        self.name, self.pager, self.pinned = name, pager, pinned
        self.dates = {number: day(2 * (count - number) + 1) for number in range(1, count + 1)}
        self.broken = set()
        self.site = serve({"/list*": self._list, "/n/*": self._notice, "/about": "<p>About us</p>"})
        self.url = self.site.url("/list")

    def publish(self, count):
        """Returns the new notices' numbers."""
        numbers = range(len(self.dates) + 1, len(self.dates) + count + 1)
        self.dates |= dict.fromkeys(numbers, day(0))
        return list(numbers)

    def title(self, number):
        return f"{self.name}第{number}号{SUBJECTS[number % 4]}项目{'中标' if number % 3 == 0 else '招标'}公告"

    def link(self, number):
        return self.site.url(f"/n/{number}")

    @property
    def pages_read(self):
        return sum(count for path, count in self.site.fetched.items() if path.startswith("/list"))

    @property
    def notices_read(self):
        return sorted(int(path[3:]) for path in self.site.fetched.elements() if path[3:].isdecimal())

    def _notice(self, hit):
        number = int(hit.path[3:])
        chance = random.Random(f"{self.name} {number}")
        text = "".join(
            "".join(chance.choices(_CHARACTERS, k=15)) + "，各单位应当按时办理。" for _ in range(8)
        )
        return (
            f"<title>{self.title(number)}</title><a href='/about'>关于</a><article><h1>{self.title(number)}</h1>"
            f"<p>发布时间：{self.dates[number]}</p><p>本项目为{SUBJECTS[number % 4]}项目。{text}</p></article>"
        )

    def _list(self, hit):
        page = int(parse_qs(hit.body.decode() or hit.path.partition("?")[2]).get("page", ["1"])[0])
        if page in self.broken:
            return Reply("busy", 400)
        newest = sorted(self.dates, reverse=True)
        if self.pager == "feed":
            entries = "".join(
                f"<entry><link href='{self.link(n)}'/><updated>{self.dates[n]}T08:00:00Z</updated></entry>"
                for n in newest
            )
            return text_file(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>', "application/xml")
        shown, last = [1] * self.pinned + newest[10 * page - 10 : 10 * page], (len(newest) + 9) // 10
        rows = "".join(
            f"<li><a href='/n/{n}'>{self.title(n)}</a><span>{self.dates[n]}</span></li>" for n in shown
        )
        if self.pager == "links":
            controls = "".join(
                f"<b>{n}</b> " if n == page else f"<a href='/list?page={n}'>{n}</a> "
                for n in range(1, last + 1)
            ) + (f"<a href='/list?page={page + 1}'>下一页</a>" if page < last else "")
        else:
            controls = (
                f"<form name=f method=post action=/list><input type=hidden name=page value={page}></form>"
                "<script>function turn(n){document.f.page.value=n;document.f.submit()}</script>"
            ) + (f"<a href='#' onclick='turn({page + 1})'>下一页</a>" if page < last else "")
        return (
            "<html><title>通知公告</title><body><a href='/about'>关于</a>"
            f"<ul>{rows}</ul><div class=pager>{controls}</div></body></html>"
        )
