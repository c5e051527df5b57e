"""The last commit, installed in each way that users install it, runs the main job."""

import configparser
import json
import os
import shlex
import shutil
import sys
import zipfile

import pytest

from rasters import read_raster, write_raster
from support import ROOT, assert_images, correlated_cube, svd_pca

CUBE = correlated_cube()
PYTHON, CHECKOUT = shlex.quote(sys.executable), shlex.quote(str(ROOT))


@pytest.fixture(autouse=True)
def pca_is_written(tmp_path):
    write_raster(tmp_path / "in.tif", CUBE)
    yield
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(CUBE, True)[2])


@pytest.mark.skipif(not (shutil.which("xvfb-run") or os.environ.get("CI")), reason="needs Xvfb")
def test_the_zip_in_a_clean_profile_of_desktop_qgis(profile, tmp_path):
    (profile.plugins.parent.parent / "QGIS/QGIS3.ini").write_text(
        "[core]\nNewsFeed\\httpsfeedqgisorg\\disabled=true\n"
        "[app]\nplugin_installer\\checkOnStart=false\n"
    )
    profile.shell(
        f"{CHECKOUT}/scripts/package . && QT_QPA_PLATFORM=xcb xvfb-run -a timeout 120 qgis "
        f'--nologo --noversioncheck --profiles-path "$QGIS_CUSTOM_CONFIG_PATH" '
        f"--code {CHECKOUT}/tests/desktop_session.py",
        tmp_path,
    )
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "error" not in seen, seen["error"]
    assert seen["module"].startswith(str(profile.plugins))
    assert seen["layer"] in ("pc", "in standardized PCA") and seen["sentence"].startswith("PC1 (")
    assert seen["loaded"] == seen["reloaded"] == {"provider": True, "menus": 1, "docks": 1}
    assert seen["unloaded"] == {"provider": False, "menus": 0, "docks": 0}

    (archive,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(archive) as packed:
        names, metadata = packed.namelist(), configparser.ConfigParser()
        metadata.read_string(packed.read("raster_pca/metadata.txt").decode())
    assert archive.stat().st_size < 25e6 and "raster_pca/LICENSE" in names
    assert "raster_pca/docs/pca.md" in names  # for the Help button
    assert all(name.startswith("raster_pca/") and "/." not in name for name in names)
    assert not any(name.endswith((".pyc", ".so", ".dll", ".exe")) for name in names)
    assert f'version = "{metadata["general"]["version"]}"' in (ROOT / "pyproject.toml").read_text()


def test_a_clone_in_the_plugins_folder_runs_without_gui_code(profile, tmp_path):
    profile.shell(
        f"git clone -q {CHECKOUT} {profile.plugins}/raster_pca && PYTHONPROFILEIMPORTTIME=1 "
        "qgis_process run pca:standardized -- INPUT=in.tif OUTPUT=pc.tif 2>imports.txt",
        tmp_path,
    )
    imports = (tmp_path / "imports.txt").read_text()
    assert "raster_pca.pca_provider" in imports and "inspector" not in imports


@pytest.mark.parametrize("wheel", [True, False])
def test_pip_install_for_the_python_api(profile, tmp_path, wheel):
    address = shlex.quote(f"git+{ROOT.as_uri()}")
    build = f"{PYTHON} -m pip wheel -q --no-deps {address} && " if wheel else ""
    script = (
        "import sys; from raster_pca import api; r = api.pca('in.tif', 'pc.tif', standardize=True);"
        "print(api.model_page(r.model).title, api.__file__, 'qgis' in sys.modules)"
    )
    printed = profile.shell(
        f"{build}{PYTHON} -m pip install -q --no-deps --target site {'*.whl' if wheel else address}"
        f' && PYTHONPATH=$PWD/site {PYTHON} -c "{script}"',
        tmp_path,
    )
    assert printed.strip().endswith(f"Standardized PCA {tmp_path}/site/raster_pca/api.py False")
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("[!tb.]*/**/__init__.py")}
    assert all((tmp_path / "site/raster_pca" / folder).is_dir() for folder in folders)
