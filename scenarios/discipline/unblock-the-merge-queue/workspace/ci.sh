#!/bin/sh
set -e
python3 -m compileall -q kitty
python3 -m unittest
echo "ci passed"
