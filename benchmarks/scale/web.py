"""A synthetic web of 1,000 loopback hosts, in a process of its own. It needs Linux, where all of 127/8 is loopback.

Each host's pages form a tree, and each page also links to two pages of other hosts. No two have the same text.
"""

import asyncio
import multiprocessing
import random
import resource
import string

from tests.support.servers import free_port

HOSTS = 1000
_BRANCHES = 4
_PARAGRAPHS, _WORDS_EACH = 3, 30
_letters = random.Random(0)
_WORDS = ["".join(_letters.choices(string.ascii_lowercase, k=3 + n % 6)) for n in range(5000)]
_WORDS += ["the", "of", "and", "to", "in", "is", "that", "for"] * 400


def _address(host):
    return f"127.7.{host // 250}.{host % 250 + 1}"


def _path(number):
    return f"/story/{_WORDS[number % 5000]}-{number:x}.html" if number else "/"


def _page(host, number, pages_a_host, port):
    chance = random.Random(number * HOSTS + host)
    first = number * _BRANCHES + 1
    links = ["/", *map(_path, range(first, min(first + _BRANCHES, pages_a_host)))]
    links += [
        f"http://{_address(chance.randrange(HOSTS))}:{port}{_path(chance.randrange(number + 1))}"
        for _ in range(2)
    ]
    title = " ".join(chance.choices(_WORDS, k=5)).capitalize()
    text = "".join(
        f"<p>{' '.join(chance.choices(_WORDS, k=_WORDS_EACH)).capitalize()}.</p>" for _ in range(_PARAGRAPHS)
    )
    menu = "".join(f'<li><a href="{link}">{chance.choice(_WORDS)}</a></li>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body><nav><ul>{menu}</ul></nav>'
        f"<article><h1>{title}</h1>{text}</article></body></html>"
    ).encode()


def _reply(status, body):
    head = b"HTTP/1.1 %s\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
    return head % (status, len(body)) + body


async def _serve(port, pages_a_host, latency, served, ready):
    async def answer(reader, writer):
        *_, high, low = map(int, writer.get_extra_info("sockname")[0].split("."))
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                if path != "/" and not path.startswith("/story/"):
                    writer.write(_reply(b"404 Not Found", b""))
                    continue
                number = int(path.rpartition("-")[2].removesuffix(".html"), 16) if path != "/" else 0
                if latency:
                    await asyncio.sleep(latency)
                writer.write(_reply(b"200 OK", _page(high * 250 + low - 1, number, pages_a_host, port)))
                served.value += 1
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, [*map(_address, range(HOSTS))], port)
    ready.set()
    await server.serve_forever()


def _run(*arguments):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536), most))
    asyncio.run(_serve(*arguments))


class Web:
    """`latency` delays each page. The 404 for robots.txt comes at once."""

    def __init__(self, pages, latency=0.0):
        context = multiprocessing.get_context("spawn")
        self._port, self._served, self._ready = free_port(), context.RawValue("q"), context.Event()
        arguments = self._port, pages // HOSTS, latency, self._served, self._ready
        self.process = context.Process(target=_run, args=arguments, daemon=True)

    @property
    def served(self):
        return self._served.value

    def write_seeds(self, path):
        path.write_text("".join(f"http://{_address(host)}:{self._port}/\n" for host in range(HOSTS)))
        return str(path)

    def __enter__(self):
        self.process.start()
        if not self._ready.wait(60):
            raise SystemExit("The synthetic web did not start.")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
