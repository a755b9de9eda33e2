from dataclasses import dataclass

OUTSIDE = " "


@dataclass(frozen=True)
class Floor:
    rows: tuple

    @classmethod
    def parse(cls, drawing):
        if drawing.count("S") != 1:
            raise ValueError("a floor needs exactly one S")
        return cls(tuple(line.strip() for line in drawing.splitlines()))

    @property
    def start(self):
        """The row and column of S."""
        return next((r, row.index("S")) for r, row in enumerate(self.rows) if "S" in row)

    def at(self, row, column):
        try:
            return self.rows[row][column]
        except IndexError:
            return OUTSIDE
