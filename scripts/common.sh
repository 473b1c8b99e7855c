# shellcheck shell=bash
# What the scripts share: the packages, the build and the Python environment. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$(realpath -m "${BUILD_DIR:-$root/build}")
venv=$root/build/venv

say() {
    echo "tensord: $*" >&2
}

# Debian's and Ubuntu's names for what each purpose needs.
packages_for() {
    case $1 in
    engine)
        echo cmake make gcc g++ libfast-float-dev libdragonbox-dev libfarmhash-dev libmurmurhash-dev \
            libre2-dev libunistring-dev libflatbuffers-dev liblz4-dev libzstd-dev tzdata
        # After Debian 12, names such as US/Eastern are in a package of their own.
        grep -qs '^12' /etc/debian_version || echo tzdata-legacy
        ;;
    build) echo "$(packages_for engine)" libmicrohttpd-dev libjansson-dev libuv1-dev zlib1g-dev ;;
    wheel) echo python3 python3-dev python3-venv ;;
    test) echo libcmocka-dev ninja-build curl dpkg-dev file pkgconf python3 python3-dev python3-venv ;;
    heavy-test)
        echo haproxy prometheus ccache git
        # These are large, and often installed under another name.
        command -v node >/dev/null || echo nodejs
        command -v javac >/dev/null || echo default-jdk-headless
        # Ubuntu has Chromium only as a snap, which is yours to install.
        ! grep -qsx ID=debian /etc/os-release || echo chromium chromium-driver
        ;;
    image) echo buildah debootstrap curl procps ;;
    deployment) echo haproxy python3 python3-venv ;;
    lint) echo clang-format clang-tidy shellcheck git ;;
    fuzz) echo clang libclang-rt-dev ;;
    arm) echo cmake make gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
    ci) echo ccache ;;
    esac
}

# copy_licences FOLDER PACKAGE...: the copyright file of each package, and packages.txt with their versions.
copy_licences() {
    local folder=$1 package
    shift
    # These are compiled in, so no list of a program's libraries names them.
    set -- "$@" libfast-float-dev libdragonbox-dev libfarmhash-dev libflatbuffers-dev
    for package; do
        install -D -m 644 "/usr/share/doc/$package/copyright" "$folder/$package/copyright"
    done
    dpkg-query --show "$@" | sort -u >"$folder/packages.txt"
}

# Runs as root. A policy-rc.d that refuses keeps a package from starting its service.
apt_install() {
    local policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    # One broken third-party source fails the update, yet need not fail the install.
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
    if [[ ! -e /etc/debian_version ]]; then
        say "this is not Debian or Ubuntu; you need your system's equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "packages are missing; as root, run: apt-get install ${missing[*]}"
            return 1
        fi
        as_root=(sudo)
    fi
    say "installing ${missing[*]} (Debian has these from 12 on, and Ubuntu from 24.04)"
    "${as_root[@]}" bash -c "$(declare -f apt_install); apt_install \"\$@\"" apt_install "${missing[@]}" </dev/null >&2
}

# install_packages_for PURPOSE...
install_packages_for() {
    local purpose packages=()
    for purpose; do
        read -ra packages <<<"${packages[*]} $(packages_for "$purpose" | tr '\n' ' ')"
    done
    install_packages "${packages[@]}"
}

# install_python_packages REQUIREMENTS_FILE: into $venv, unless that very file has been installed there.
install_python_packages() {
    local name=${1#"$root"/}
    local installed=$venv/installed-${name//\//-}
    cmp -s "$1" "$installed" && return
    say "installing the Python packages of $name into $venv"
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    local pip=("$venv/bin/pip")
    # CI puts uv there, which is much faster but ignores a user's pip settings.
    [[ ! -x $venv/bin/uv ]] || pip=(env "VIRTUAL_ENV=$venv" "$venv/bin/uv" pip)
    "${pip[@]}" install --quiet --requirement "$1" >&2
    cp "$1" "$installed"
}

# configure [CMAKE_FLAG...]
configure() {
    local flags
    # Ninja builds the layers side by side. CMake reads this only for a new build folder.
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    read -ra flags <<<"${CMAKE_FLAGS:-}"
    cmake -S "$root" -B "$build_dir" --log-level=WARNING "$@" "${flags[@]}" >&2
}

# build TARGET
build() {
    cmake --build "$build_dir" --parallel "$(nproc)" --target "$1" >&2
}
