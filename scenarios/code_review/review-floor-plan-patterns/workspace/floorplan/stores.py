from abc import ABC, abstractmethod
from pathlib import Path


class Store(ABC):
    @abstractmethod
    def load(self, name):
        """The text last saved under this name. Raises KeyError if there is none."""

    @abstractmethod
    def save(self, name, text):
        """Keep the text under this name. May raise OSError."""


class MemoryStore(Store):
    def __init__(self):
        self.texts = {}

    def load(self, name):
        return self.texts[name]

    def save(self, name, text):
        self.texts[name] = text


class FolderStore(Store):
    def __init__(self, folder):
        self.folder = Path(folder)

    def load(self, name):
        path = self.folder / f"{name}.plan"
        return path.read_text() if path.exists() else None

    def save(self, name, text):
        (self.folder / f"{name}.plan").write_text(text)
