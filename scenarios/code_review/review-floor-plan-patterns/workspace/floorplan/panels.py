class ItemList:
    def __init__(self, plan):
        self.plan = plan
        self.rows = []
        plan.changed.connect(self.refresh)

    def refresh(self):
        self.rows = [item.name for item in self.plan.items]

    def close(self):
        self.plan.changed.disconnect(self.refresh)


class Overview:
    def __init__(self, plan, scale):
        self.plan = plan
        self.dots = []
        plan.changed.connect(lambda: self.refresh(scale))

    def refresh(self, scale=1):
        self.dots = [(item.x * scale, item.y * scale) for item in self.plan.items]

    def close(self):
        self.plan.changed.disconnect(self.refresh)
