"""gibbsquad beside its peers: those that thin draws, and those that fit an emulator to the runs."""

import argparse
from pathlib import Path

from common import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        help="plain CSV files of at least 4,096 more draws to thin; and folders of simulators to use in place of "
        "uqtestfuns, each with a subfolder that holds draws.csv and outputs.csv with matching rows",
    )
    parser.add_argument("--only", choices=["thinning", "emulators", "stein"])
    parser.add_argument("--seeds", type=int, default=6, help="for each simulator and number of runs")
    parser.add_argument("--plot", type=Path, default=ROOT / "report/peers.png")
    arguments = parser.parse_args()
    # Each side takes seconds to import.
    if arguments.only in (None, "thinning"):
        import thinning_peers

        thinning_peers.report([path for path in arguments.paths if not path.is_dir()], arguments.plot)
    if arguments.only in (None, "emulators"):
        import emulator_peers

        emulator_peers.report([path for path in arguments.paths if path.is_dir()], arguments.seeds)
    if arguments.only in (None, "stein"):
        import stein_peer

        stein_peer.report()


if __name__ == "__main__":
    main()
