"""Takes the picture of every dialog that a page in docs/ shows, in desktop QGIS.

scripts/python scripts/dialog_pictures.py    (it needs xvfb-run)
"""

from __future__ import annotations

import os
import re
import subprocess
import traceback
from pathlib import Path

from qgis import utils
from qgis.PyQt.QtCore import QCoreApplication, QTimer

SIZE = 920, 640


def take_pictures() -> None:
    import processing

    docs = Path(os.environ["QGIS_PLUGINPATH"], "raster_pca", "docs")
    pages = "".join(page.read_text(encoding="utf-8") for page in docs.glob("*.md"))
    try:
        for name in sorted(set(re.findall(r"images/dialog-(\w+)\.png", pages))):
            dialog = processing.createAlgorithmDialog(f"pca:{name}")
            dialog.show()
            dialog.resize(*SIZE)
            QCoreApplication.processEvents()
            dialog.grab().save(str(docs / "images" / f"dialog-{name}.png"), quality=0)
            dialog.hide()
    except Exception:
        os.write(2, traceback.format_exc().encode())
        os._exit(1)
    os._exit(0)


if utils.iface:
    QTimer.singleShot(0, take_pictures)
else:
    command = ["xvfb-run", "-a", "qgis", "--nologo", "--noversioncheck", "--code", __file__]
    profile = os.environ["QGIS_CUSTOM_CONFIG_PATH"]
    with Path(profile, "profiles/default/QGIS/QGIS3.ini").open("a", encoding="utf-8") as settings:
        settings.write("[core]\nNewsFeed\\httpsfeedqgisorg\\disabled=true\n")
    command += ["--profiles-path", profile]
    subprocess.run(command, env={**os.environ, "QT_QPA_PLATFORM": "xcb"}, check=True, timeout=300)
