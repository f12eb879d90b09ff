"""How values are spelt in the names of files and folders."""

import hashlib
import re
from typing import Any

_LENGTH, _WORDS = 20, {"None": "unset", "True": "true", "False": "false"}
_JSON_KEY = re.compile(r'"\w+": ')


def number(value: float) -> str:
    """One spelling for each number in a path."""
    return f"{value:.12g}".replace("+", "")


def label(value: Any) -> str:
    """A value as part of a folder's name. Where it cannot be spelt there, a hash tells it apart."""
    text = number(value) if isinstance(value, float) else _WORDS.get(repr(value), str(value))
    plain = re.sub(r"[^a-z0-9._-]+", "_", _JSON_KEY.sub("", text).lower()).strip("._")[-_LENGTH:]
    digest = hashlib.sha256(repr(value).encode()).hexdigest()[:8]
    return plain if plain and plain == text else f"{plain}-{digest}"
