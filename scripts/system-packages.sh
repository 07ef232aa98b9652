#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing: system-packages.sh PYTHON [PACKAGE...]
set -eu
python=$1
shift
command -v apt-get >/dev/null || exit 0

missing=""
command -v c++ >/dev/null || missing="$missing g++"
command -v cmake >/dev/null || missing="$missing cmake"
"$python" -c "import ensurepip" 2>/dev/null || missing="$missing python3-venv"
drawing="libegl1 libgl1 libgl1-mesa-dri libglib2.0-0 libfontconfig1 libxkbcommon0 libdbus-1-3 fonts-dejavu-core"
window="libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-randr0 libxcb-shm0 libxcb-sync1
  libxcb-xfixes0 libx11-xcb1 libxkbcommon-x11-0 libwayland-cursor0 libwayland-egl1"
for package in ca-certificates $drawing $window "$@"; do
  # Newer releases add t64 to some names.
  dpkg-query -W -f='${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q "ok installed" ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
# One stale source of the user's must not stop the set-up; the install says if a package is out of reach.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
