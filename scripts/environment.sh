# Sourced by the other scripts. Installs what is missing under one cache folder, and sets up a QGIS
# with a profile of its own that sees this checkout as the plugin `raster_pca`.
#
#   RASTER_PCA_STACK   conda or system; by default conda if micromamba, mamba or conda is there.
#                      Or one without QGIS, named for its file in scripts/requirements: oldest
#   RASTER_PCA_CACHE   where installations are kept; by default ~/.cache/raster-pca

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
CACHE=${RASTER_PCA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/raster-pca}
CONDA=$(type -P micromamba mamba conda | head -n 1 || true)
STACK=${RASTER_PCA_STACK:-$([ -n "$CONDA" ] && echo conda || echo system)}

WORK=$(mktemp -d)
trap 'rm -rf "$WORK" "$CACHE/bytecode$WORK"' EXIT
mkdir -p "$CACHE" "$WORK/plugins"
# The checkout's own folder name may not be one that Python can import.
ln -s "$ROOT" "$WORK/plugins/raster_pca"
export PYTHONPYCACHEPREFIX=$CACHE/bytecode
unset PYTHONDONTWRITEBYTECODE # with a prefix, it would have every library compiled at every start

# once STAMP KEY COMMAND...: run the command unless it has succeeded for the same key.
once() {
    local stamp=$1 key=$2
    shift 2
    [ "$(cat "$stamp" 2>/dev/null)" != "$key" ] || return 0
    (
        ! type -P flock >/dev/null || flock 9 # two scripts at once would undo each other's work
        if [ "$(cat "$stamp" 2>/dev/null)" != "$key" ]; then
            "$@" >&2
            printf '%s' "$key" >"$stamp"
        fi
    ) 9>"$(dirname "$stamp").lock"
}

install_system_packages() {
    if ! type -P apt-get >/dev/null; then
        echo "Install micromamba, or else these with your package manager: $*" >&2
        exit 1
    fi
    if [ "$(dpkg-query -W -f='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
        local sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        echo "Installing $*" >&2
        $sudo apt-get update -qq >&2
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
    fi
}

# create_conda_environment FOLDER FILE
create_conda_environment() {
    if [ -z "$CONDA" ]; then
        echo "Install micromamba, mamba or conda: $2 needs one." >&2
        exit 1
    fi
    echo "Installing $2 from conda-forge into $1 (up to 3 GB, once)"
    rm -rf "$1"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$CONDA" env create -q -p "$1" -f "$2"
}

# use_conda NAME FILE: activates the environment that this file describes. Sets PYTHON.
use_conda() {
    export CONDA_PREFIX=$CACHE/$1
    once "$CONDA_PREFIX/installed" "$(cat "$2")" create_conda_environment "$CONDA_PREFIX" "$2"
    export PATH=$CONDA_PREFIX/bin:$PATH
    set +u
    for script in "$CONDA_PREFIX"/etc/conda/activate.d/{gdal,proj4,qgis}-activate.sh; do
        [ ! -e "$script" ] || . "$script"
    done
    set -u
    export PROJ_NETWORK=OFF # conda's PROJ would otherwise download datum grids
    PYTHON=$CONDA_PREFIX/bin/python
}

# Sets PYTHON and QGIS_PROCESS.
use_qgis() {
    if [ "$STACK" = conda ]; then
        use_conda conda "$ROOT/environment.yml"
        QGIS_PROCESS=$CONDA_PREFIX/bin/qgis_process
    else
        PYTHON=/usr/bin/python3
        "$PYTHON" -c 'import qgis.core, osgeo.gdal, scipy, matplotlib, jinja2, ensurepip' 2>/dev/null ||
            install_system_packages qgis qgis-providers python3-qgis python3-gdal python3-scipy \
                python3-matplotlib python3-jinja2 python3-venv libopenblas0-pthread
        # Debian's wrapper script passes options that qgis_process does not take.
        QGIS_PROCESS=$(PATH=/usr/bin type -P qgis_process.bin qgis_process | head -n 1)
        export PATH=/usr/bin:$PATH PYTHONPATH=/usr/share/qgis/python/plugins${PYTHONPATH:+:$PYTHONPATH}
    fi
    local settings=$'[PythonPlugins]\nraster_pca=true'
    mkdir -p "$WORK/profiles/default/QGIS"
    echo "$settings" >"$WORK/profiles/default/QGIS/QGIS3.ini"
    export QGIS_PROCESS QGIS_CUSTOM_CONFIG_PATH=$WORK QGIS_PLUGINPATH=$WORK/plugins
    export PYTHONPATH=$WORK/plugins:$PYTHONPATH QT_QPA_PLATFORM=offscreen XDG_RUNTIME_DIR=$WORK
}

# with_packages NAME REQUIREMENTS [VENV OPTION]: makes PYTHON an environment with these packages.
with_packages() {
    local folder=$CACHE/$1 requirements=$ROOT/scripts/requirements/$2.txt
    install() {
        "$PYTHON" -m venv --clear "${@:2}" "$1"
        PYTHONPATH= "$1/bin/python" -m pip install -qq -r "$requirements"
    }
    once "$folder/installed" "$(cat "$requirements" "$ROOT/environment.yml")" install "$folder" "${@:3}"
    PYTHON=$folder/bin/python
}

# Makes PYTHON one with the stack's libraries and the test packages.
use_tests() {
    local without_qgis=$ROOT/scripts/requirements/$STACK.yml
    if [ -e "$without_qgis" ]; then
        use_conda "$STACK" "$without_qgis"
        export PYTHONPATH=$WORK/plugins
    else
        use_qgis
        with_packages "tests-$STACK" "$STACK" --system-site-packages
    fi
}
