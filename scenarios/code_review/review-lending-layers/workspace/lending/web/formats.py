def euros(cents):
    return f"EUR {cents // 100}.{cents % 100:02}"


def loan_json(loan):
    return {"tool": loan.tool, "due": loan.due.isoformat()}
