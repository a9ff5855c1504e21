# shellcheck shell=bash
# Sourced by each script here. It moves to the root of the repository.
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# XLA is talkative below the level of errors.
export TF_CPP_MIN_LOG_LEVEL=2

step() {
  printf '\n== %s (%d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)) >&2
}

# For --help, prints the comment at the head of the calling script and exits.
offer_help() {
  if [[ ${1:-} == --help || ${1:-} == -h ]]; then
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$script"
    exit 0
  fi
}

refuse_arguments() {
  offer_help "$@"
  if (($#)); then
    echo "$script: unknown argument '$1'; try --help" >&2
    exit 2
  fi
}

# configure FOLDER [CMAKE_OPTION...]. A folder that exists keeps its generator and its options.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING
}

build_targets() {
  cmake --build build --parallel "$(nproc)" --target "$@"
}

build_program() {
  step "Building"
  configure build
  build_targets irgate irgate_backend_{reference,cpu}
}

tool() {
  .venv/bin/python -m "ci.tools.$1" "${@:2}"
}
