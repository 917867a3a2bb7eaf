"""A synthetic web of 1,000 loopback hosts, in a process of its own. It needs Linux, where all of 127/8 is loopback.

An HTML page links to its host's next ten pages, and to two of other hosts. No two pages have the same text.
"""

import asyncio
import multiprocessing
import random
import resource
import string

from tests.support.servers import free_port

HOSTS = 1000
_AHEAD = 10
_WORD_COUNTS = (5, 30, 30, 30)
_letters = random.Random(0)
_WORDS = ["".join(_letters.choices(string.ascii_lowercase, k=3 + n % 6)) for n in range(5000)]
_WORDS += ["the", "of", "and", "to", "in", "is", "that", "for"] * 400


def _address(host):
    return f"127.7.{host // 250}.{host % 250 + 1}"


def _path(number):
    return f"/story/{_WORDS[number % 5000]}-{number:x}" if number else "/"


def _reply(body, content_type=b"text/html", status=b"200 OK"):
    head = b"HTTP/1.1 %s\r\nContent-Type: %s; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
    return head % (status, content_type, len(body)) + body


def _page(host, number, port, hosts, pages_a_host, html_every):
    chance = random.Random(number * HOSTS + host)
    title, *paragraphs = (" ".join(chance.choices(_WORDS, k=count)).capitalize() for count in _WORD_COUNTS)
    if number % html_every:
        return _reply(".\n\n".join([title, *paragraphs]).encode(), b"text/plain")
    links = ["/", *map(_path, range(number + 1, min(number + 1 + _AHEAD, pages_a_host)))]
    links += [
        _path(branch) for branch in (2 * number, 2 * number + 1) if hosts == 1 and branch < pages_a_host
    ]
    links += [
        f"http://{_address(chance.randrange(hosts))}:{port}{_path(chance.randrange(number + 1))}"
        for _ in range(2)
    ]
    menu = "".join(f'<li><a href="{link}">{chance.choice(_WORDS)}</a></li>' for link in links)
    return _reply(
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body><nav><ul>{menu}</ul></nav>'
        f"<article><h1>{title}</h1><p>{'.</p><p>'.join(paragraphs)}.</p></article></body></html>".encode()
    )


async def _serve(port, hosts, pages_a_host, html_every, latency, served, ready):
    async def answer(reader, writer):
        *_, high, low = map(int, writer.get_extra_info("sockname")[0].split("."))
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                if path != "/" and not path.startswith("/story/"):
                    writer.write(_reply(b"", status=b"404 Not Found"))
                    continue
                number = int(path.rpartition("-")[2], 16) if path != "/" else 0
                if latency:
                    await asyncio.sleep(latency)
                writer.write(_page(high * 250 + low - 1, number, port, hosts, pages_a_host, html_every))
                served.value += 1
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, [*map(_address, range(hosts))], port)
    ready.set()
    await server.serve_forever()


def _run(*arguments):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536), most))
    asyncio.run(_serve(*arguments))


class Web:
    """`latency` delays each page, but not the 404 for robots.txt.

    With `html_every` from 2 to 10, the pages in between are plain text, which is quicker to extract.
    """

    def __init__(self, pages, latency=0.0, html_every=1, hosts=HOSTS):
        self._hosts = hosts
        context = multiprocessing.get_context("spawn")
        self._port, self._served, self._ready = free_port(), context.RawValue("q"), context.Event()
        arguments = self._port, hosts, pages // hosts, html_every, latency, self._served, self._ready
        self.process = context.Process(target=_run, args=arguments, daemon=True)

    @property
    def served(self):
        return self._served.value

    def write_seeds(self, path):
        path.write_text("".join(f"http://{_address(host)}:{self._port}/\n" for host in range(self._hosts)))
        return str(path)

    def __enter__(self):
        self.process.start()
        if not self._ready.wait(60):
            raise SystemExit("The synthetic web did not start.")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
