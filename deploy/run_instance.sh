#!/bin/sh
# Runs one instance of VNN-COMP, and leaves the answer in RESULTS.
#
#   run_instance.sh v1 CATEGORY MODEL PROPERTY RESULTS SECONDS
#
# It uses the tubular that install_tool.sh built, or else the one on the PATH.
set -eu

if [ $# -ne 6 ] || [ "$1" != v1 ]; then
	echo "usage: run_instance.sh v1 CATEGORY MODEL PROPERTY RESULTS SECONDS" >&2
	exit 2
fi
PATH=$(dirname "$0"):$PATH

# The competition's lists leave out the .gz of a file that is still packed.
packed() { if [ -e "$1" ]; then printf %s "$1"; else printf %s "$1.gz"; fi; }

# A list that was saved on Windows leaves a carriage return after its last column.
seconds=$(printf %s "$6" | tr -d '\r')

# This stands if the time runs out before there is any answer.
echo timeout >"$5"
status=0
tubular verify --answer "$5" --time-limit "${seconds}s" -- "$(packed "$3")" "$(packed "$4")" || status=$?
if [ "$status" -gt 1 ]; then
	echo error >"$5"
fi
