# The libraries of the official macOS builds of QGIS 3.22 to 3.42, and the test packages of their time.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.9
  - gdal=3.3
  - numpy=1.20
  - scipy=1.5
  - matplotlib-base=3.3
  - jinja2
  - pytest
  - pytest-xdist
  - hypothesis
  - scikit-learn<1.4  # later ones need a newer scipy
  - spectral
  - h5py
  - xarray
  - distributed
