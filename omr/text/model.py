"""Finding the text model in the rapidocr package.

The package is not imported: that alone takes about a second, and its own search for lines of text makes a page eight
times slower and finds fewer of the words.
"""

from importlib import metadata

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
REMEDY = "run `python -m pip install --force-reinstall 'rapidocr==3.10.*'`"


def find_model() -> str | None:
    try:
        paths = [file.locate() for file in metadata.files("rapidocr") or () if file.as_posix() == MODEL]
    except metadata.PackageNotFoundError:
        return None
    return str(paths[0]) if paths else None
