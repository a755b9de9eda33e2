import argparse

from ferry import fares, manifest, refunds


def main():
    parser = argparse.ArgumentParser(prog="ferry")
    commands = parser.add_subparsers(dest="command", required=True)
    quote = commands.add_parser("quote")
    quote.add_argument("kind", choices=["total", "round_trip"])
    quote.add_argument("items", nargs="+")
    refund = commands.add_parser("refund")
    refund.add_argument("hours", type=int)
    refund.add_argument("items", nargs="+")
    commands.add_parser("manifest").add_argument("path")
    args = parser.parse_args()

    if args.command == "quote":
        print(f"{args.kind}: {getattr(fares, args.kind)(args.items)}")
    elif args.command == "refund":
        print(f"refund: {refunds.refund(args.items, args.hours)}")
    else:
        print(manifest.render(args.path))


if __name__ == "__main__":
    main()
