#!/usr/bin/env bash
# Builds a self-contained cudafit for each platform, as an archive and as a wheel, in dist/.
# Usage: release.sh [linux-x86_64] [linux-aarch64] [windows-x64]
set -euo pipefail
cd "$(dirname "$0")/.."
work_directory=${CUDAFIT_CACHE:-$HOME/.cache/cudafit}/release
[ $# -gt 0 ] || set -- linux-x86_64 linux-aarch64 windows-x64

. scripts/packages.sh
install_command_packages
install_packages doctest-dev dpkg-dev nasm python3-venv
python=$work_directory/python/bin/python
[ -x "$work_directory/python/bin/wheel" ] || { python3 -m venv "$work_directory/python" && "$python" -m pip install -q wheel; }

for platform; do
  bash packaging/dependencies.sh "$platform" "$work_directory"
  tag=${platform/linux-/manylinux_2_17_}
  # The wheel's build directory also makes the archive, so the command is compiled once.
  build=$PWD/build-release/$platform
  "$python" -m pip wheel -q --no-deps . -w "$build/wheel" -Cbuild-dir="$build" \
    -Ccmake.args="--toolchain=$work_directory/$platform/toolchain.cmake;-DCUDAFIT_WERROR=ON" \
    -Ccmake.define.CUDAFIT_BUNDLED_LICENSES="$work_directory/$platform/licenses"
  wheel=$("$python" -m wheel tags --remove --platform-tag="${tag/windows-x64/win_amd64}" "$build"/wheel/*.whl)
  mkdir -p dist
  mv "$build/wheel/$wheel" dist/
  cmake -B "$build" --log-level=WARNING -DCPACK_SYSTEM_NAME="$platform"
  cpack --config "$build/CPackConfig.cmake" -B "$build/archive"
  find "$build/archive" -maxdepth 1 -type f -exec mv {} dist/ \;
done
ls dist
