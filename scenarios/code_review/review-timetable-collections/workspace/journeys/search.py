from functools import lru_cache


@lru_cache(maxsize=4096)
def normalise(text):
    return " ".join(text.casefold().replace("-", " ").split())


class StopSearch:
    """Made once, when the process starts."""

    def __init__(self, names):
        self.names = {name: normalise(name) for name in names}
        self.answers = {}

    def suggest(self, text):
        if text not in self.answers:
            wanted = normalise(text)
            matches = [name for name, plain in self.names.items() if wanted in plain]
            self.answers[text] = sorted(matches, key=len)[:10]
        return self.answers[text]
