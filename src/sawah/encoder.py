"""Running a stage's ONNX graph, which holds its preprocessing too."""

from dataclasses import dataclass

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime
from PIL import Image

from sawah.errors import PackError
from sawah.gallery import Floats
from sawah.photo import square_pixels

# ONNX Runtime's errors share no base class.
RUNTIME_ERRORS = (
    runtime.Fail,
    runtime.InvalidArgument,
    runtime.InvalidGraph,
    runtime.InvalidProtobuf,
    runtime.NoModel,
    runtime.NotImplemented,
    runtime.RuntimeException,
    RuntimeError,
    ValueError,
)
FATAL_ONLY = 4


@dataclass(frozen=True)
class Reading:
    """What an encoder makes of one photo. `logits` is empty for a stage that is a pure k-NN."""

    latent: Floats
    logits: Floats


class Encoder:
    def __init__(self, graph: bytes, image_size: int, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = FATAL_ONLY
        # Two stages take turns, and a thread that spins for one starves the other.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.image_size = image_size
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except RUNTIME_ERRORS as error:
            raise PackError(f"the pack's encoder does not load: {error}") from error

    def read(self, image: Image.Image) -> Reading:
        try:
            latent, *logits = self._session.run(None, {"pixels": square_pixels(image, self.image_size)[None]})
        except RUNTIME_ERRORS as error:
            raise PackError(f"the pack's encoder does not run: {error}") from error
        return Reading(latent[0], logits[0][0] if logits else np.zeros(0, np.float32))
