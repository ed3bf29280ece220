"""Kubernetes' quantities, such as 500m and 4Gi, as numbers."""

import re
from decimal import Decimal
from functools import lru_cache

_QUANTITY = re.compile(
    r"\+?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2}|[KMGTPE]i|[numkMGTPE])?"
)
_FACTORS = {
    **{unit: Decimal(1000) ** power for power, unit in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)},
}


@lru_cache(maxsize=256)
def amount_of(quantity: str) -> Decimal:
    match = _QUANTITY.fullmatch(quantity)
    if match is None:
        raise ValueError("is not a quantity; write it like 500m, 2, 4Gi or 50G")
    number, unit = match[1], match[2] or ""
    return Decimal(number) * _FACTORS[unit] if unit in _FACTORS else Decimal(number + unit)
