TEAMS = ["dairy", "orchards", "grain", "poultry", "vineyards", "forestry", "apiary", "fisheries"]
STAGES = ["ingest", "clean", "enrich", "publish"]
SUBJECTS = ["yield", "feed", "fuel", "water", "labour", "storage", "freight", "subsidy", "soil"]
FORMS = ["totals", "claims", "samples", "forecast", "returns", "audit", "invoices", "outliers"]
MEASURES = ["tonnes", "litres", "hours", "hectares", "euros", "crates"]
COMPAT_NAMES = ["read_date", "to_date", "coerce_day", "date_from_text", "load_date"]
JOBS_A_STAGE = 9

# Each way to get at a day is the job's imports, and the expression that parses `row["day"]`.
NO_DAYS = ("", None)
NEW = ("from common.isodates import parse_day", "parse_day({})")
NEW_DISGUISED = ("from common import isodates as dates", "dates.parse_day({})")
NEW_BY_WEEK = (
    "from common.dates import week_start\nfrom common.isodates import parse_day",
    "week_start(parse_day({}))",
)
NEW_WRAPPED = (
    "from common.dates import (\n    week_start,\n)\nfrom common.isodates import parse_day",
    "week_start(parse_day({}))",
)
NEW_BY_COMPAT = ("from common.compat import strict_day", "strict_day({})")
NEW_BESIDE_OLD = (
    "from common import dates, isodates",
    "dates.week_start(isodates.parse_day({}))",
)
UNUSED = (
    "from common import isodates\nfrom common.dates import parse_day",
    "isodates.parse_day({})  # was parse_day(), which guessed",
)
HELPER = ("from ..helpers import day_of", "day_of({})")
HELPER_MODULE = ("from .. import helpers", "helpers.day_of({})")
OLD = ("from common.dates import parse_day", "parse_day({})")
OLD_IN_FULL = ("import common.dates", "common.dates.parse_day({})")
OLD_MODULE = ("from common import dates as calendar", "calendar.parse_day({})")
OLD_WRAPPED = (
    "from common.dates import (\n    parse_day as upload_day,\n    week_start,\n)",
    "week_start(upload_day({}))",
)
COMMON_WAYS = [NO_DAYS] * 8 + [NEW] * 5 + [NEW_BY_WEEK, NEW_BY_WEEK, NEW_DISGUISED, NEW_BY_COMPAT]

JOB = '''\
"""{stage} the {team} team's {subject} {form}."""

{imports}

MOST_{constant} = {limit}


def run(rows):
    result = []
    for row in rows:
        if not row.get("farm"):
            continue
        entry = {{"farm": row["farm"].strip().upper()}}
{day}        entry["{measure}"] = clamp(to_number(row.get("{measure}")), 0, MOST_{constant})
        result.append(entry)
    return sorted(result, key=lambda entry: entry["{order}"])
'''
HELPERS = '''\
"""Shared by the {team} jobs."""

{binding}


def farm_label(row):
    return "{team}/" + row["farm"].strip().upper()
'''
COMPAT = '''\
"""Names that the jobs used before `common` was split up."""

from common.dates import parse_day as {name}
from common.isodates import parse_day as strict_day
from common.numbers import to_number as number

__all__ = ["{name}", "number", "strict_day"]
'''


def job_text(rng, path, way):
    _, team, stage, name = path.removesuffix(".py").split("/")
    subject, form = name.split("_")
    imports, expression = way
    measure = rng.choice(MEASURES)
    day = expression and expression.format('row["day"]')
    return JOB.format(
        stage=stage.capitalize(),
        team=team,
        subject=subject,
        form=form,
        imports=f"{imports}\nfrom common.numbers import clamp, to_number".strip(),
        constant=measure.upper(),
        limit=rng.randrange(2, 90) * 100,
        day=f'        entry["day"] = {day}\n' if day else "",
        measure=measure,
        order=rng.choice(["farm", measure]),
    )


def generate(rng, workspace):
    compat_name = rng.choice(COMPAT_NAMES)
    importing_team, assigning_team, *other_teams = rng.sample(TEAMS, len(TEAMS))
    bindings = {
        team: rng.choice(
            [
                "from common.isodates import parse_day as day_of",
                "from common.compat import strict_day as day_of",
                "from common import isodates as dates\n\nday_of = dates.parse_day",
            ]
        )
        for team in other_teams
    }
    bindings[importing_team] = f"from common.compat import {compat_name} as day_of"
    bindings[assigning_team] = "from common import dates\n\nday_of = dates.parse_day"

    files = {"common/compat.py": COMPAT.format(name=compat_name), "pipelines/__init__.py": ""}
    names = [f"{subject}_{form}" for subject in SUBJECTS for form in FORMS]
    ways, helper_users = {}, {}
    for team in TEAMS:
        files[f"pipelines/{team}/__init__.py"] = ""
        files[f"pipelines/{team}/helpers.py"] = HELPERS.format(team=team, binding=bindings[team])
        jobs = []
        for stage in STAGES:
            folder = f"pipelines/{team}/{stage}"
            (workspace / folder).mkdir(parents=True)
            files[f"{folder}/__init__.py"] = ""
            jobs += [f"{folder}/{name}.py" for name in rng.sample(names, JOBS_A_STAGE)]
        ways |= {job: rng.choice(COMMON_WAYS) for job in jobs}
        helper_users[team] = rng.sample(jobs, 2)
        ways |= dict(zip(helper_users[team], (HELPER, HELPER_MODULE), strict=True))

    by_compat = (f"from common.compat import {compat_name}", compat_name + "({})")
    by_name = [OLD, OLD_IN_FULL, OLD_MODULE, OLD_WRAPPED]
    rare = [*by_name, by_compat, UNUSED, NEW_DISGUISED, NEW_WRAPPED, NEW_BESIDE_OLD]
    free = [job for job, way in ways.items() if way not in (HELPER, HELPER_MODULE)]
    place = dict(zip(rare, rng.sample(free, len(rare)), strict=True))
    ways |= {job: way for way, job in place.items()}
    files |= {job: job_text(rng, job, way) for job, way in ways.items()}
    for name, text in files.items():
        (workspace / name).write_text(text)

    named = [place[way] for way in by_name]
    through_helpers = helper_users[importing_team] + helper_users[assigning_team]
    callers = sorted([*named, place[by_compat], *through_helpers])
    return {
        "callers": callers,
        "callers_text": ", ".join(callers),
        "callers_quoted": ", ".join(f"`{path}`" for path in reversed(callers)),
        "candidates_text": " ".join(sorted([*callers, place[UNUSED], place[NEW_BESIDE_OLD]])),
        "by_name_text": ", ".join(named),
        "compat_name": compat_name,
        "importing_team": importing_team,
        "assigning_team": assigning_team,
        "wrapped": place[OLD_WRAPPED],
        "through_compat": place[by_compat],
        "through_import": helper_users[importing_team][0],
        "through_assignment": helper_users[assigning_team][0],
        "unused": place[UNUSED],
        "disguised": place[NEW_DISGUISED],
    }
