"""Is B better than A?"""

from collections.abc import Sequence

from amberfw.compare import details, fairness, wording
from amberfw.compare.inference import averaged, estimate, strata, trials_needed
from amberfw.compare.records import Against, Comparison, Estimate, Verdict
from amberfw.compare.runs import Run, distinct
from amberfw.compare.single import question, side

__all__ = ["Comparison", "against", "compare", "compare_pairs"]


def compare(a: Run, b: Run, *, common: bool = False) -> Comparison:
    """`common` compares on the scenarios that both runs have, with the same contents."""
    a, b = distinct([a, b])
    return compare_pairs([(a, b)], common=common)[0]


def against(baseline: Run, runs: Sequence[Run], *, common: bool = False) -> Against:
    baseline, *runs = distinct([baseline, *runs])
    comparisons = compare_pairs([(baseline, run) for run in runs], common=common)
    return Against(baseline=baseline.name, comparisons=comparisons)


def compare_pairs(
    pairs: Sequence[tuple[Run, Run]], *, common: bool = False, detailed: bool = True
) -> list[Comparison]:
    """A comparison per pair, under Holm's correction over those that can be tested."""
    results = {i: refusal for i, (a, b) in enumerate(pairs) if (refusal := _refusal(a, b, common))}
    tested = {i: _on_scored(a, b) for i, (a, b) in enumerate(pairs) if i not in results}
    estimates = estimate([strata(a, b) for a, b in tested.values()])
    for (index, (a, b)), found in zip(tested.items(), estimates, strict=True):
        result = _finding(*pairs[index], found, family=len(tested))
        results[index] = _with_details(result, a, b) if detailed else result
    return [_with_caveats(results[index]) for index in range(len(pairs))]


def _refusal(a: Run, b: Run, common: bool) -> Comparison | None:
    verdict: Verdict
    if reason := fairness.why_never_began(a) or fairness.why_never_began(b):
        verdict, sentence = "invalid", f"The comparison is invalid: {reason}"
    elif reason := fairness.why_not_comparable(a, b, common=common):
        verdict, sentence = "not_comparable", f"{a.name} and {b.name} are not comparable: {reason}"
    elif reason := fairness.why_pair_invalid(*_on_shared(a, b)):
        verdict, sentence = "invalid", f"The comparison is invalid: {reason}"
    else:
        return None
    factors = fairness.differing_factors(a, b)
    explain = verdict == "invalid" and "kit" in factors
    return Comparison(
        verdict=verdict,
        sentence=sentence,
        a=side(a),
        b=side(b),
        factors=factors,
        notes=fairness.pair_notes(a, b),
        kit=details.kit_report(*_on_scored(a, b)) if explain else None,
    )


def _finding(whole_a: Run, whole_b: Run, found: Estimate, family: int) -> Comparison:
    a, b = _on_scored(whole_a, whole_b)
    shared_a, shared_b = _on_shared(whole_a, whole_b)
    undecided = found.verdict == "not_enough_data"
    needed, settles = trials_needed(strata(a, b), found) if undecided else (None, 0.0)
    result = Comparison(
        **found.model_dump(exclude={"widened"}),
        sentence="",
        question=question(a, b),
        # Invalid trials stay in view, also where they took a whole scenario out of the scores.
        a=side(shared_a).model_copy(update={"score": a.score}),
        b=side(shared_b).model_copy(update={"score": b.score}),
        scenarios=len(a.scenarios),
        family=family,
        factors=fairness.differing_factors(a, b),
        notes=fairness.common_note(whole_a, whole_b) + fairness.pair_notes(whole_a, whole_b),
        ceiling=details.at_the_ceiling(a, b),
        trials_needed=needed,
    )
    return result.model_copy(update={"sentence": wording.finding(result, settles)})


def _with_details(result: Comparison, a: Run, b: Run) -> Comparison:
    repeated = result.question == "these_scenarios"
    return result.model_copy(
        update={
            "tasks_like_them": estimate([averaged(strata(a, b))])[0] if repeated else None,
            "suites": details.by_suite(a, b),
            "sub_scores": details.by_sub_score(a, b),
            "moved": details.moved(a, b),
            "ratios": details.ratios(a, b),
            "kit": details.kit_report(a, b) if "kit" in result.factors else None,
        }
    )


def _with_caveats(result: Comparison) -> Comparison:
    sentence = " ".join([result.sentence, *wording.caveats(result)])
    return result.model_copy(update={"sentence": sentence})


def _on_shared(a: Run, b: Run) -> tuple[Run, Run]:
    shared = fairness.shared_scenarios(a, b)
    return a.on(shared), b.on(shared)


def _on_scored(a: Run, b: Run) -> tuple[Run, Run]:
    a, b = _on_shared(a, b)
    scored = a.scored.keys() & b.scored.keys()
    return a.on(scored), b.on(scored)
