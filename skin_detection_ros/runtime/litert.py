"""Building and running LiteRT models. Images are float32 (1, height, width, channels).

The pretrained weights come in various formats, and a LiteRT model has one input size, so models are
assembled from arrays at start-up.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

_TYPES = {"float32": "FLOAT32", "int32": "INT32", "int8": "INT8"}
_UNIT = np.arange(256, dtype=np.float32) / 255


class Tensor(NamedTuple):
    number: int
    shape: tuple[int, ...]


Operand = Tensor | np.ndarray


def unit_rgb(bgr: np.ndarray) -> np.ndarray:
    """RGB from 0 to 1, which MediaPipe's networks take."""
    return cv2.LUT(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), _UNIT)


class Network:
    """A LiteRT model with one input, on one thread."""

    def __init__(self, model: bytes, input_shape: Sequence[int] | None = None) -> None:
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._input = self._interpreter.get_input_details()[0]["index"]
        if input_shape:
            self._interpreter.resize_tensor_input(self._input, input_shape)
        self._interpreter.allocate_tensors()
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, x: np.ndarray) -> list[np.ndarray]:
        """Input and outputs have no batch axis."""
        self._interpreter.tensor(self._input)()[0] = x
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def packed(model: Any) -> bytes:
    """A `ModelT` as a LiteRT file."""
    size = sum(len(buffer.data) for buffer in model.buffers if buffer.data is not None)
    builder = flatbuffers.Builder(size + 512 * len(model.subgraphs[0].tensors))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _filled(kind: Any, **fields: Any) -> Any:
    table = kind()
    vars(table).update(fields)
    return table


