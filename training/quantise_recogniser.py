"""Make omr/text/recogniser.onnx: `python -m training.quantise_recogniser PP-OCRv6_rec_small.onnx`.

omr/text/NOTICE.md says where that file comes from. Only the storage of its weights changes: ONNX Runtime turns them
back into 32-bit floats as it loads the model, so no calibration is needed. Eight bits would halve the file
again, but misread more syllables of worn print.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

TARGET = Path(__file__).parents[1] / "omr" / "text" / "recogniser.onnx"
# Smaller tensors would save little.
MIN_WEIGHTS = 10_000
NOTICE = "PaddleOCR's PP-OCRv6_small_rec (Apache-2.0), changed by Scorewright: weights are stored as 16-bit floats."


def quantise(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        if weights.size >= MIN_WEIGHTS:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = onnx.load(parser.parse_args().model)
    quantise(model.graph)
    model.doc_string = NOTICE
    onnx.checker.check_model(model)
    onnx.save(model, TARGET)


if __name__ == "__main__":
    main()
