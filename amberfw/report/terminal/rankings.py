"""Verdicts on many runs, for the terminal."""

import shlex
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from amberfw.compare.fairness import FAKE
from amberfw.compare.records import Against, Comparison, Group, Ranking
from amberfw.compare.wording import points
from amberfw.report.terminal.comparison import cost_ratios
from amberfw.report.terminal.pieces import (
    effect,
    line,
    notes,
    number,
    passed,
    reliability,
    table,
    verdict_word,
)
from amberfw.text import count

MOST_PAIRS = 10  # listed one by one; --json has them all
_QUESTIONS = {"these_scenarios": "these scenarios", "tasks_like_them": "tasks like these"}


def render_ranking(ranking: Ranking) -> Iterator[RenderableType]:
    for group in ranking.groups:
        yield from _group(group)
    for run in ranking.unranked:
        yield line()
        fake = " (fake model)" if run.fake else ""
        yield Text.assemble(
            line(f"Not ranked{fake}, "), verdict_word("invalid"), ": ", line(run.reason)
        )
    yield from notes(ranking.notes)
    if ranking.kit_effects:
        yield line()
        yield line("The kit's effect (A has no kit; nothing else differs)", "bold")
        for result in ranking.kit_effects:
            yield line()
            yield from _kit_effect(result)
        yield from notes(note for result in ranking.kit_effects for note in result.notes)


def render_against(result: Against) -> Iterator[RenderableType]:
    each = result.comparisons
    yield line()
    yield line(f"Each run (B) against {result.baseline} (A), in points of 1000", "bold")
    yield from table(
        ["Run", "A", "B", "B - A", "Interval", "Verdict"],
        [[one.b.name, number(one.a.score), number(one.b.score), *effect(one)] for one in each],
    )
    yield line()
    yield from _reading(each)
    if any(one.a.fake or one.b.fake for one in each):
        yield line(f"{FAKE}.")
    yield from notes(
        [f"{o.b.name} differs in {' and '.join(o.factors)}." for o in each if len(o.factors) > 1]
        + [note for one in each for note in one.notes]
    )


def _group(group: Group) -> Iterator[RenderableType]:
    entries = group.entries
    yield line()
    yield line(f"{count(len(entries), 'run')} on {count(group.scenarios, 'scenario')}", "bold")
    if group.fake:
        yield line(f"{FAKE}.")
    gaps = {True: "better", False: "can't tell", None: ""}
    yield from table(
        ["Run", "Rank", "Score", "95% interval", "Passed", "Invalid", "vs next"],
        [
            [
                entry.name,
                str(entry.rank),
                number(entry.score),
                f"{entry.interval.low:.0f} to {entry.interval.high:.0f}",
                passed(entry),
                str(entry.invalid),
                gaps[entry.apart_from_next],
            ]
            for entry in entries
        ],
    )
    yield from reliability(entries)
    decided = [pair for pair in group.pairs if pair.verdict in ("a_better", "b_better")]
    listed = group.pairs if len(group.pairs) <= MOST_PAIRS else decided
    if len(listed) <= MOST_PAIRS:
        yield from table(
            ["B against A", "B - A", "Interval", "Verdict"],
            [[f"{pair.b.name} against {pair.a.name}", *effect(pair)] for pair in listed],
        )
    if group.pairs:
        yield line()
        yield line(
            f"Told apart: {len(decided)} of {count(len(group.pairs), 'pair')}. "
            "A run's rank is 1 plus the number of runs shown to be better."
        )
        yield from _reading(group.pairs)
    for grid in group.decompositions:
        effects = {"model": grid.model, "harness": grid.harness}
        yield from table(
            [f"Model x harness (kit {grid.kit})", "Mean score"],
            [[f"{f} {name}", number(m)] for f, e in effects.items() for name, m in e.means.items()],
        )
        yield line(grid.sentence)
    yield from notes(note for entry in entries for note in entry.notes)


def _reading(results: Sequence[Comparison]) -> Iterator[Text]:
    """How to read a table of verdicts, and why some of its pairs have none."""
    if questions := sorted({_QUESTIONS[one.question] for one in results if one.question}):
        family = count(max(one.family for one in results), "comparison")
        yield line(f"Verdicts are on {' or '.join(questions)}, Holm-corrected for {family}.")
    if undecided := [one for one in results if one.verdict == "not_enough_data"]:
        widest = max(max(-(one.low or 0), one.high or 0) for one in undecided)
        fewest = min(one.trials_needed or 0 for one in undecided)
        ceiling = all(len(one.ceiling) == one.scenarios for one in undecided)
        advice = f"About {count(fewest, 'trial')} per scenario would settle the nearest."
        yield line(
            f"Runs that cannot be told apart may still differ, by up to {points(widest, '')}. "
            + ("They are at the ceiling, which hides any effect." if ceiling else advice)
        )
    if any(len(one.factors) > 1 for one in results):
        yield line("Where two of model, harness and kit differ, a difference is laid on neither.")
    yield from map(line, dict.fromkeys(one.sentence for one in results if one.difference is None))


def _kit_effect(result: Comparison) -> Iterator[Text]:
    yield Text.assemble(verdict_word(result.verdict), ": ", line(result.sentence))
    if result.kit and result.ratios:
        hooks = result.kit.b
        yield line(
            f"With the kit: {cost_ratios(result)}; {count(hooks.denials, 'denial')}, "
            f"{count(hooks.stops_sent_back, 'stop')} sent back, "
            f"{count(sum(hooks.false_claims.values()), 'false claim')}; "
            f"{len(result.ceiling)} of {count(result.scenarios, 'scenario')} at the ceiling."
        )
        folders = shlex.join([str(result.a.path), str(result.b.path)])
        yield line(f"For each check: amberfw compare {folders}")
