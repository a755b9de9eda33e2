import sys

from printfarm.cli import main

main(sys.argv[1:])
