#!/bin/sh
set -e
mkdir -p out
python3 tools/meterdump.py data/readings.csv > out/billing.csv
