"""`skin-detection`. Subcommands import what they need when they run, so that `--help` is quick."""

import argparse
import sys

from ..errors import InputError, remedy_for
from . import calibrate, evaluate, models, replay, segment, train, train_gestures


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="skin-detection", description="Find human hands in images. Not safety-rated."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (segment, replay, evaluate, calibrate, train, train_gestures, models):
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"skin-detection: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(f"skin-detection: {remedy_for(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
