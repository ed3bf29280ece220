import inspect
import os
import time

from argosy.kube.errors import KubeError

# Generous, for a busy machine. Lower it while working on a test that fails.
TIMEOUT = int(os.environ.get("ARGOSY_TEST_PATIENCE", 180))


def eventually(probe, timeout=TIMEOUT, explain=None):
    """Call `probe` until it returns something true, and return that.

    A failed assertion, a missing key or object, or a refusal by the API server counts as "not yet".
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.05
    while True:
        try:
            if result := probe():
                return result
            last, cause = f"returned {result!r}", None
        except (AssertionError, LookupError, TypeError, KubeError) as error:
            last, cause = f"raised {error!r}", error
        if time.monotonic() > deadline:
            detail = explain() if explain else inspect.getsource(probe).strip()
            raise AssertionError(f"not within {timeout} s; the last try {last}\n{detail}") from cause
        time.sleep(pause)
        pause = min(pause * 1.3, 1)
