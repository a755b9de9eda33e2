"""What Hydra answers by itself: --help, --cfg, --info and shell completion."""

import contextlib
import os
import sys
from argparse import ArgumentParser, Namespace

from hydra import version
from hydra._internal.utils import _run_hydra
from omegaconf import OmegaConf

from amberfw.cli.main import VERBS
from amberfw.config.compose import HYDRA_VERSION, register_resolvers, usage_errors
from amberfw.config.source import own_conf
from amberfw.errors import UsageError
from amberfw.resources import CONF


def print_info(parser: ArgumentParser, arguments: Namespace) -> int:
    version.setbase(HYDRA_VERSION)
    register_resolvers()
    arguments.config_dir = arguments.config_dir or own_conf()
    verbs = "\n".join(f"{verb:10}{summary}" for verb, summary in VERBS.items())
    OmegaConf.register_new_resolver("amberfw_verbs", lambda: verbs, replace=True)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises its errors, and prints nothing
    sys.argv[0] = "amberfw"  # the command that completion is installed for
    if arguments.shell_completion and any(w.startswith("query=") for w in arguments.overrides):
        _complete(parser, arguments)
    else:
        _ask_hydra(parser, arguments)
    return 0


def _complete(parser: ArgumentParser, arguments: Namespace) -> None:
    line = os.environ.setdefault("COMP_LINE", "amberfw ")
    first, *later = line.lstrip().partition(" ")[2].lstrip().split(" ")
    if not later:
        sys.stdout.writelines(f"{verb}\n" for verb in VERBS if verb.startswith(first))
    if first not in VERBS:  # after a verb the shell offers files
        with contextlib.suppress(UsageError):  # half a line is often no valid config
            _ask_hydra(parser, arguments)


def _ask_hydra(parser: ArgumentParser, arguments: Namespace) -> None:
    with usage_errors():
        _run_hydra(arguments, parser, _nothing, config_path=str(CONF), config_name="config")


def _nothing(config: object) -> None:
    """Hydra wants a task function, though none of these flags runs it."""
