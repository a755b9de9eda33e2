"""One trace for each trial, and its files as artifacts."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Span as MlflowSpan
from mlflow.entities import TraceInfo, TraceLocation, TraceState
from mlflow.tracing.client import TracingClient

from amberfw.results.folder import RunFolder
from amberfw.results.records import Summary, TrialRecord
from amberfw.text import one_line
from amberfw.tracking.connection import Connection, milliseconds, pages
from amberfw.tracking.spans import Span, spans_of, usage
from amberfw.trajectory.log import Trajectory

_BATCH = 100  # MLflow's limit on one deletion
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def sync_traces(
    connection: Connection,
    run: str,
    folder: RunFolder,
    summary: Summary,
    trials: Sequence[TrialRecord],
) -> None:
    """A trace's id comes from its trial's record, so another attempt replaces the earlier one."""
    tracing, experiment = TracingClient(connection.store.uri), connection.experiment
    if run not in connection.traces:
        query = {"locations": [experiment], "run_id": run, "include_spans": False}
        found = pages(connection.client.search_traces, **query, max_results=500)
        connection.traces[run] = {trace.info.trace_id for trace in found}
    held = connection.traces[run]
    wanted = {_trace_id(run, record): record for record in trials}
    stale = sorted(held - wanted.keys())
    for start in range(0, len(stale), _BATCH):
        connection.client.delete_traces(experiment, trace_ids=stale[start : start + _BATCH])
    held -= set(stale)
    for id, record in wanted.items():
        if id in held:
            continue
        trial = folder.trial(record.scenario, record.trial)
        kept = (trial.path / "trajectory.jsonl").is_file()
        spans = spans_of(record, trial.trajectory() if kept else Trajectory())
        if kept:
            _log_files(connection, run, trial.path, folder.path)
        began = record.started or summary.created
        tracing.log_spans(experiment, [_span(id, n, span, began) for n, span in enumerate(spans)])
        # Last, since this ties the trace to its run: one that a kill cut short is logged again.
        tracing.start_trace(
            TraceInfo(
                id,
                TraceLocation.from_experiment_id(experiment),
                milliseconds(began),
                TraceState.ERROR if spans[0].error else TraceState.OK,
                request_preview=one_line(f"{record.scenario}: {spans[0].inputs['task']}", 300),
                response_preview=one_line(spans[0].error or spans[0].outputs["answer"], 300),
                execution_duration=milliseconds(spans[0].end),
                trace_metadata=_metadata(run, record),
                tags=_tags(summary, record),
            )
        )
        held.add(id)


def _trace_id(run: str, record: TrialRecord) -> str:
    attempt = [run, record.scenario, record.trial, record.started, record.valid, record.score]
    return "tr-" + hashlib.sha256(json.dumps(attempt).encode()).hexdigest()[:32]


def _log_files(connection: Connection, run: str, trial: Path, root: Path) -> None:
    if trial.resolve().is_relative_to(root.resolve()):
        connection.client.log_artifacts(run, str(trial), trial.relative_to(root).as_posix())


def _metadata(run: str, record: TrialRecord) -> dict[str, str]:
    metadata = {"mlflow.sourceRun": run, "mlflow.trace_schema.version": "3"}
    if tokens := usage(record.prompt_tokens, record.completion_tokens):
        metadata["mlflow.trace.tokenUsage"] = json.dumps(tokens)
    return metadata


def _tags(summary: Summary, record: TrialRecord) -> dict[str, str]:
    tags = {
        "mlflow.traceName": record.scenario,
        "outcome": "invalid" if not record.valid else "passed" if record.passed else "failed",
        "score": record.score,
        "scenario": record.scenario,
        "trial": record.trial,
        "model": summary.model,
        "harness": summary.harness,
        "kit": summary.kit,
        "fake": "true" if summary.fake else None,
    }
    return {key: one_line(str(value), 200) for key, value in tags.items() if value is not None}


def _span(trace: str, number: int, span: Span, began: float) -> MlflowSpan:
    def span_id(place: int | None) -> str | None:
        digest = hashlib.sha256(f"{trace}/{place}".encode()).digest()
        return None if place is None else base64.b64encode(digest[:8]).decode()

    attributes = {
        "mlflow.traceRequestId": trace,
        "mlflow.spanType": span.kind,
        "mlflow.spanInputs": span.inputs,
        "mlflow.spanOutputs": span.outputs,
        **span.attributes,
    }
    return MlflowSpan.from_dict(
        {
            "trace_id": base64.b64encode(bytes.fromhex(trace.removeprefix("tr-"))).decode(),
            "span_id": span_id(number),
            "parent_span_id": span_id(span.parent),
            "name": one_line(span.name, 100),
            "start_time_unix_nano": round(1e9 * (began + span.start)),
            "end_time_unix_nano": round(1e9 * (began + max(span.start, span.end))),
            "status": {
                "code": "STATUS_CODE_ERROR" if span.error else "STATUS_CODE_OK",
                "message": one_line(span.error or "", 500),
            },
            "attributes": {
                key: json.dumps(_storable(value))
                for key, value in attributes.items()
                if value is not None
            },
        }
    )


def _storable(value: Any) -> Any:
    """Without what a model may write and a database, protobuf or a browser's JSON refuses."""
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    if isinstance(value, float | int) and not abs(value) < 2**63:
        return str(value)
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value
