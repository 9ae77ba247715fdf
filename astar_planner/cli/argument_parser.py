"""The command line's options and help. This module imports neither NumPy nor Numba."""

import re
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from dataclasses import fields
from textwrap import fill
from typing import Any, NoReturn

from astar_planner import __version__
from astar_planner.core.settings import Settings

PROGRAM = "astar-planner"
BAD_INPUT = 2

_QUERY = "office.yaml --start 1.5 1.5 --goal 18.5 10.5"
_EXAMPLES = {
    "plan": [
        f"{_QUERY} --picture plan.png",
        f"{_QUERY} --set weight=2 --json",
        "office.yaml --start 2 6 0 --goal 9 6 3.14 --params forklift.yaml",
        f"{_QUERY} --via 9 6 --via 7 10.5",
        "office.png --resolution 0.05 --start 1.5 1.5 --goal 18.5 10.5 --cost-mask lanes.png",
    ],
    "compare": [f"{_QUERY} --picture compare.png"],
    "costs": ["office.yaml --places places.csv > costs.csv"],
    "scenario": ["den520d.map.scen --set algorithm=jps"],
}


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=RawDescriptionHelpFormatter, **options)
        # By default argparse mistakes negative numbers such as -1e-3 and -5. for options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{PROGRAM}: error: {message} (see {self.prog} --help)\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog=PROGRAM,
        description="Plan on a map file and see what the search did, without ROS.",
        epilog=f"{_examples(*_EXAMPLES)}\n\n"
        "exit status: 0 with a path, 1 without one or on a mismatch, 2 on bad input",
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")

    def command(name: str, summary: str, usage: str) -> ArgumentParser:
        subparser = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=f"%(prog)s {usage} [options]",
            epilog=f"{_examples(name)}\n\n{_settings()}",
        )
        subparser.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="change a setting; may be repeated",
        )
        return subparser

    query = "MAP --start X Y [YAW] --goal X Y [YAW]"
    plan = command("plan", "plan one path", query)
    _add_query(plan)
    plan.add_argument(
        "--via",
        action="append",
        nargs="+",
        type=float,
        metavar=("X Y", "YAW"),
        help="a waypoint to pass on the way; may be repeated",
    )
    plan.add_argument("--json", action="store_true", help="print the whole plan as one object")
    _add_query(command("compare", "run every search algorithm on one query", query))
    costs = command("costs", "print the costs between many places as CSV", "MAP --places FILE.csv")
    costs.add_argument(
        "--places", required=True, metavar="FILE.csv", help="a name, x and y on each line"
    )
    _add_world(costs)
    scenario = command("scenario", "check a Moving AI scenario's published lengths", "FILE.scen")
    scenario.add_argument(
        "file", metavar="FILE.scen", help="the scenario; its map is in the same folder"
    )
    return parser


def _add_query(parser: ArgumentParser) -> None:
    parser.set_defaults(via=[])
    for end in ("start", "goal"):
        parser.add_argument(
            f"--{end}",
            required=True,
            nargs="+",
            type=float,
            metavar=("X Y", "YAW"),
            help=f"the {end} in the map's frame, in metres and radians; without YAW, any heading",
        )
    _add_world(parser)
    parser.add_argument("--picture", metavar="FILE", help="draw the result, e.g. in plan.png")


def _add_world(parser: ArgumentParser) -> None:
    parser.add_argument(
        "map", metavar="MAP", help="a map_server YAML file, a Moving AI .map or a bare image"
    )
    parser.add_argument(
        "--resolution", type=float, metavar="METRES", help="the size of a bare image's pixels"
    )
    parser.add_argument("--keepout", metavar="MAP", help="a mask whose obstacles are kept out of")
    parser.add_argument(
        "--cost-mask", metavar="MAP", help="a mask of lanes and slow zones; darker costs more"
    )
    parser.add_argument(
        "--params", metavar="FILE", help="the node's parameter file, or Nav2's; --set overrides it"
    )
    parser.add_argument(
        "--node", metavar="NAME", help="the node whose section to read, e.g. /r1/astar_planner"
    )


def _examples(*commands: str) -> str:
    lines = (f"  {PROGRAM} {name} {example}" for name in commands for example in _EXAMPLES[name])
    return "\n".join(["examples:", *lines])


def _settings() -> str:
    names = ", ".join(setting.name for setting in fields(Settings))
    return "settings:\n" + fill(names, 80, initial_indent="  ", subsequent_indent="  ")
