"""Port every HP listing in some folders to every other machine, and count the outcomes and the lines.

    python bench/ports.py listings [FOLDER...] [--to hp41] [--keep all results] [--shrink] [--verbose]

A listing's machine comes from its name, its content or the name of its folder. Lengths are compared over the ports
that succeed under every `--keep` given. A TI-59 instruction counts as one line, however many steps it takes.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import rpnkit
from rpnkit.codegen.output import size_of
from rpnkit.machines import NAMES, canonical_name, machine_named

# What a refusal says -> how it is counted. The first that fits is taken.
REASONS = {
    "too long": "too long",
    "computed line number": "jumps by a computed line number",
    "fails its check": "fails its check",
    "could not be checked|last digit|holds only": "cannot be shown right",
    "registers|register and|no register": "too few registers",
    "labels": "too few labels",
    "ALPHA": "no ALPHA",
    "through a register|flags differently": "no such indirect addressing",
    "synthetic": "synthetic code",
    "does not have": "calls a program in another file",
    "nest deeper": "calls nest too deep",
    "has no|lacks this key|made only for FIX": "lacks an instruction",
    "": "other",
}


def listings(folders: list[Path]) -> Iterator[tuple[Path, rpnkit.Image]]:
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        try:
            image = rpnkit.read(path, canonical_name(path.parent.name))
        except rpnkit.Error:
            continue
        if machine_named(image.program.machine).behaviour:
            yield path, image


def outcome(image: rpnkit.Image, target: str, keep: str) -> tuple[str, str, rpnkit.Program | None]:
    try:
        ported = rpnkit.port(image, target, keep=keep)
    except rpnkit.Error as error:
        message = error.diagnostics[-1].message
        reason = next(reason for words, reason in REASONS.items() if re.search(words, message))
        return f"refused: {reason}", message, None
    kind = "exact" if ported.verdict and ported.verdict.exact else "tolerance"
    return kind, f"{len(ported.program.instructions)} lines, {ported.verdict}", ported.program


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))


def port_all(images: dict[Path, rpnkit.Image], target: str, keeps: list[str], verbose: bool) -> dict[str, Counter[str]]:
    """Print and return the outcomes for one target, under each `keep`."""
    machine, counts = machine_named(target), {keep: Counter[str]() for keep in keeps}
    lines, sizes = Counter[str](), Counter[str]()
    for path, image in images.items():
        if machine_named(image.program.machine).base == target:
            continue
        ports = {}
        for keep in keeps:
            kind, detail, program = outcome(image, target, keep)
            counts[keep][kind] += 1
            ports |= {keep: program.instructions} if program else {}
            if verbose:
                print(f"{path.parent.name}/{path.name} -> {target}, {keep}: {detail}", flush=True)
        if len(ports) == len(keeps):
            lines.update({"ports": 1, "original": len(image.program.instructions)})
            lines.update({keep: len(port) for keep, port in ports.items()})
            sizes.update({keep: size_of(port, machine) for keep, port in ports.items()})
    for keep in keeps:
        print(f"{target}, {keep}: {counted(counts[keep])}")
        if original := lines["original"]:
            size = f" ({sizes[keep] / original:.2f} {machine.memory.unit}s a line)" * (machine.memory.unit != "line")
            print(f"    {lines['ports']} ports have {lines[keep] / original:.2f} times the original lines{size}")
    return counts


def shrink_all(images: Iterable[rpnkit.Image]) -> None:
    shrunk: Counter[str] = Counter()
    for image in images:
        machine = machine_named(image.program.machine)
        saved = sum(amount for _, amount in rpnkit.port(image, machine.name, shrink=True).savings)
        size, unit = size_of(image.program.instructions, machine), machine.memory.unit
        shrunk.update({"listings": 1, "shorter": int(saved > 0), f"{unit}s": size, f"{unit}s saved": saved})
    print(f"shrink: {counted(shrunk)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--to", nargs="+", default=NAMES, choices=NAMES)
    parser.add_argument("--keep", nargs="+", default=["all"], choices=("all", "results"))
    parser.add_argument("--shrink", action="store_true", help="also shrink each listing")
    parser.add_argument("--verbose", action="store_true", help="a line for each port")
    options = parser.parse_args()
    images = dict(listings(options.folders))
    counts = {target: port_all(images, target, options.keep, options.verbose) for target in options.to}
    for keep in options.keep:
        on_hp = (each[keep] for target, each in counts.items() if machine_named(target).behaviour)
        print(f"all HP, {keep}: {counted(sum(on_hp, Counter[str]()))}")
    if options.shrink:
        shrink_all(images.values())


if __name__ == "__main__":
    main()
