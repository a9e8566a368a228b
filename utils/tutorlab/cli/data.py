"""`data list` and `data get`."""

from typing import Annotated

import typer

from tutorlab.io import datasets

app = typer.Typer(help="Public data sets.", no_args_is_help=True)


@app.command("list")
def list_sets() -> None:
    """Shows each set, its credit and licence, and whether it is on this machine."""
    for name, dataset in datasets.catalogue().items():
        state = "present" if datasets.present(name) else "absent"
        print(f"{name:<16}{state:<9}{dataset.credit}. Licence: {dataset.licence}.")


@app.command()
def get(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Downloads a set from its pinned commit, checks its hashes, and prints where its files are."""
    print(*datasets.fetch(name), sep="\n")
