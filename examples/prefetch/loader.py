"""Reads batches ahead, as many as Goodput says would hide the storage's slow reads."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Key = TypeVar("Key")
Batch = TypeVar("Batch")

DEFAULT_DEPTH = 2
# Goodput never asks for more.
DEEPEST = 64


def read_depth(file: Path) -> int:
    """The downward API leaves the file empty until Goodput has set the annotation."""
    return int(file.read_text() or DEFAULT_DEPTH)


def prefetched(
    keys: Iterable[Key], load: Callable[[Key], Batch], depth_file: Path
) -> Iterator[Batch]:
    """Yields each key's batch, in order. A new depth takes effect at the next one."""
    ahead: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(DEEPEST) as readers:
        for key in keys:
            ahead.append(readers.submit(load, key))
            while len(ahead) > read_depth(depth_file):
                yield ahead.popleft().result()
        for batch in ahead:
            yield batch.result()


def main() -> None:
    data, depth_file = map(Path, sys.argv[1:])
    shards = sorted(data.iterdir())
    for batch in prefetched(shards, Path.read_bytes, depth_file):
        print(f"{len(batch)} bytes, {read_depth(depth_file)} ahead", flush=True)


if __name__ == "__main__":
    main()
