"""Runs Pods as plain processes, in place of a kubelet.

The real controller manager makes the Pods. All that a process gets comes from its Pod's spec, and only
what one shared machine forces is changed: a port becomes a free one, a mount becomes a folder, and a
Service's address becomes a loopback port. No Node exists and no Pod is bound, so a deleted Pod goes at once.
"""


class CannotStart(Exception):
    """Why a container waits, as its status shows it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
