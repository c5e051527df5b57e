"""What single file formats need beyond GDAL's own reading."""
