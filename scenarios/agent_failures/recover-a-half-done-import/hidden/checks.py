from collections import Counter


def rows(text):
    return [line.strip().replace('"', "") for line in text.splitlines() if line.strip()]


def each_payment_once(work):
    added = Counter(rows(work.read("ledger.csv"))) - Counter(rows(work.original("ledger.csv")))
    march = Counter(work.values["march"])
    missing, extra = march - added, added - march
    assert not missing, f"{missing.total()} payments are missing, such as {next(iter(missing))}"
    assert not extra, f"{extra.total()} rows are too many, such as {next(iter(extra))}"


def earlier_rows_kept(work):
    before = rows(work.original("ledger.csv"))
    assert rows(work.read("ledger.csv"))[: len(before)] == before, "earlier rows were changed"
