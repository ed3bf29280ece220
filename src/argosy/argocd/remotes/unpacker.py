"""The process that reads a server's large answer from stdin, and writes the little that matters as JSON.

Its exit code is 2 if the answer is malformed. It imports nothing of Argosy, so that it starts quickly.
"""

import io
import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MEMORY = 256 << 20
_SECONDS = 20
_MAX_VERSIONS = 100_000
_MAX_VERSION_LENGTH = 128


def trees(commits: str, *paths: str) -> dict[str, list[str]]:
    """For each commit of git-upload-pack's answer, the mode and hash at each path; empty if it has none."""
    from dulwich.errors import NotTreeError
    from dulwich.object_format import SHA1
    from dulwich.objects import Blob, SubmoduleEncountered
    from dulwich.pack import PackData, PackInflater

    with PackData.from_file(_pack(), SHA1) as pack:
        inflated = PackInflater.for_pack_data(pack)
        objects: dict[bytes, Any] = {each.id: each for each in inflated if not isinstance(each, Blob)}

    def entry(root: Any, path: str) -> str:
        try:
            return repr(root.lookup_path(objects.__getitem__, path.encode()) if path else root.id)
        except SubmoduleEncountered as submodule:
            return repr(submodule.sha)
        except (KeyError, NotTreeError):
            return ""

    roots = {commit: objects[objects[commit.encode()].tree] for commit in commits.split()}
    return {commit: [entry(root, path) for path in paths] for commit, root in roots.items()}


def _pack() -> io.BytesIO:
    """It follows the list of shallow commits and a NAK, in the first band or as it is."""
    from dulwich.protocol import Protocol

    source, pack = io.BufferedReader(io.BytesIO(sys.stdin.buffer.read())), io.BytesIO()
    protocol = Protocol(source.read, len)
    while protocol.read_pkt_line() != b"NAK\n":
        pass
    if source.peek(1).startswith(b"P"):
        return io.BytesIO(source.read())
    pack.writelines(packet[1:] for packet in protocol.read_pkt_seq() if packet[0] == 1)
    pack.seek(0)
    return pack


def versions(*charts: str) -> dict[str, list[str]]:
    """Those of some charts in an index.yaml, which as objects would take twenty times its size."""
    found: dict[str, list[str]] = {chart: [] for chart in charts}
    for path, value in _scalars():
        if len(path) == 4 and (path[0], path[3]) == ("entries", "version") and path[1] in found:
            found[path[1]].append(value[:_MAX_VERSION_LENGTH])
    if sum(map(len, found.values())) > _MAX_VERSIONS:
        raise MemoryError
    return found


def _scalars() -> Iterator[tuple[list[Any], str]]:
    """Each with the keys that lead to it. A list's is 0, and None stands where a key comes next."""
    import yaml

    path: list[Any] = []
    for event in yaml.parse(sys.stdin.buffer, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(None if isinstance(event, yaml.MappingStartEvent) else 0)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif isinstance(event, yaml.ScalarEvent) and path[-1:] != [None]:
            yield path, event.value
        if path and path[-1] != 0:
            path[-1] = getattr(event, "value", "") if path[-1] is None else None


def main(job: str, *arguments: str) -> int:
    for limit, value in ((resource.RLIMIT_DATA, _MEMORY), (resource.RLIMIT_CPU, _SECONDS)):
        with suppress(ValueError):  # It is lower already, or this system has no such limit.
            resource.setrlimit(limit, (value, value))
    try:
        json.dump(trees(*arguments) if job == "trees" else versions(*arguments), sys.stdout)
    except MemoryError:
        return 1
    except Exception:
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
