"""Work whose cost a user or a server decides is done in another process, which can be stopped."""

import asyncio
import os
import sys
from subprocess import DEVNULL, PIPE


async def run_python(*arguments: str, stdin: bytes) -> tuple[int, bytes]:
    """Its exit code and its output. It gets nothing of the operator's environment, and ends with the task."""
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-S", "-P", *arguments, env=variables, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        output, _ = await process.communicate(stdin)
    finally:
        if process.returncode is None:
            process.kill()
        code = await process.wait()
    return code, output
