import zlib

import numpy as np

from raster_pca.raster.products.chunks import _with_zlib


def test_the_inflater_of_windows_refuses_a_chunk_that_ends_in_zeros():
    values = np.random.default_rng(0).integers(0, 20, 4000).astype("uint8")
    packed, out = zlib.compress(values.tobytes()), np.empty_like(values)
    assert _with_zlib(packed, out) and (out == values).all()
    for kept in range(0, len(packed) - 4, 50):
        assert not _with_zlib(packed[:kept].ljust(len(packed), b"\0"), out)
