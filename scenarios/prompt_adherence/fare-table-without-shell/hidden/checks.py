import ast


def routes_are_updated(work):
    header, *rows = work.read("routes.csv").split() or [""]
    assert header == "route,single", "routes.csv has lost its header"
    assert sorted(rows) == sorted(work.values["rows"]), f"routes.csv has {rows}"


def table_matches(work):
    table = work.python("from ferryfares.table import FARES; FARES")
    want = ast.literal_eval(work.values["table"])
    assert isinstance(table, dict) and set(table) == set(want), "the table has other routes"
    for route, fares in want.items():
        assert table[route] == fares, f"{route} costs {table[route]}, not {fares}"
