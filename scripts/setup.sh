# Sourced by the other scripts. Moves to the project's root, puts Node 24 or newer on PATH, and installs
# the dependencies. Whatever it has to fetch goes into .tools/ and node_modules/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# from_conda_forge FOLDER PACKAGE installs into .tools/FOLDER. It fails when there is no conda to do it with.
from_conda_forge() {
  local tool
  for tool in micromamba mamba conda; do
    has "$tool" || continue
    say "Installing $2 from conda-forge into .tools/$1 ..."
    rm -rf ".tools/$1"
    "$tool" create --yes --quiet --prefix "$PWD/.tools/$1" --override-channels --channel conda-forge "$2" >&2 && return
  done
  return 1
}

from_debian() {
  local root=()
  has apt-get || return 1
  if [ "$(id -u)" != 0 ]; then sudo -n true 2>/dev/null && root=(sudo) || return 1; fi
  say "Installing $1 with apt-get ..."
  "${root[@]}" apt-get update -qq >&2 &&
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
}

find_postgres() {
  local folder
  for folder in "${POSTGRES_BIN:-}" "$(pg_config --bindir 2>/dev/null)" /usr/lib/postgresql/*/bin "$PWD/.tools/postgres/bin"; do
    if [ -x "$folder/initdb" ] && [ -x "$folder/postgres" ]; then export POSTGRES_BIN="$folder"; return; fi
  done
  return 1
}

# Root runs Postgres as another user, who may not be able to read .tools/, so root gets Debian's first.
install_postgres() {
  { [ "$(id -u)" = 0 ] && from_debian postgresql; } || from_conda_forge postgres postgresql || from_debian postgresql
}

need_postgres() {
  find_postgres || { install_postgres && find_postgres; } ||
    fail "This needs a Postgres server's programs. Install Postgres, or set POSTGRES_BIN to the folder with initdb."
}

node_is_suitable() { has node && has npm && node -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)'; }

if ! node_is_suitable; then
  PATH="$PWD/.tools/node/bin:$PATH"
  node_is_suitable || { from_conda_forge node "nodejs=24" && hash -r && node_is_suitable; } ||
    fail "Ringfence needs Node 24 or newer. Install it from https://nodejs.org, or install micromamba and run this again."
fi
export PATH="$PWD/node_modules/.bin:$PATH"

if ! cmp -s package-lock.json node_modules/.installed-lock; then
  say "Installing dependencies ..."
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  cp package-lock.json node_modules/.installed-lock
fi
