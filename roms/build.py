"""`make roms`: builds each game and program of listings/ in every format that its machine's emulators load."""

from pathlib import Path

import rpnkit
from rpnkit import api, disk, formats
from rpnkit.machines import machine_named

ROMS = Path(__file__).resolve().parent
LISTINGS = ROMS.parent / "listings"
GAMES = ("nimb", "nimb-functions", "robot-trap", "leapfrog")
PROGRAMS = ("crc16", "reverse-bits", "loan", "triangle", "factors", "days")


def wanted() -> dict[Path, bytes]:
    listings = sorted(path for game in (*GAMES, *PROGRAMS) for path in LISTINGS.glob(f"{game}.*.rpn"))
    return {path: data for listing in listings for path, data in _files_of(listing).items()}


def present() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in ROMS.glob("[!_]*/*")}


def _files_of(listing: Path) -> dict[Path, bytes]:
    game, model, _ = listing.name.split(".")
    image, machine = rpnkit.read(listing), machine_named(model)
    files: dict[Path, bytes] = {}
    for chosen in formats.formats_for(machine):
        if chosen.group and chosen.extensions:  # the others are text for people, or written only when named
            extension = chosen.extension_for(machine).replace(".u59", ".U59")  # as Calc-U-59 spells it
            sides = api.write_files(image, chosen, rpnkit.Report(), game + extension)
            for number, side in enumerate(sides, 1):
                stem = f"{game}_{number}" if len(sides) > 1 else game
                files[ROMS / model / (stem + extension)] = side
    return files


def main() -> None:
    files = wanted()
    for path in files:
        path.parent.mkdir(exist_ok=True)
    disk.save({str(path): data for path, data in files.items()})
    for leftover in present().keys() - files.keys():
        leftover.unlink()
    print(f"Wrote {len(files)} files in {ROMS.name}/.")


if __name__ == "__main__":
    main()
