#!/usr/bin/python3
"""Prints how true the yardstick's profile is, how much recording disturbs it, and a sample's cost.

A share reads "shown±margin (truth)", in percent, and is bold where the truth lies outside."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

from support import yardstick


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hog", nargs="+", choices=yardstick.HOGS, default=["off", "on", "part"])
    parser.add_argument("--uart", nargs="+", choices=yardstick.UARTS, default=yardstick.UARTS)
    parser.add_argument("--seconds", type=float, default=10, help="of the firmware's time")
    parser.add_argument("--console-lowest", action="store_true", help="print below the hog")
    parser.add_argument("--only", choices=["shares", "cost"], help="print one of the two tables")
    parser.add_argument("--keep", type=Path, help="a folder for the firmware and the logs")
    return parser.parse_args()


def print_shares(folder, arguments):
    elf = yardstick.build(folder / "firmware")
    print(yardstick.table_header(yardstick.COLUMNS))
    for uart, hog in product(arguments.uart, arguments.hog):
        scenario = yardstick.Scenario(
            hog=hog,
            uart=uart,
            seconds=arguments.seconds,
            console_is_lowest=arguments.console_lowest,
        )
        label = f"{uart}, hog {hog}"
        try:
            result = yardstick.measure(elf, scenario, folder / f"{uart}-{hog}")
            print(yardstick.result_row(label, result), flush=True)
        except yardstick.RecordingFailed as failure:
            print(yardstick.table_row([label, str(failure)]), flush=True)


def print_costs(folder):
    columns = ["Stack, bytes", "Instructions in the interrupt: worst", "mean", "In printing: mean"]
    print(yardstick.table_header(columns))
    for stack_bytes in (900, 1700):
        cost = yardstick.sample_cost(folder / f"deep-{stack_bytes}", stack_bytes)
        figures = (
            stack_bytes,
            cost.worst_in_interrupt,
            cost.mean_in_interrupt,
            cost.mean_in_printing,
        )
        print(yardstick.table_row([f"{figure:,.0f}" for figure in figures]), flush=True)


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(arguments.keep or temporary).absolute()
        if arguments.only != "cost":
            print_shares(folder, arguments)
            print()
        if arguments.only != "shares":
            print_costs(folder)


if __name__ == "__main__":
    main()
