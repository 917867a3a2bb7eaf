"""How snapshots and link lists are compressed."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compress", "decompress", "zstd"]


def compress(data: bytes) -> bytes:
    return zstd.compress(data, 2)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)
