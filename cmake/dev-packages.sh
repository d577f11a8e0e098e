# shellcheck shell=bash disable=SC2034
# The Debian packages behind each ./dev command, and how they get installed.

BUILD_PACKAGES=(g++ cmake ninja-build libboost-dev libhwy-dev libcli11-dev libfmt-dev
  nlohmann-json3-dev libtomlplusplus-dev)
TEST_PACKAGES=(libgtest-dev libgmock-dev librapidcheck-dev libmpfr-dev libeigen3-dev libfp16-dev
  libimath-dev libbenchmark-dev python3 python3-numpy python3-jsonschema python3-markdown-it
  iverilog)
BROWSER_PACKAGES=(chromium chromium-driver python3-selenium fonts-dejavu-core)
CLANG_PACKAGES=(clang libclang-rt-14-dev llvm-14)
SLURM_PACKAGES=(slurmctld slurmd slurm-client munge python3 python3-numpy)
DEB_PACKAGES=(dpkg-dev file)
LINT_PACKAGES=(git clang-format clang-tidy shellcheck flake8 mypy)

# need PACKAGE...: installs the missing ones, or prints them and stops where it cannot.
need() {
  [[ -z ${CASTCHECK_SKIP_PACKAGES:-} ]] || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo -n)
  if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
    echo "dev: these Debian 12 packages are needed, and installing them takes root and apt:" >&2
    echo "  sudo apt-get install ${missing[*]}" >&2
    echo "If you have their equivalents, set CASTCHECK_SKIP_PACKAGES=1." >&2
    exit 2
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
