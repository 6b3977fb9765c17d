# shellcheck shell=bash
# Sourced by the scripts beside it: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${GPUARRAY_BUILD_DIR:-$root/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir
venv=$root/.venv
recordings=/usr/share/pocketsphinx/test/data/librivox

# The distribution's Python is the one that python3-venv completes.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null
}

# Whether what the Debian package $1 provides is here, however it was installed.
has_package() {
    case $1 in
    abigail-tools) has_command abidiff ;;
    debian-archive-keyring) [[ -e /usr/share/keyrings/$1.gpg ]] ;;
    gcc) has_command "${CC:-cc}" ;;
    g++) has_command "${CXX:-c++}" ;;
    libc6-dev) "${CC:-cc}" -E -x c - <<<'#include <stdio.h>' ;;
    ninja-build) has_command ninja ;;
    python3-venv) "$python" -c 'import ensurepip, venv' ;;
    ocl-icd-opencl-dev) pkg-config --exists OpenCL ;;
    pocl-opencl-icd) grep -rq pocl /etc/OpenCL/vendors || [[ ${OCL_ICD_FILENAMES-} == *pocl* ]] ;;
    libcairo2-dev) pkg-config --exists cairo-png ;;
    libclang-rt-dev) compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*" ;;
    libclblast-dev) pkg-config --exists clblast ;;
    libclfft-dev) pkg-config --exists clFFT ;;
    libcriterion-dev) pkg-config --exists criterion ;;
    libdlpack-dev) "${CC:-cc}" -E -x c - <<<'#include <dlpack/dlpack.h>' ;;
    libfftw3-dev) pkg-config --exists fftw3 ;;
    libfftw3-mpi-dev) [[ -e /usr/include/fftw3-mpi.h ]] ;;
    libmpich-dev) pkg-config --exists mpich ;;
    libopenmpi-dev) pkg-config --exists ompi-c ;;
    libsndfile1-dev) pkg-config --exists sndfile ;;
    libvkfft-dev) [[ -e /usr/include/vkFFT.h ]] ;;
    libzip-dev) pkg-config --exists libzip ;;
    locales) [[ -e /usr/share/i18n/locales/de_DE ]] ;;
    llvm) has_command llvm-symbolizer ;;
    mpich) has_command mpiexec.mpich ;;
    openmpi-bin) has_command mpiexec.openmpi ;;
    pocketsphinx-testdata) [[ -d $recordings ]] ;;
    rocm-device-libs) [[ -d /usr/lib/x86_64-linux-gnu/amdgcn/bitcode ]] ;;
    *) has_command "$1" ;;
    esac &>/dev/null
}

# Installs those of the named Debian packages that are missing, or lists them and fails.
need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        has_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ! has_command apt-get; then
        say "install your system's equivalents of these Debian packages: ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails the update, though the others may have all that we need.
    "${apt[@]}" update || say "could not update every package list"
    if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; then
        say "could not install ${missing[*]}"
        return 1
    fi
    packages_changed=true
}

need_build_packages() {
    need_packages gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd \
        libclfft-dev libzip-dev libcairo2-dev libsndfile1-dev "$@"
}

# With these, every C file of the project is built.
need_test_packages() {
    need_build_packages libcriterion-dev libdlpack-dev libfftw3-dev libvkfft-dev oclgrind \
        locales python3-venv libopenmpi-dev openmpi-bin libmpich-dev mpich libfftw3-mpi-dev \
        libclblast-dev "$@"
}

# Makes .venv hold the given pip requirements, and NumPy 2: Debian 12 has 1.24.
need_python_packages() {
    [[ -x $venv/bin/pip ]] || "$python" -m venv --clear "$venv" || return
    local install=("$venv/bin/pip" install --quiet --disable-pip-version-check 'numpy>=2,<3' "$@")
    "${install[@]}" --no-index &>/dev/null && return
    say "installing into .venv: numpy $*"
    "${install[@]}"
}

# configure DIRECTORY [OPTION...]: sets a build up, again only if its options or the packages changed.
configure() {
    local directory=$1 again=()
    shift
    if [[ -f $directory/build.ninja ]]; then
        [[ ! -v packages_changed && $(cat "$directory/.options" 2>/dev/null) == "$*" ]] && return
        again=(--reconfigure)
    fi
    local log
    if ! log=$(meson setup "${again[@]}" "$@" "$directory" "$root" 2>&1); then
        printf '%s\n' "$log" >&2
        return 1
    fi
    echo "$*" >"$directory/.options"
}

# run_steps STEP...: runs every step, whichever fail, and ends on the sum of their totals. A step is
# a command with its arguments; one that does not end on "N passed, N failed" counts as one check.
run_steps() {
    local step words log status start good bad passed=0 failed=0 summary=()
    log=$(mktemp) || return
    for step in "$@"; do
        say "$step"
        read -ra words <<<"$step"
        start=$SECONDS
        "${words[@]}" 2>&1 | tee "$log"
        status=${PIPESTATUS[0]}

        good=$((status == 0)) bad=0
        if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
            good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
        fi
        ((bad > 0 || (status == 0 && good > 0))) || bad=1
        passed=$((passed + good)) failed=$((failed + bad))
        summary+=("$step" "$good" "$bad" $((SECONDS - start)))
    done
    rm -f "$log"
    printf '%-24s %5d good %3d bad %5d s\n' "${summary[@]}"
    echo "$passed passed, $failed failed"
    ((failed == 0))
}

# build_tests DIRECTORY [OPTION...]: installs all that the tests need, and builds them there.
build_tests() {
    need_test_packages pocketsphinx-testdata &&
        need_python_packages scipy pytest pytest-xdist &&
        configure "$1" -Dexamples=enabled -Dtests=enabled "${@:2}" &&
        ninja -C "$1"
}

# record FOLDER NAME COMMAND...: leaves the command's output and exit status for tools/totals.py.
record() {
    local stem=$1/$2
    "${@:3}" 2>&1 | tee "$stem.log"
    echo "${PIPESTATUS[0]}" >"$stem.status"
}

# run_criterion FOLDER PROGRAM [OPTION...] and run_pytest FOLDER [OPTION...] record their runs there.
run_criterion() {
    record "$1" criterion "${@:2}" --xml="$1/criterion.xml"
}

run_pytest() {
    record "$1" pytest "$venv/bin/python" -m pytest -q -n auto --maxprocesses=4 --dist=worksteal \
        --junitxml="$1/pytest.xml" "${@:2}"
}
