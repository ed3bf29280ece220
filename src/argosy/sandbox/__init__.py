"""Real local clusters, as plain processes: for the demo, for users' trials and for the tests."""


class SandboxError(Exception):
    """The sandbox cannot go on. The message is for the user."""
