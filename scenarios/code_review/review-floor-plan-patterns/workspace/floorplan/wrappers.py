from floorplan.stores import Store


class Prefixed(Store):
    def __init__(self, inner, prefix):
        self.inner = inner
        self.prefix = prefix

    def load(self, name):
        return self.inner.load(self.prefix + name)

    def save(self, name, text):
        self.inner.save(self.prefix + name, text)


class Remembering(Store):
    def __init__(self, inner):
        self.inner = inner
        self.seen = {}

    def load(self, name):
        if name not in self.seen:
            self.seen[name] = self.inner.load(name)
        return self.seen[name]

    def save(self, name, text):
        self.inner.save(name, text)
