"""`python -m bench [NAME...] [--size N]`. A benchmark is a module here with a function `measure(size)`."""

import importlib
import pkgutil

import click

import bench

_MODULES = (
    importlib.import_module(f"bench.{module.name}")
    for module in pkgutil.iter_modules(bench.__path__)
    if module.name != "__main__"
)
BENCHMARKS = {
    module.__name__.rpartition(".")[2]: module.measure for module in _MODULES if hasattr(module, "measure")
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(sorted(BENCHMARKS)))
@click.option("--size", default=1000, show_default=True, help="Teams. The other counts scale with it.")
def main(names, size):
    """Run the named benchmarks, or all."""
    for name in names or BENCHMARKS:
        for result in BENCHMARKS[name](size):
            click.echo(str(result))


main()
