#!/usr/bin/env bash
# Builds release archives, Python wheels and their checksums.
# Windows archives need zip, and wheels need python3 with hatchling.
set -euo pipefail

all_targets=({linux,darwin,windows}/{amd64,arm64})
module=github.com/tubular/tubular

usage() {
	cat >&2 <<USAGE
usage: scripts/release.sh [--no-wheels] VERSION FOLDER [TARGET..]

Writes an archive and a wheel for each target, and SHA256SUMS, to FOLDER.
VERSION is like v1.2.3. The targets, all built by default, are:
${all_targets[*]}
USAGE
	exit 2
}

fail() {
	echo "release.sh: $1" >&2
	exit 2
}

# copy_licences SOURCE DESTINATION copies the legal notices that lie directly in SOURCE.
copy_licences() {
	local file
	while IFS= read -r file; do
		mkdir -p "$2"
		install -m 644 "$file" "$2"
	done < <(find "$1/" -maxdepth 1 -type f ! -name '*.go' \
		\( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \))
}

# gather_licences DESTINATION covers Go and every package linked for GOOS and GOARCH.
gather_licences() {
	local linked path folder
	linked=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}
{{$.ImportPath}} {{$.Dir}}{{end}}{{end}}' ./cmd/tubular | sort -u)
	while read -r path folder; do
		copy_licences "$folder" "$1/$path"
		[[ ! -f $folder/go.mod || -d $1/$path ]] || fail "found no licence in $path"
	done <<<"$linked"
	copy_licences "$(go env GOROOT)" "$1/go"
	[[ -d $1/go ]] || fail "found no licence in GOROOT: use a toolchain from go.dev"
}

# release OS ARCH writes one archive, and a wheel with the same contents.
release() {
	local -x GOOS=$1 GOARCH=$2 CGO_ENABLED=0 GOAMD64=v1 GOARM64=v8.0
	local name=tubular_${version#v}_$1_$2
	mkdir "$stage/$name"
	go build -trimpath -ldflags "-s -w -X $module/result.version=$version" -o "$stage/$name/" ./cmd/tubular
	cp LICENSE CREDITS.md "$stage/$name"
	gather_licences "$stage/$name/licences"
	if [[ $1 == windows ]]; then
		(cd "$stage" && zip -qr "out/$name.zip" "$name")
	else
		tar -C "$stage" -czf "$stage/out/$name.tar.gz" "$name"
	fi
	if $wheels; then
		(cd python && TUBULAR_VERSION=$version TUBULAR_STAGE=$stage/$name python3 -B -m hatchling build -t wheel -d "$stage/out" >/dev/null)
	fi
}

wheels=true
if [[ ${1-} == --no-wheels ]]; then
	wheels=false
	shift
fi
(($# >= 2)) || usage
version=$1 destination=$2
shift 2
(($# > 0)) || set -- "${all_targets[@]}"
[[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "version $version is not like v1.2.3"
for target; do
	[[ " ${all_targets[*]} " == *" $target "* ]] || fail "target $target is not one of ${all_targets[*]}"
	[[ $target != windows/* ]] || command -v zip >/dev/null || fail "target $target needs the zip program"
done
! $wheels || python3 -c 'import hatchling' 2>/dev/null || fail "wheels need python3 with hatchling; install it, or give --no-wheels"

mkdir -p "$destination"
destination=$(cd "$destination" && pwd)
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/out"

for target; do
	echo "building $target" >&2
	release "${target%/*}" "${target#*/}"
done
(cd "$stage/out" && sha256sum tubular[-_]* | tee SHA256SUMS)
mv "$stage"/out/* "$destination"
