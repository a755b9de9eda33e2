"""From a command line to the config of each job that it asks for."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from amberfw.config.compose import Composer, resolved, to_run_config, usage_errors
from amberfw.config.run import RunConfig
from amberfw.config.secrets import masked
from amberfw.errors import UsageError

MOST_JOBS = 1000
_PLAIN_PATH = re.compile(r"([\w.+]+=)(~/[^'\\$,]*|[^'\"\\$,\[{(]*[^\x00-\x7f][^'\\$,]*)")


@dataclass(frozen=True)
class Point:
    """One job of the grid. A job whose config is bad has the error in its place."""

    overrides: list[str]
    folder: Path
    config: RunConfig | UsageError
    baseline: Path | None = None  # the job that this one is compared with


class Grid:
    """Hydra's basic sweep over the command line and `hydra.sweeper.params`, which it outranks."""

    def __init__(self, composer: Composer, words: Sequence[str], multirun: bool) -> None:
        self._composer, self._parser = composer, OverridesParser.create(composer.loader)
        typed = self._parse(words)
        self._for_hydra = [o.input_line or "" for o in typed if o.is_hydra_override()]
        self._typed = [o for o in typed if not o.is_hydra_override()]
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self.master = self._compose_master()
        self._singly = self._one_at_a_time()
        hydra = self.master.hydra
        self.is_sweep = multirun or hydra.mode == RunMode.MULTIRUN or bool(self._singly)
        if not self.is_sweep:
            with usage_errors():
                composer.loader.validate_sweep_overrides_legal(typed, RunMode.RUN, True)
        elif not hydra.sweeper._target_.endswith(".BasicSweeper"):
            raise UsageError("Only Hydra's basic sweeper is supported. Remove hydra/sweeper=.")
        self.folder = self._folder({o.key_or_group for o in typed})

    def points(self) -> Iterator[Point]:
        if not self.is_sweep:
            overrides = [o.input_line or "" for o in _last_of_each(self._typed)]
            yield Point(overrides, self.folder, to_run_config(self._compose(overrides)))
            return
        numbers = itertools.count()
        for overrides in map(list, itertools.product(*self._axes())):
            baseline = self._point(overrides, next(numbers), None)
            yield baseline
            for change in self._singly:
                yield self._point([*overrides, change], next(numbers), baseline.folder)

    def _axes(self) -> list[list[str]]:
        params = self.master.hydra.sweeper.params or {}
        with usage_errors():
            listed = self._parse([f"{key}={values}" for key, values in params.items()])
        axes = [_values(o) for o in _last_of_each([*self._unless_typed(listed), *self._typed])]
        if math.prod(map(len, axes)) * (1 + len(self._singly)) > MOST_JOBS:
            raise UsageError(
                f"This sweep has more than {MOST_JOBS:,} jobs. Split it, or use trials=N in place "
                "of many seeds."
            )
        return axes

    def _point(self, overrides: list[str], number: int, baseline: Path | None) -> Point:
        folder = self.folder / str(number)
        try:
            composed = self._compose(overrides)
            if composed.hydra.sweeper.params != self.master.hydra.sweeper.params or (
                composed.get("sweep") != self.master.get("sweep")
            ):
                raise UsageError("An experiment that is a sweep cannot be swept. Run it by itself.")
            OmegaConf.copy_cache(self.master, composed)  # so that ${now:} is one moment
            with open_dict(composed):
                composed.hydra.job.id = composed.hydra.job.num = number
            folder = self.folder / str(resolved(composed, "hydra.sweep.subdir"))
            return Point(overrides, folder, to_run_config(composed), baseline)
        except UsageError as error:
            return Point(overrides, folder, error, baseline)

    def _compose(self, overrides: Sequence[str]) -> DictConfig:
        """The master's config serves once more, for the job that has the same overrides."""
        kept = self._composed.pop(tuple(overrides), None)
        return kept or self._composer.compose([*self._for_hydra, *overrides])

    def _compose_master(self) -> DictConfig:
        """What holds for the sweep as a whole."""
        fixed = [o for o in self._typed if not o.is_sweep_override()]
        lines = [o.input_line or "" for o in fixed]
        try:
            self._composed[tuple(lines)] = master = self._compose(lines)
        except UsageError:  # a field may exist only in the options that are swept
            kept = {"sweep", *self._composer.loader.list_groups("")} - {"model", "harness"}
            return self._compose(
                [o.input_line or "" for o in fixed if o.key_or_group in kept or _is_of(o, "sweep")]
            )
        return master

    def _one_at_a_time(self) -> list[str]:
        sweep = resolved(self.master, "sweep") or {}
        changes = sweep.get("one_at_a_time") or [] if isinstance(sweep, dict) else None
        if not isinstance(changes, list) or set(sweep) - {"one_at_a_time"}:
            raise UsageError(
                "Bad config. sweep takes one field, a list of overrides, as in "
                'sweep.one_at_a_time=["harness=v3","seed=1"].'
            )
        parsed = self._unless_typed(self._parse([str(change) for change in changes]))
        return [value for override in parsed for value in _values(override)]

    def _unless_typed(self, overrides: list[Override]) -> list[Override]:
        typed = {o.key_or_group for o in self._typed}
        return [o for o in overrides if o.key_or_group not in typed]

    def _folder(self, typed: set[str]) -> Path:
        """An experiment may make a sweep of a run, so a folder named for either is used."""
        usual, other = "hydra.run.dir", "hydra.sweep.dir"
        if self.is_sweep:
            usual, other = other, usual
        key = other if other in typed and usual not in typed else usual
        if (folder := resolved(self.master, key)) in (None, ""):
            raise UsageError(f"{key} is empty. Name a folder.")
        return Path(str(folder)).expanduser().absolute()

    def _parse(self, words: Sequence[str]) -> list[Override]:
        overrides = []
        for word in words:
            # Hydra's grammar takes neither `~/x` nor `café` without quotes.
            path = _PLAIN_PATH.fullmatch(word)
            try:
                [override] = self._parser.parse_overrides(
                    [f"{path[1]}'{path[2]}'" if path else word]
                )
            except OverrideParseException:
                raise UsageError(
                    f"Cannot read the override '{masked(word)}'. Write key=value, and put a value "
                    "with special characters in quotes that reach amberfw: \"key='a=b'\"."
                ) from None
            overrides.append(override)
        return overrides


def _is_of(override: Override, section: str) -> bool:
    return override.key_or_group.startswith(f"{section}.")


def _last_of_each(overrides: Sequence[Override]) -> list[Override]:
    return list({o.get_key_element(): o for o in overrides}.values())


def _values(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [override.input_line or ""]
    if not override.is_discrete_sweep():
        raise UsageError(f"{override.key_or_group}: list the values, or give a range(a,b).")
    with usage_errors():
        values = list(itertools.islice(override.sweep_string_iterator(), MOST_JOBS + 1))
    if not values:
        raise UsageError(f"{override.key_or_group}: this sweep has no values. Give at least one.")
    return [f"{override.get_key_element()}={value}" for value in values]
