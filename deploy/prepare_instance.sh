#!/bin/sh
# Gets ready for one instance of VNN-COMP. Nothing needs converting, and the
# category makes no difference, so this only checks that the program starts.
#
#   prepare_instance.sh v1 CATEGORY MODEL PROPERTY
set -eu

if [ $# -ne 4 ] || [ "$1" != v1 ]; then
	echo "usage: prepare_instance.sh v1 CATEGORY MODEL PROPERTY" >&2
	exit 2
fi
PATH=$(dirname "$0"):$PATH
tubular --version
