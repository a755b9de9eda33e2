from dataclasses import dataclass


@dataclass(eq=False)
class Item:
    name: str
    x: int
    y: int
    quarter_turns: int = 0


class Signal:
    def __init__(self):
        self._listeners = []

    def connect(self, listener):
        self._listeners.append(listener)

    def disconnect(self, listener):
        self._listeners = [other for other in self._listeners if other != listener]

    def emit(self):
        for listener in tuple(self._listeners):
            listener()


class Plan:
    def __init__(self):
        self.items = []
        self.changed = Signal()
