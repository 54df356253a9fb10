"""Options that several subcommands share."""

import argparse
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from ..errors import InputError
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


def add_sets(parser: argparse.ArgumentParser, holds: str = "images/ and masks/") -> None:
    text = f"a set, which holds {holds}, or a folder of sets"
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help=text)


def add_model(parser: argparse.ArgumentParser, setting: str) -> None:
    text = f"a file for {setting}"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help=text)


def check_output(model: Path) -> None:
    """Check the output path before the slow work starts."""
    picture, arrays = model.with_name(f"{model.name}.png"), []
    if model.is_file() and is_zipfile(model):
        with ZipFile(model) as archive:
            arrays = archive.namelist()
    if model.exists() and ("format_version.npy" not in arrays or "reference_color.npy" in arrays):
        raise InputError(f"{model} exists and is no model. Give -o a new name, such as model.npz.")
    if picture.exists() and not model.exists():
        raise InputError(f"{picture} would be overwritten. Move it, or give -o a new name.")


def add_topic(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topic", default="", help="the image topic, if a bag has several")
