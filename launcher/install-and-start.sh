#!/bin/sh
# For macOS and Linux: installs Moose Referee the first time, and opens its home page.
# It needs no Python and no administrator. uv brings Python, and all goes into the folder $1.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
own=$1
shift
venv=$own/venv

say() {
    printf '\n%s\n%s\n' "$1" "$2" >&2
}

fail() {
    say "$1" "$2"
    # A window that a double-click opened would close before anybody could read it.
    if [ -t 0 ]; then
        printf '\nНатисніть Enter. Press Enter.\n' >&2
        read -r _
    fi
    exit 2
}

check_computer() {
    case "$(uname -s) $(uname -m)" in
    "Linux x86_64") ;;
    "Darwin arm64")
        [ "$(sw_vers -productVersion | cut -d. -f1)" -ge 14 ] ||
            fail "Потрібна macOS 14 або новіша." "macOS 14 or later is needed."
        ;;
    *)
        fail "Потрібен Mac із чипом Apple або комп’ютер x86-64 з Windows чи Linux." \
            "This needs a Mac with Apple silicon, or an x86-64 computer with Windows or Linux."
        ;;
    esac
}

# MediaPipe and OpenCV load these even without a screen, and only an administrator can install them.
check_libraries() {
    known=$(/sbin/ldconfig -p 2>/dev/null) || return 0
    for library in libGL.so.1 libEGL.so.1 libGLESv2.so.2 libglib-2.0.so.0; do
        case $known in
        *"$library"*) ;;
        *)
            remedy="sudo apt install libgl1 libegl1 libgles2 libglib2.0-0 libportaudio2"
            fail "Бракує бібліотеки $library. У Debian та Ubuntu виконайте: $remedy" \
                "The library $library is missing. On Debian and Ubuntu, run: $remedy"
            ;;
        esac
    done
}

# uv runs a tool of Apple's that it can do without: https://github.com/astral-sh/uv/issues/14893
warn_of_developer_tools() {
    xcode-select -p >/dev/null 2>&1 ||
        say "Якщо macOS запропонує встановити інструменти розробника, натисніть «Скасувати»: вони не потрібні." \
            "If macOS offers to install the developer tools, choose Cancel: they are not needed."
}

download() {
    if command -v curl >/dev/null; then curl -fsSL -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
}

bring_uv() {
    uv=$(command -v uv) || uv=$own/uv/uv
    [ -x "$uv" ] && return
    download https://astral.sh/uv/install.sh "$own/install-uv.sh" &&
        UV_UNMANAGED_INSTALL=$own/uv sh "$own/install-uv.sh"
}

# The install is editable, so that the referee in this folder is the one that runs, also after an update.
install() {
    mkdir -p "$own" && rm -f "$own/installed" && bring_uv &&
        "$uv" venv --quiet --clear --no-project --python "${UV_PYTHON:-3.13}" "$venv" &&
        (cd "$root" && "$uv" pip install --compile-bytecode --python "$venv" --editable .) &&
        printf '%s\n' "$wanted" >"$own/installed"
}

is_installed() {
    [ "$(cat "$own/installed" 2>/dev/null)" = "$wanted" ] && [ -x "$venv/bin/python" ] &&
        [ -f "$root/vision/hand_landmarker.task" ]
}

wanted="$root $(cksum <"$root/pyproject.toml")"
if ! is_installed; then
    check_computer
    [ "$(uname -s)" != Linux ] || check_libraries
    say "Перший запуск: встановлюю Лосиного суддю. Потрібні інтернет і кілька хвилин." \
        "First start: installing Moose Referee. This needs the internet and a few minutes."
    [ "$(uname -s)" != Darwin ] || warn_of_developer_tools
    UV_PYTHON_INSTALL_DIR=$own/python UV_NO_CACHE=1
    export UV_PYTHON_INSTALL_DIR UV_NO_CACHE
    install || fail "Не вдалося встановити. Перевірте інтернет і місце на диску, тоді запустіть іще раз." \
        "The install failed. Check the internet and the room on the disk, then start this again."
fi
cd "$root"
exec "$venv/bin/python" -m referee start "$@"
