"""Writes suites/kernels: small GPU kernels, each with a launch and NumPy's outputs."""

import argparse
from pathlib import Path

from suites.generate.kernels import lanes, matrices, memory, threads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output-dir", type=Path, default=Path(__file__).parents[2])
    folder = parser.parse_args().output_dir / "kernels"
    for family in (lanes, matrices, memory, threads):
        for kernel in family.kernels():
            kernel.save(folder / kernel.name)


if __name__ == "__main__":
    main()
