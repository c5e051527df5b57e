"""Numbers and tables from text: samples, spectra and eigenvectors."""
