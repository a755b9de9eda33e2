"""What MLflow shows of a run: params, metrics, tags and the table of scenarios."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from amberfw.results.records import SUB_SCORES, Summary, TrialRecord
from amberfw.results.totals import figures, known_sum
from amberfw.text import one_line

FAKE = "Fake model: it replays reference solutions, so its score says nothing of a real model."
_METRICS = (
    "score",
    *SUB_SCORES,
    *("passed", "invalid", "wasted", "redundant", "recovered"),
    *("seconds", "tokens_per_second"),
)
SPENDING = ("prompt_tokens", "completion_tokens", "cost")
_SETTING = re.compile(
    r"\+*(?!hydra|tracking)(?P<key>\w{1,40}(\.\w{1,40}){1,4})=(?P<value>[\w.+-]+)"
)
_COLUMNS = ("score", "passed", "trials", "invalid", *SUB_SCORES, "wasted", "redundant", "seconds")


def params(summary: Summary) -> dict[str, str]:
    served = summary.served_model
    values = {
        "model": summary.model,
        "harness": summary.harness,
        "kit": summary.kit,
        "suite": summary.suite,
        "trials": summary.trials_per_scenario,
        "seed": summary.seed,
        "fake": str(summary.fake).lower(),
        "scenarios": len(summary.digests.scenarios),
        "sandbox": summary.sandbox,
        "served_model": served.id,
        "quantisation": served.quantisation,
        "context_size": served.context_size,
        "server_build": served.build,
        "harness_version": summary.harness_version,
        "amberfw_version": summary.amberfw_version,
        "rescored_from": summary.rescored_from,
    }
    # What else a sweep may vary, such as model.temperature. No address, path or shell line.
    settings = filter(None, map(_SETTING.fullmatch, summary.overrides))
    values |= {setting["key"]: setting["value"] for setting in settings}
    return {key: one_line(str(v), 500) for key, v in values.items() if v not in (None, "")}


def digests(summary: Summary) -> dict[str, str]:
    known = summary.digests.model_dump(exclude={"scenarios"}, exclude_none=True)
    return {f"amberfw.digest.{part}": digest for part, digest in known.items()}


def metrics(summary: Summary, *, running: bool) -> dict[str, float]:
    """An unknown figure is left out, and so is one that the next trial could make unknown."""
    if not summary.trials:
        return {}
    values = {name: getattr(summary, name) for name in _METRICS}
    if not running:
        values |= {name: getattr(summary, name) for name in SPENDING}
        values["tokens"] = known_sum([summary.prompt_tokens, summary.completion_tokens])
    values["trials_done"] = summary.trials
    for suite, part in summary.suites.items():
        values["suite/" + re.sub(r"[^\w-]", "_", suite)[:200]] = part.score
    return {key: float(value) for key, value in values.items() if value is not None}


def description(summary: Summary) -> str:
    planned = len(summary.digests.scenarios) * summary.trials_per_scenario
    lines = [FAKE] if summary.fake else []
    if not summary.complete:
        lines.append(f"Unfinished: its figures cover {summary.trials} of {planned} trials.")
    if summary.invalid:
        lines.append(f"Invalid trials, left out of every score: {summary.invalid}.")
    lines += [f"Left out: {key}, as {why}." for key, why in summary.left_out.items()]
    return markdown([*lines, *summary.notes])


def markdown(paragraphs: Sequence[str]) -> str:
    """The UI reads a description as Markdown, and a tag holds 8,000 characters."""
    text = "\n\n".join(one_line(paragraph, 1000) for paragraph in paragraphs)
    return re.sub(r"[&<>\[\]*_`#|~\\]", lambda match: f"&#{ord(match[0])};", text)[:7900]


def scenario_table(trials: Sequence[TrialRecord]) -> dict[str, object]:
    """A row for each scenario, in the form of `mlflow.log_table`, which can only append."""
    by_scenario = defaultdict(list)
    for trial in trials:
        by_scenario[trial.scenario].append(trial)
    return {
        "columns": ["scenario", "result", "suite", *_COLUMNS, "tokens"],
        "data": [_row(by_scenario[scenario]) for scenario in sorted(by_scenario)],
    }


def _row(trials: Sequence[TrialRecord]) -> list[object]:
    totals = figures(trials)
    scores = [trial.score for trial in trials if trial.valid and trial.score is not None]
    values = dict(totals) | {"score": round(fmean(scores), 1) if scores else None}
    reasons = dict.fromkeys(filter(None, (t.invalid_reason or t.failure for t in trials)))
    result = f"{values['score']}, passed {totals.passed} of {len(scores)}." if scores else ""
    invalid = f"Invalid: {totals.invalid}." if totals.invalid else ""
    return [
        trials[0].scenario,
        one_line(" ".join([result, invalid, *reasons]), 500),  # the UI compares this one first
        trials[0].suite,
        *(values[column] for column in _COLUMNS),
        known_sum([totals.prompt_tokens, totals.completion_tokens]),
    ]
