"""A sandbox's share of this machine. Leaving it gives all back but the files."""

import contextlib
import resource
from collections.abc import AsyncIterator
from dataclasses import dataclass

from argosy.sandbox.folder import Folder
from argosy.sandbox.ports import Ports
from argosy.sandbox.processes import Processes
from argosy.sandbox.tasks import Tasks


@dataclass(frozen=True)
class Machine:
    folder: Folder
    ports: Ports
    processes: Processes
    tasks: Tasks


@contextlib.asynccontextmanager
async def share_of_machine(folder: Folder) -> AsyncIterator[Machine]:
    # Each port takes two open files, so the usual limit of 1024 would do for few instances.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    folder.create()
    with contextlib.closing(Ports()) as ports:
        async with Processes(folder.processes) as processes:
            machine = Machine(folder, ports, processes, Tasks())
            try:
                yield machine
            finally:
                await machine.tasks.cancel()
