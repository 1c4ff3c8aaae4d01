"""Keeps an oracle that may crash in a child process, which lasts until this one ends."""

import atexit
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from tools.child import Child, ChildDied
from tools.oracles import Refused


class Driver:
    """`environment` is not asked until the first call, since it may raise `Missing`."""

    def __init__(self, name: str, environment: Callable[[], Mapping[str, str]] = dict, seconds: float = 60.0) -> None:
        self._name = name
        self._environment = environment
        self._seconds = seconds

    @cached_property
    def child(self) -> Child:
        child = Child(self._environment(), seconds=self._seconds)
        atexit.register(child.close)
        return child

    def run(self, function: str, *arguments: object) -> Any:
        """As `Child.call`, but a crash counts as a refusal of the shader."""
        try:
            return self.child.call(function, *arguments)
        except ChildDied as death:
            raise Refused(f"{self._name} died: {death}") from None
