# shellcheck shell=bash
# What each ./dev command needs, and how it gets there: from apt, or else from conda-forge.

# No name here belongs to one release of Debian.
declare -A DEBIAN_PACKAGES=(
  [build]="g++ cmake ninja-build libboost-dev libhwy-dev libcli11-dev libfmt-dev nlohmann-json3-dev
    libtomlplusplus-dev zlib1g-dev python3-dev"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev libmpfr-dev libeigen3-dev libfp16-dev
    libimath-dev libbenchmark-dev python3 python3-numpy python3-jsonschema python3-markdown-it
    iverilog verilator yosys"
  [python]="python3 python3-numpy"
  [browser]="chromium chromium-driver python3-selenium fonts-dejavu-core poppler-utils"
  [clang]="clang libclang-rt-dev llvm"
  [slurm]="slurmctld slurmd slurm-client munge python3 python3-numpy"
  [deb]="dpkg-dev file"
  [lint]="git clang-format clang-tidy shellcheck flake8 mypy libc6-dev-arm64-cross
    libc6-dev-riscv64-cross"
  [instructions]="qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-riscv64-linux-gnu
    libc6-dev-riscv64-cross"
  [cross]="git g++-aarch64-linux-gnu qemu-user"
)
readonly CONDA_PREFIX_OF_DEV=$PWD/build/conda-env

# The prefix that this command takes its tools from; empty for the system's.
tools=

# missing_packages NAME...: each is one of the groups above, or else a package.
missing_packages() {
  local name package
  for name in "$@"; do
    for package in ${DEBIAN_PACKAGES[$name]:-$name}; do
      [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        echo "$package"
    done
  done
}

# Whether environment.yml has all of these.
conda_serves() {
  local name
  for name in "$@"; do [[ $name =~ ^(build|test|python|browser)$ ]] || return 1; done
}

find_conda() {
  type -P micromamba || type -P mamba || type -P conda || type -P "${MAMBA_EXE:-${CONDA_EXE:-}}"
}

required_conda() {
  find_conda && return
  echo "dev: taking the tools from conda-forge needs micromamba or conda on PATH" >&2
  return 2
}

# conda_environment PREFIX PACKAGE...: makes it, unless it was made of just these.
conda_environment() {
  local conda
  [[ $(cat "$1/made" 2>/dev/null) != "${*:2}" ]] || return 0
  conda=$(required_conda) || exit
  rm -rf "$1"
  "$conda" create --yes --quiet --prefix "$(realpath -m "$1")" --override-channels \
    --channel conda-forge "${@:2}" >&2 || exit
  echo "${*:2}" >"$1/made"
}

use_conda() {
  local made=$CONDA_PREFIX_OF_DEV/environment.yml conda
  if ! cmp -s environment.yml "$made"; then
    conda=$(required_conda) || exit
    echo "dev: installing environment.yml from conda-forge into $CONDA_PREFIX_OF_DEV" >&2
    # Without its note of the flags, the build is configured afresh for the new tools.
    rm -rf "$CONDA_PREFIX_OF_DEV" build/release/dev-flags
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet \
      --prefix "$CONDA_PREFIX_OF_DEV" --file environment.yml >&2
    cp environment.yml "$made"
  fi
  tools=$CONDA_PREFIX_OF_DEV
}

# need NAME...: installs what is missing, or says what to install and stops.
need() {
  [[ -z ${CASTCHECK_SKIP_PACKAGES:-} ]] || return 0
  # Once made, the environment stays in use, since each change of tools builds everything again.
  if conda_serves "$@" && [[ -n ${CASTCHECK_CONDA:-} || -f $CONDA_PREFIX_OF_DEV/environment.yml ]]; then
    use_conda
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo -n)
  if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
    echo "dev: installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  elif conda_serves "$@" && find_conda >/dev/null; then
    use_conda
  else
    {
      echo "dev: some packages are missing, and installing them takes root and apt. On Debian, run"
      echo "  sudo apt-get install ${missing[*]}"
      if conda_serves "$@"; then
        echo "Or put micromamba or conda on PATH, and ./dev installs environment.yml without root."
      fi
      echo "If you have the packages' equivalents, set CASTCHECK_SKIP_PACKAGES=1."
    } >&2
    exit 2
  fi
}

# with_tools COMMAND...: only the build and the tests see the environment, not a user's target.
with_tools() {
  PATH=${tools:+$tools/bin:}$PATH "$@"
}
