"""`python -m benchmarks [NAME...]` runs the suites whose names start with any NAME, or all.

A suite is a module of `benchmarks.suites` whose `run()` yields `Check`s. Each gets a process of its
own, and its table is also saved in build/benchmarks.
"""

import importlib
import multiprocessing
import pkgutil
from pathlib import Path

from benchmarks import suites

VERDICTS = {True: "met", False: "**missed**", None: ""}


def run_suite(name: str) -> None:
    lines = [f"## {name}", "", "| Check | Measured | Target | |", "|---|---|---|---|"]
    print("", *lines, sep="\n", flush=True)
    for check in importlib.import_module(f"{suites.__name__}.{name}").run():
        lines.append(
            f"| {check.name} | {check.measured} | {check.target} | {VERDICTS[check.met]} |"
        )
        print(lines[-1], flush=True)
    saved = Path("build/benchmarks") / f"{name}.md"
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text("\n".join(lines) + "\n")


def main(prefixes: tuple[str, ...]) -> str | None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    chosen = [name for name in known if name.startswith(prefixes or "")]
    if not chosen:
        return f"Choose from: {', '.join(known)}"
    crashed = []
    for name in chosen:
        process = multiprocessing.get_context("spawn").Process(target=run_suite, args=[name])
        process.start()
        process.join()
        crashed += [name] if process.exitcode else []
    return f"Crashed: {', '.join(crashed)}" if crashed else None
