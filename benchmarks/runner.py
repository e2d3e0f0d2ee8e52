"""`python -m benchmarks [--record] [NAME...]` runs the suites that start with any NAME, or all.

A suite is a module of `benchmarks.suites` whose `run()` yields `Check`s. Each gets a process of its
own. With `--record`, its table replaces the one in the manual.
"""

import importlib
import multiprocessing
import pkgutil

from benchmarks import manual, suites

VERDICTS = {True: "met", False: "**missed**", None: ""}


def run_suite(name: str, record: bool) -> None:
    """Print each figure with its target. The manual gets the figures alone."""
    print(f"\n## {name}\n\n| Check | Measured | Target | |\n|---|---|---|---|", flush=True)
    suite, figures = importlib.import_module(f"{suites.__name__}.{name}"), []
    for row in suite.run():
        print(f"| {row.name} | {row.measured} | {row.target} | {VERDICTS[row.met]} |", flush=True)
        figures.append((row.name, row.measured))
    if record:
        manual.record(name, suite.__doc__, figures)


def main(arguments: list[str]) -> str | None:
    prefixes = tuple(word for word in arguments if word != "--record")
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    chosen = [name for name in known if name.startswith(prefixes or "")]
    if not chosen:
        return f"Choose from: {', '.join(known)}"
    crashed, spawn = [], multiprocessing.get_context("spawn")
    for name in chosen:
        process = spawn.Process(target=run_suite, args=[name, "--record" in arguments])
        process.start()
        process.join()
        crashed += [name] if process.exitcode else []
    return f"Crashed: {', '.join(crashed)}" if crashed else None
