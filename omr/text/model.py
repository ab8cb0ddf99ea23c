"""Finding the text model in the rapidocr package, which is slow to import and is not imported."""

from importlib import metadata

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
REMEDY = "run `python -m pip install --force-reinstall 'rapidocr==3.10.*'`"


def find_model() -> str | None:
    try:
        paths = [file.locate() for file in metadata.files("rapidocr") or () if file.as_posix() == MODEL]
    except metadata.PackageNotFoundError:
        return None
    return str(paths[0]) if paths else None
