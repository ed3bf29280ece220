"""The detached process that keeps a sandbox running after `argosy sandbox up` has returned.

It reports to `up` on its standard output, a JSON object a line, and closes that once the sandbox is ready.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from argosy.kube.errors import KubeError
from argosy.sandbox import SandboxError
from argosy.sandbox.folder import Folder, replace_file
from argosy.sandbox.lifecycle import Summary
from argosy.sandbox.sandbox import Options, running


def _report(**message: str) -> None:
    print(json.dumps(message), flush=True)


async def _supervise(folder: Folder, options: Options) -> None:
    async with running(folder, options, lambda step: _report(step=step)) as sandbox:
        summary = Summary(options.clusters, sandbox.git.port, options.kubernetes)
        replace_file(folder.summary, json.dumps(summary._asdict()).encode())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        await sandbox.keep_operator_running()


if __name__ == "__main__":
    root, clusters, kubernetes = sys.argv[1:]
    try:
        asyncio.run(_supervise(Folder(Path(root)), Options(clusters=int(clusters), kubernetes=kubernetes)))
    except (SandboxError, KubeError) as error:
        _report(error=str(error))
        sys.exit(1)
