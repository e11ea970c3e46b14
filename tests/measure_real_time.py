#!/usr/bin/python3
"""Prints how true the yardstick's profile is, how much recording disturbs it, and a sample's cost.

A share reads "shown±margin (truth)", in percent, and is bold where the truth lies outside."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

from support import firmware, workloads, yardstick

STACK_SIZES = (900, 1700)
# How many samples there are between two switches.
THREADS = {"one": 0, "two": 7}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hog", nargs="+", choices=yardstick.HOGS, default=["off", "on", "part"])
    parser.add_argument("--uart", nargs="+", choices=yardstick.UARTS, default=yardstick.UARTS)
    parser.add_argument("--seconds", type=float, default=10, help="of the firmware's time")
    parser.add_argument("--console-lowest", action="store_true", help="print without slices")
    parser.add_argument("--record", action="store_true", help="let `record` type; runs then vary")
    parser.add_argument("--only", choices=["shares", "cost"], help="print only those tables")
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
            is_typed=not arguments.record,
        )
        label = f"{uart}, hog {hog}"
        try:
            result = yardstick.measure(elf, scenario, folder / f"{uart}-{hog}")
            print(yardstick.result_row(label, result), flush=True)
        except yardstick.RecordingFailed as failure:
            print(yardstick.table_row([label, str(failure)]), flush=True)


def print_costs(folder):
    columns = ["Stack, bytes", "Threads", "In the interrupt: mean", "worst", "In printing: mean"]
    print(yardstick.table_header(columns))
    for stack_bytes, (threads, per_switch) in product(STACK_SIZES, THREADS.items()):
        cost = yardstick.sample_cost(folder / f"deep-{stack_bytes}", stack_bytes, per_switch)
        figures = (cost.mean_in_interrupt, cost.worst_in_interrupt, cost.mean_in_printing)
        cells = [f"{stack_bytes:,}", threads, *(f"{figure:,.0f}" for figure in figures)]
        print(yardstick.table_row(cells), flush=True)


def print_blocking(folder):
    print(yardstick.table_header(["Board", *(f"{size:,}-byte stack" for size in STACK_SIZES)]))
    for name in ("m3", "rv32"):
        board = firmware.BOARDS[name]
        waits = [workloads.longest_blocking(board, folder / name, size)[0] for size in STACK_SIZES]
        print(yardstick.table_row([name, *(f"{wait:,.0f}" for wait in waits)]), flush=True)


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(arguments.keep or temporary).absolute()
        if arguments.only != "cost":
            print_shares(folder, arguments)
            print()
        if arguments.only != "shares":
            print_costs(folder)
            print()
            print_blocking(folder)


if __name__ == "__main__":
    main()
