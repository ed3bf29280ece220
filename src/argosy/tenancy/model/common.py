"""What XNamespace and XArgoApp share."""

from typing import Literal

MAX_GROUPS = 200

DeletionPolicy = Literal["Retain", "Delete"]
