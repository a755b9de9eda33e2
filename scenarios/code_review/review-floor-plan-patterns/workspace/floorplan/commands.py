class Add:
    def __init__(self, item):
        self.item = item

    def do(self, plan):
        plan.items.append(self.item)

    def undo(self, plan):
        plan.items.pop()


class Remove:
    def __init__(self, item):
        self.item = item

    def do(self, plan):
        plan.items.remove(self.item)

    def undo(self, plan):
        plan.items.append(self.item)


class Turn:
    def __init__(self, item):
        self.item = item

    def do(self, plan):
        self.item.quarter_turns = (self.item.quarter_turns + 1) % 4

    def undo(self, plan):
        self.item.quarter_turns = (self.item.quarter_turns + 3) % 4


class MoveTo:
    def __init__(self, item, x, y):
        self.item = item
        self.other_place = (x, y)

    def do(self, plan):
        here = (self.item.x, self.item.y)
        self.item.x, self.item.y = self.other_place
        self.other_place = here

    undo = do


class History:
    def __init__(self, plan):
        self.plan = plan
        self.done = []

    def run(self, command):
        command.do(self.plan)
        self.done.append(command)
        self.plan.changed.emit()

    def undo(self):
        if self.done:
            self.done.pop().undo(self.plan)
            self.plan.changed.emit()
