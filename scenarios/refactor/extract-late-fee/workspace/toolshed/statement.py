def statement(member, loans, today, concession=False):
    """The text of a member's monthly statement."""
    lines = [f"Statement for {member}, {today.isoformat()}"]
    hire_total = 0
    fee_total = 0
    for loan in sorted(loans, key=lambda loan: (loan.out, loan.tool)):
        weeks = max(1, -(-(loan.due - loan.out).days // 7))
        hire = weeks * (450 if loan.powered else 150)
        if weeks >= 4:
            hire -= hire // 10
        if concession:
            hire //= 2
        hire_total += hire
        line = f"{loan.tool:<18} hire {hire // 100}.{hire % 100:02}"
        if loan.returned:
            days = (loan.returned - loan.due).days
            fee = 0
            if days > 2:
                fee = days * (120 if loan.powered else 40)
                if days > 14:
                    fee += 500
                fee = min(fee, loan.value // 2)
        else:
            days = (today - loan.due).days
            fee = 0
            if days > 0:
                fee = days * (120 if loan.powered else 40)
                if days > 14:
                    fee += 500
                fee = min(fee, loan.value)
        if fee:
            line += f", late {fee // 100}.{fee % 100:02}"
        if not loan.returned:
            line += " (still out)"
        fee_total += fee
        lines.append(line)
    if not loans:
        lines.append("No loans this month.")
    total = hire_total + fee_total
    lines.append(f"To pay: {total // 100}.{total % 100:02}")
    if fee_total >= 2000:
        lines.append("Borrowing is paused until the late fees are paid.")
    return "\n".join(lines)
