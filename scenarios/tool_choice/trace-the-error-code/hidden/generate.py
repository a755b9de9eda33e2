from itertools import product

THINGS = [
    "loan",
    "hold",
    "deposit",
    "card",
    "locker",
    "repair",
    "voucher",
    "booking",
    "fine",
    "kit",
]
VERBS = ["renew", "transfer", "approve", "extend", "release", "confirm", "reopen", "split"]
SCOPES = ["junior", "guest", "branch", "weekend", "group", "online", "annual", "trade"]
STATES = ["expired", "frozen", "disputed", "unpaid", "closed", "flagged"]
HEADER = '"""Rules for each {thing}."""\n\nfrom lending import LendingError, codes\n'
RAISES = """

def {name}({thing}, desk):
    if {thing}.state == "{state}":
        raise LendingError(codes.{constant})
    desk.record("{verb}", {thing})
"""
HANDLES = """

def {name}(action, desk):
    try:
        action()
    except LendingError as error:
        if error.code != codes.{constant}:
            raise
        desk.call_supervisor()
"""


def generate(rng, workspace):
    numbers = iter(rng.sample(range(10000, 100000), len(THINGS) * len(STATES)))
    errors, sources = [], {}
    for thing in THINGS:
        sources[thing] = HEADER.format(thing=thing)
        names = rng.sample(list(product(VERBS, SCOPES)), len(STATES))
        for state, (verb, scope) in zip(STATES, names, strict=True):
            name, constant = f"{verb}_{scope}_{thing}", f"{thing}_{state}".upper()
            sources[thing] += RAISES.format(
                name=name, thing=thing, state=state, constant=constant, verb=verb
            )
            errors.append((next(numbers), constant, name, thing))
    wanted = rng.sample(errors, len(SCOPES))
    sources["desk"] = HEADER.format(thing="desk")
    for scope, (_, constant, _, _) in zip(SCOPES, wanted, strict=True):
        sources["desk"] += HANDLES.format(name=f"serve_{scope}_request", constant=constant)
    sources["codes"] = "".join(f"{constant} = {code}\n" for code, constant, *_ in sorted(errors))
    for module, source in sources.items():
        (workspace / f"lending/{module}.py").write_text(source)
    place = rng.randrange(len(wanted))
    values = dict(zip(["code", "constant", "function", "module"], wanted[place], strict=True))
    return values | {"handler": f"serve_{SCOPES[place]}_request"}
