"""The `argosy sandbox` command, as a user runs it."""

import contextlib
import ipaddress
import sys

import psutil

from tests.support.cluster import run_program


def sandbox_command(verb, directory, *arguments, **options):
    return run_program(
        sys.executable, "-m", "argosy", "sandbox", verb, "--dir", directory, *arguments, **options
    )


def shell(up, script):
    """Run a script in a shell that has followed the advice that `up` printed."""
    return run_program("bash", "-ec", f"{up.stdout}\n{script}").stdout


def supervisor_of(directory):
    [record] = (directory / "state/supervisor").iterdir()
    return psutil.Process(int(record.name))


def processes_of(directory):
    supervisor = supervisor_of(directory)
    return [supervisor, *supervisor.children(recursive=True)]


def still_running(processes):
    running = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running


def open_to_the_network(processes):
    """The programs that listen on more than loopback."""
    programs = set()
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            listeners = [each for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
            if any(not ipaddress.ip_address(each.laddr.ip).is_loopback for each in listeners):
                programs.add(process.cmdline()[0].rpartition("/")[2])
    return programs
