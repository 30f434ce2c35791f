#!/usr/bin/env bash
# Usage: pypi-release.sh FOLDER RELEASE...
# Installs each release, such as pycde-0.12.1 or jax-0.10.2, into a virtual environment in FOLDER.
# FOLDER/bin/python-RELEASE then starts its Python, which is the name that circt/suite.toml and
# xla/suite.toml look for on PATH.
set -euo pipefail

usage() {
  echo "usage: ${0##*/} FOLDER {pycde-VERSION | jax-VERSION}..." >&2
  exit 2
}

(($# >= 2)) || usage
folder=$(realpath -m -- "$1")
shift

for release; do
  version=${release#*-}
  case $release in
    pycde-[0-9]*) packages=("pycde==$version") ;;
    # The plugin for CUDA 12, since older releases have none for 13.
    jax-[0-9]*) packages=({jax,jaxlib,jax-cuda12-plugin,jax-cuda12-pjrt}"==$version") ;;
    *) usage ;;
  esac
  python3 -m venv "$folder/$release"
  "$folder/$release/bin/pip" install --quiet --disable-pip-version-check "${packages[@]}"

  # Not a link, through which Python would not find its environment.
  mkdir -p "$folder/bin"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$folder/$release/bin/python" \
    >"$folder/bin/python-$release"
  chmod +x "$folder/bin/python-$release"
done
