"""How an operation fails, apart from the `KubeError` of a cluster that cannot be reached or read."""


class Refused(Exception):
    """The operation was not carried out. The text says why, and what to do."""


class NotFound(Refused):
    """No resource has that name."""


class Ambiguous(Refused):
    """The name fits resources in several namespaces, or the files describe several clusters."""
