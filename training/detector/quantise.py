"""The exported network with its convolutions in 8 bits, which is smaller and faster. This is what the wheel ships."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from scorewright.core.storage.files import write_atomically
from training.detector.samples import Sample

CALIBRATION_TILES = 48


class _Tiles:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._feeds = ({"ink": sample.ink[None, None].astype(np.float32) / 255} for sample in samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantise(exported: Path, samples: Sequence[Sample], target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folded, result = Path(scratch, "folded.onnx"), Path(scratch, "result.onnx")
        # Opening a session folds the batch norms into the convolutions.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])
        convolutions = [node.name for node in onnx.load(folded).graph.node if node.op_type == "Conv"]
        quantization.quantize_static(
            folded,
            result,
            _Tiles(samples[:CALIBRATION_TILES]),
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            per_channel=True,
            # Processors without VNNI would overflow on full 8-bit weights.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[convolutions[0], convolutions[-1]],
        )
        write_atomically(target, result.read_bytes())
