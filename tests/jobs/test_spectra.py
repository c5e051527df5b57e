"""Reading reference spectra, and resampling them."""

import numpy as np
import pytest
from osgeo import gdal

from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.tables.spectra import Spectra
from raster_pca.jobs.common.spectra import read_spectra
from support import data

NM = [450.0, 550.0, 650.0, 850.0]
VALUES = [[0.1, 0.2, 0.15, 0.5], [0.3, 0.35, 0.4, 0.45]]
BANDS = [Band(f"B{n}", n, nm) for n, nm in enumerate(NM, 1)]
COLUMNS = "450,.1,.3\n550,.2,.35\n650,.15,.4\n850,.5,.45\n"
TABLES = {
    "columns": "nm,grass,soil\n" + COLUMNS,
    "any name for the axis": "x,grass,soil\n" + COLUMNS,
    "microns, falling": "Wavelength (µm);grass;soil\n0,85;0,5;0,45\n0,65;0,15;0,4\n"
    "0,55;0,2;0,35\n0,45;0,1;0,3\n",
    "widths and a counter": "band,wavelength,fwhm,grass,soil\n1,450,9,.1,.3\n2,550,9,.2,.35\n"
    "3,650,9,.15,.4\n4,850,9,.5,.45\n",
    "rows": "id,name,450,550,650,850\n1,grass,.1,.2,.15,.5\n2,soil,.3,.35,.4,.45\n",
    "picks of OSP": "name,row,b1_450nm,b2_550nm,b3_650nm,b4_850nm\ngrass,7,.1,.2,.15,.5\n"
    "soil,9,.3,.35,.4,.45\n",
    "band names across": "cover,B4,B3,B2,B1\ngrass,.5,.15,.2,.1\nsoil,.45,.4,.35,.3\n",
    "band names down": "band,grass,soil\nB04,.5,.45\nB01,.1,.3\nB02,.2,.35\nB03,.15,.4\n",
    "a plot saved by ENVI": "ENVI ASCII Plot File [Mon Jan 04]\nColumn 1: X Axis\n"
    "Column 2: grass~~1\nColumn 3: soil~~2\n" + COLUMNS.replace(",", "   "),
    "by position": "grass,soil\n.1,.3\n.2,.35\n.15,.4\n.5,.45\n",
}


@pytest.mark.parametrize("layout", TABLES)
def test_every_layout_gives_the_same_spectra(layout, tmp_path):
    (tmp_path / "s.csv").write_text(TABLES[layout], "utf-8")
    spectra = read_spectra(tmp_path / "s.csv")
    assert list(spectra.names) == ["grass", "soil"]
    np.testing.assert_allclose(spectra.on(BANDS), VALUES)


@pytest.mark.parametrize("header", ["", "nm,1001,1002\n", "Name: a sample\n\n"])
def test_numbers_in_the_first_row_are_not_misread(header, tmp_path):
    (tmp_path / "s.txt").write_text(header + COLUMNS)
    np.testing.assert_allclose(read_spectra(tmp_path / "s.txt").on(BANDS), VALUES)


@pytest.mark.parametrize("suffix", ["gpkg", "xlsx"])
def test_tables_that_gdal_opens(suffix, tmp_path):
    (tmp_path / "s.csv").write_text(TABLES["columns"])
    gdal.VectorTranslate(str(tmp_path / f"s.{suffix}"), str(tmp_path / "s.csv"))
    np.testing.assert_allclose(read_spectra(tmp_path / f"s.{suffix}").on(BANDS), VALUES)


def test_a_library_of_big_endian_integers(tmp_path):
    stored = np.array([[1000, 2000, -1, 5000], [3000, 3500, 4000, 4500]], ">i2")
    (tmp_path / "a.sli").write_bytes(b"1234" + stored.tobytes())
    (tmp_path / "a.sli.hdr").write_bytes(
        b"ENVI\r\nsamples = 4\r\nlines = 2\r\nbands = 1\r\nheader offset = 4\r\ndata type = 2\r\n"
        b"byte order = 1\r\nreflectance scale factor = 10000\r\ndata ignore value = -1\r\n"
        b"spectra names = {\r\n grass, soil}\r\nwavelength = {0.45, 0.55,\r\n0.65, 0.85}\r\n"
    )
    for name in ("a.sli", "a.sli.hdr"):
        found = read_spectra(tmp_path / name).on(BANDS)
        np.testing.assert_allclose(found, [[0.1, 0.2, np.nan, 0.5], VALUES[1]])
    (tmp_path / "a.sli").write_bytes(b"1234")
    with pytest.raises(PcaError, match="check that it is whole"):
        read_spectra(tmp_path / "a.sli")


def test_the_usgs_library_agrees_with_its_extract():
    table, library = (read_spectra(*data(f"usgs-splib/*.{kind}")) for kind in ("csv", "sli"))
    assert not any("error bars" in name for name in library.names)
    bands = [Band("", n, nm) for n, nm in enumerate(table.wavelengths_nm, 1)]
    np.testing.assert_allclose(library.chosen(table.names).on(bands), table.values, atol=2e-3)
    assert len(library.chosen(["buddingtonite"]).names) > 1
    with pytest.raises(PcaError, match="NAMES"):
        library.chosen(["kryptonite"])


def test_a_fine_spectrum_is_averaged_over_each_passband():
    nm = np.arange(400.0, 1000)
    dip = 1 - 0.5 * np.exp(-0.5 * ((nm - 700) / 5) ** 2)
    bands = [
        Band("Gaussian", 1, 700, 20),
        Band("flat", 2, 700, 100, code="B3"),
        Band("beyond", 3, 1020, 20),
        Band("unknown", 4),
    ]
    widened = 1 - 0.5 * 5 / np.hypot(5, 20 / 2.3548)
    expected = [widened, 1 - 0.5 * 5 * np.sqrt(2 * np.pi) / 100, np.nan, np.nan]
    np.testing.assert_allclose(Spectra(["dip"], dip[None], nm).on(bands)[0], expected, atol=1e-4)


def test_nothing_is_invented_across_a_gap():
    nm = np.r_[1000:1340:10, 1460:1800:10].astype(float)
    bands = [Band("", n, at, 10) for n, at in enumerate([1205, 1400], 1)]
    np.testing.assert_allclose(Spectra(["a"], nm[None], nm).on(bands), [[1205, np.nan]])


def test_without_wavelengths_the_count_must_fit():
    spectra = Spectra(["a"], np.array([[1.0, 2, 3, 4]]))
    np.testing.assert_array_equal(spectra.on(numbered_bands(4)[1:3], 4), [[2, 3]])
    with pytest.raises(PcaError, match="4 values per spectrum for 5 bands"):
        spectra.on(numbered_bands(5), 5)
