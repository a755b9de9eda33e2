def money(pence):
    return f"{pence // 100}.{pence % 100:02}"


def hire_charge(loan, concession):
    weeks = max(1, -(-(loan.due - loan.out).days // 7))
    hire = weeks * (450 if loan.powered else 150)
    if weeks >= 4:
        hire -= hire // 10
    return hire // 2 if concession else hire


def late_fee(loan, today):
    """In pence. A tool that has come back gets two days' grace and a lower cap."""
    grace, cap = (2, loan.value // 2) if loan.returned else (0, loan.value)
    days = ((loan.returned or today) - loan.due).days
    if days <= grace:
        return 0
    fee = days * (120 if loan.powered else 40)
    if days > 14:
        fee += 500
    return min(fee, cap)


def loan_line(loan, hire, fee):
    line = f"{loan.tool:<18} hire {money(hire)}"
    if fee:
        line += f", late {money(fee)}"
    return line if loan.returned else line + " (still out)"


def statement(member, loans, today, concession=False):
    """The text of a member's monthly statement."""
    loans = sorted(loans, key=lambda loan: (loan.out, loan.tool))
    hires = [hire_charge(loan, concession) for loan in loans]
    fees = [late_fee(loan, today) for loan in loans]
    lines = [f"Statement for {member}, {today.isoformat()}"]
    lines += list(map(loan_line, loans, hires, fees)) or ["No loans this month."]
    lines.append(f"To pay: {money(sum(hires) + sum(fees))}")
    if sum(fees) >= 2000:
        lines.append("Borrowing is paused until the late fees are paid.")
    return "\n".join(lines)
