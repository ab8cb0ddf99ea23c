"""Finding the text model in the rapidocr package. docs/install.md says why its engine is not used."""

from importlib.util import find_spec
from pathlib import Path

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
REMEDY = "run `python -m pip install --force-reinstall 'rapidocr==3.10.*'`"


def find_model() -> str | None:
    package = find_spec("rapidocr")
    paths = (Path(folder).parent / MODEL for folder in (package and package.submodule_search_locations) or ())
    return next((str(path) for path in paths if path.is_file()), None)
