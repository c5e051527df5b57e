import json
import subprocess
import sys

from raster_pca.ui.shell import command_line

WORDS = [
    "BANDS=1-7,9", "INPUT=C:\\My scenes\\Jo's (2) & more.tif", "FIGURES=D:\\new folder\\",
    'INPUT=NETCDF:"a & b.nc":red', "INPUT=a.gpkg|layername=b", "NODATA=<0;>9", "A=100%", "A=%OS%",
    "A=^$HOME`*`#", "A=Zürich", "",
]  # fmt: skip


def test_this_systems_shell_passes_each_word_on_as_it_was():
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    printed = subprocess.check_output(command_line(echo + WORDS), shell=True)
    assert json.loads(printed) == WORDS


def test_cmd_gets_double_quotes_and_only_where_it_needs_them():
    line = command_line(["run", "A=C:\\a.tif", "B=C:\\a b.tif"], windows=True)
    assert line == 'run A=C:\\a.tif "B=C:\\a b.tif"'