class Graph:
    """Each method adds one of LiteRT's built-in operators, and returns its result."""

    def __init__(self, *shape: int) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._buffers: list[Any] = [schema.BufferT()]
        self._codes: dict[str, int] = {}
        self.input = self._tensor((1, *shape))

    def compile(self, *outputs: Tensor) -> Network:
        codes = [getattr(schema.BuiltinOperator, name) for name in self._codes]
        graph = _filled(
            schema.SubGraphT,
            tensors=self._tensors,
            operators=self._operators,
            inputs=[self.input.number],
            outputs=[output.number for output in outputs],
        )
        model = _filled(schema.ModelT, version=3, subgraphs=[graph], buffers=self._buffers)
        model.operatorCodes = [
            _filled(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=min(code, 127))
            for code in codes
        ]
        return Network(packed(model))

    def convolve(
        self, x: Tensor, weights: np.ndarray, bias: np.ndarray, stride: int = 1, pad: bool = True
    ) -> Tensor:
        """`weights` is (out, side, side, in), or (1, side, side, channels) for a depthwise one."""
        shrink = 0 if pad else weights.shape[1] - 1
        shape = (1, *(-(-(side - shrink) // stride) for side in x.shape[1:3]), len(bias))
        padding = schema.Padding.SAME if pad else schema.Padding.VALID
        options = {"strideW": stride, "strideH": stride, "padding": padding}
        operands: list[Operand] = [x, weights, bias]
        if len(weights) == len(bias):
            return self._add("CONV_2D", operands, shape, "Conv2D", **options)
        options["depthMultiplier"] = 1
        return self._add("DEPTHWISE_CONV_2D", operands, shape, "DepthwiseConv2D", **options)

    def dense(
        self, x: Tensor, weights: np.ndarray, bias: np.ndarray, scales: np.ndarray | None = None
    ) -> Tensor:
        """`weights` is (out, in). It may be int8, with the `scales` (out,) of its rows."""
        matrix = self._constant(weights)
        if scales is not None:
            self._tensors[matrix.number].quantization = _filled(
                schema.QuantizationParametersT, scale=scales, zeroPoint=np.zeros(len(bias), "i8")
            )
        options = {"keepNumDims": True, "asymmetricQuantizeInputs": scales is not None}
        shape = (*x.shape[:-1], len(bias))
        return self._add("FULLY_CONNECTED", [x, matrix, bias], shape, "FullyConnected", **options)

    def add(self, a: Tensor, b: Operand) -> Tensor:
        return self._add("ADD", [a, b], a.shape, "Add")

    def relu(self, x: Tensor) -> Tensor:
        return self._add("RELU", [x], x.shape)

    def prelu(self, x: Tensor, slopes: np.ndarray) -> Tensor:
        return self._add("PRELU", [x, slopes], x.shape)

    def gelu(self, x: Tensor) -> Tensor:
        return self._add("GELU", [x], x.shape, "Gelu")

    def softmax(self, x: Tensor) -> Tensor:
        return self._add("SOFTMAX", [x], x.shape, "Softmax", beta=1.0)

    def standardize(self, x: Tensor) -> Tensor:
        """Layer normalization along the last axis, with no gain or offset."""

        def mean(values: Tensor) -> Tensor:
            axis = np.array([len(x.shape) - 1], np.int32)
            return self._add("MEAN", [values, axis], (*x.shape[:-1], 1), "Reducer", keepDims=True)

        centered = self._add("SUB", [x, mean(x)], x.shape, "Sub")
        squares = self._add("MUL", [centered, centered], x.shape, "Mul")
        variance = self.add(mean(squares), np.array([1e-6]))
        return self._add(
            "MUL", [centered, self._add("RSQRT", [variance], variance.shape)], x.shape, "Mul"
        )

    def multiply(self, a: Tensor, b: Tensor, transposed: bool = False) -> Tensor:
        """The matrix product of `a` and `b`, or of `a` and the transpose of `b`."""
        shape = (*a.shape[:-1], b.shape[-2 if transposed else -1])
        return self._add("BATCH_MATMUL", [a, b], shape, "BatchMatMul", adjY=transposed)

    def pool(self, x: Tensor) -> Tensor:
        """The maximum of each 2x2."""
        shape = (1, x.shape[1] // 2, x.shape[2] // 2, x.shape[3])
        sizes = dict.fromkeys(("strideW", "strideH", "filterWidth", "filterHeight"), 2)
        return self._add("MAX_POOL_2D", [x], shape, "Pool2D", padding=schema.Padding.VALID, **sizes)

    def double(self, x: Tensor) -> Tensor:
        """Twice the height and width, by bilinear interpolation."""
        shape = (1, 2 * x.shape[1], 2 * x.shape[2], x.shape[3])
        operands: list[Operand] = [x, np.array(shape[1:3], np.int32)]
        return self._add(
            "RESIZE_BILINEAR", operands, shape, "ResizeBilinear", halfPixelCenters=True
        )

    def widen(self, x: Tensor, channels: int) -> Tensor:
        """Zeros appended, up to this many channels."""
        padding = np.array([(0, 0)] * 3 + [(0, channels - x.shape[3])], np.int32)
        return self._add("PAD", [x, padding], (*x.shape[:3], channels), "Pad")

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self._add("RESHAPE", [x, np.array(shape, np.int32)], shape)

    def transpose(self, x: Tensor, *axes: int) -> Tensor:
        shape = tuple(x.shape[axis] for axis in axes)
        return self._add("TRANSPOSE", [x, np.array(axes, np.int32)], shape, "Transpose")

    def _tensor(self, shape: Sequence[int], kind: str = "FLOAT32", buffer: int = 0) -> Tensor:
        fields = {"type": getattr(schema.TensorType, kind), "buffer": buffer}
        self._tensors.append(_filled(schema.TensorT, shape=np.array(shape, np.int32), **fields))
        return Tensor(len(self._tensors) - 1, tuple(shape))

    def _constant(self, values: np.ndarray) -> Tensor:
        if values.dtype.kind == "f":
            values = values.astype(np.float32, copy=False)
        self._buffers.append(_filled(schema.BufferT, data=values.ravel().view(np.uint8)))
        return self._tensor(values.shape, _TYPES[values.dtype.name], len(self._buffers) - 1)

    def _add(
        self,
        name: str,
        operands: Sequence[Operand],
        shape: Sequence[int],
        options: str = "",
        **fields: Any,
    ) -> Tensor:
        inputs = [x if isinstance(x, Tensor) else self._constant(x) for x in operands]
        result = self._tensor(shape)
        operator = _filled(
            schema.OperatorT,
            opcodeIndex=self._codes.setdefault(name, len(self._codes)),
            inputs=[x.number for x in inputs],
            outputs=[result.number],
        )
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            operator.builtinOptions = _filled(getattr(schema, f"{options}OptionsT"), **fields)
        self._operators.append(operator)
        return result
