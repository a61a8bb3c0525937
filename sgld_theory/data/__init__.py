"""The bundled data set and its problem file."""
