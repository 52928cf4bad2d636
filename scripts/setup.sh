# shellcheck shell=bash
# What scripts/quickstart, scripts/test and scripts/lint share: installing packages, and building.

build_packages=(build-essential meson ninja-build pkg-config python3 libcsv-dev libjansson-dev libicu-dev
    ocl-icd-opencl-dev pocl-opencl-icd patchelf libpng-dev libjpeg-dev libhwy-dev
    libfftw3-single3 libfftw3-double3 libopenblas0-pthread libclblast1)
# shellcheck disable=SC2034 # for the scripts that source this
mpi_packages=(libopenmpi-dev openmpi-bin)
command -v gnuplot >/dev/null || build_packages+=(gnuplot-nox)

may_install=true

# Reads the one option that the scripts take.
read_options() {
    case $* in
    '') ;;
    --no-install) may_install=false ;;
    *)
        echo "usage: $0 [--no-install]" >&2
        exit 2
        ;;
    esac
}

# Installs whichever of the named Debian packages are missing, after saying so.
install_packages() {
    local package missing=() offered=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    if ! $may_install || ! command -v apt-get >/dev/null; then
        echo "Going on without installing these Debian packages: ${missing[*]}" >&2
        return 0
    fi
    echo "Installing with apt-get: ${missing[*]}"
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    for package in "${missing[@]}"; do
        if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
            offered+=("$package")
        else
            echo "This distribution has no package $package. Going on without it; what needs it is skipped." >&2
        fi
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${offered[@]}" >/dev/null
}

# Configures FOLDER with the options that follow, unless that is done, and builds it.
build_in() {
    local folder=$1
    shift
    if [[ $(meson --version) == 0.* ]]; then
        echo "Meson $(meson --version) is too old; gpubench needs 1.0. Install pip (python3-pip), and then run:" >&2
        # shellcheck disable=SC2016 # for the user's shell
        echo '    python3 -m pip install --user --upgrade meson && export PATH=$HOME/.local/bin:$PATH' >&2
        exit 2
    fi
    [[ -e $folder/build.ninja ]] || meson setup "$folder" "$@"
    ninja -C "$folder"
}

# The build that the tests and the linters share. CI has no GPU, so it builds CUB for just one architecture.
build_for_tests() {
    build_in build-test -Dwerror=true ${CI:+-Dgpu_arch=90}
}
