"""Options that several subcommands share."""

import argparse

from ..settings import SPECS, Settings, parse_assignment


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"change a setting; may be repeated. Names: {', '.join(SPECS)}",
    )


def settings_of(args: argparse.Namespace) -> Settings:
    return Settings(**dict(map(parse_assignment, args.set)))


def add_topic(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topic", default="", help="the image topic, if a bag has several")
