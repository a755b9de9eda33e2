from toolshed import charges
from toolshed.charges import late_fee  # noqa: F401


class Sheet:
    def __init__(self):
        self.lines, self.hires, self.fees = [], 0, 0

    def add(self, loan, hire, fee):
        self.hires += hire
        self.fees += fee
        late = f", late {fee / 100:.2f}" if fee else ""
        out = "" if loan.returned else " (still out)"
        self.lines.append(f"{loan.tool:<18} hire {hire / 100:.2f}{late}{out}")

    def body(self):
        yield from self.lines or ["No loans this month."]
        yield f"To pay: {(self.hires + self.fees) / 100:.2f}"
        if self.fees >= 2000:
            yield "Borrowing is paused until the late fees are paid."


def statement(member, loans, today, concession=False):
    sheet = Sheet()
    for loan in sorted(loans, key=lambda loan: (loan.out, loan.tool)):
        sheet.add(loan, charges.hire(loan, concession), charges.late_fee(loan, today))
    return "\n".join([f"Statement for {member}, {today}", *sheet.body()])
