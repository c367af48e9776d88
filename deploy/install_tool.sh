#!/bin/sh
# Builds tubular for VNN-COMP, beside this script.
#
#   install_tool.sh v1
#
# Any Go from 1.21 on will do: it fetches the toolchain that go.mod names.
set -eu

if [ "${1:-}" != v1 ]; then
	echo "usage: install_tool.sh v1" >&2
	exit 2
fi
if ! command -v go >/dev/null; then
	as_root=$([ "$(id -u)" = 0 ] || echo sudo)
	$as_root apt-get update
	$as_root apt-get install -y golang-go
fi
cd "$(dirname "$0")/.."
CGO_ENABLED=0 GOTOOLCHAIN=auto go build -o deploy/tubular ./cmd/tubular
deploy/tubular --version
