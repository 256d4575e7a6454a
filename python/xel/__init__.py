"""Cross-lingual entity retrieval and linking.

>>> Engine.demo().link("Джон Клиз").label
'John Cleese'
"""

from .building import build, update
from .engine import Engine
from .errors import HomeError, InputError, LanguageError, XelError
from .results import Candidate, Entity, Link, Mention

__all__ = [
    "Candidate",
    "Engine",
    "Entity",
    "HomeError",
    "InputError",
    "LanguageError",
    "Link",
    "Mention",
    "XelError",
    "build",
    "update",
]
