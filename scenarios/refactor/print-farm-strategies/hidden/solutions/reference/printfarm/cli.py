import argparse
import csv
from pathlib import Path

from printfarm.models import Job
from printfarm.policies import policy_names
from printfarm.settings import load_farm


def main(argv):
    parser = argparse.ArgumentParser(prog="printfarm")
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("policies")
    simulate = verbs.add_parser("simulate")
    simulate.add_argument("settings", type=Path)
    simulate.add_argument("jobs", type=Path)
    simulate.add_argument("--policy", choices=policy_names())
    args = parser.parse_args(argv)

    if args.verb == "policies":
        print("\n".join(policy_names()))
        return
    farm = load_farm(args.settings.read_text())
    if args.policy:
        farm.set_policy(args.policy)
    for name, material, size, minutes in csv.reader(args.jobs.read_text().splitlines()):
        print(name, farm.submit(Job(name, material, int(size), int(minutes))))
