"""weft's forward-backward as a differentiable PyTorch function, through ctypes.

    objective = Objective(Weft("cuda:0"))
    loss = objective.ctc_loss(log_probs, lengths, targets, target_lengths).sum()

WEFT_LIBRARY names libweft.so if that is not on the loader's path.
"""

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

import torch

WEFT_TYPE_FSA = 1

library = ctypes.CDLL(os.environ.get("WEFT_LIBRARY", "libweft.so.0"))
library.weft_context_create.restype = c_void_p
library.weft_error.restype = c_char_p


class ScoreBatch(ctypes.Structure):
    """weft_score_batch, of weft/training.h."""

    _fields_ = [
        ("size", c_size_t),
        ("utterances", c_int32),
        ("frames", c_int32),
        ("columns", c_int32),
        ("on_gpu", c_bool),
        ("stream", c_void_p),
        ("utterance_stride", c_int64),
        ("frame_stride", c_int64),
        ("scores", c_void_p),
        ("lengths", ctypes.POINTER(c_int32)),
        ("graphs", ctypes.POINTER(c_void_p)),
        ("totals", c_void_p),
        ("occupancies", c_void_p),
    ]


class Handle:
    """An object of the library's, which keeps its context alive."""

    def __init__(self, weft: "Weft", function: str, *arguments: Any) -> None:
        self.weft = weft
        self.pointer = c_void_p()
        weft.call(function, *arguments, ctypes.byref(self.pointer))

    def __del__(self) -> None:
        self.weft.library.weft_release(self.pointer)


class Weft:
    """A context, for one thread. `device` is "cpu", or the GPU that will have the scores."""

    def __init__(self, device: str) -> None:
        self.library = library
        self.context = c_void_p(library.weft_context_create())
        self.call("weft_context_set_device", device.encode())

    def __del__(self) -> None:
        self.library.weft_context_destroy(self.context)

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(library, function)(self.context, *arguments) != 0:
            raise RuntimeError(library.weft_error(self.context).decode(errors="replace"))

    def read_graph(self, name: str) -> Handle:
        return Handle(self, "weft_read", os.fsencode(name), WEFT_TYPE_FSA, None)

    def ctc_graph(self, columns: Sequence[int], blank: int = 0) -> Handle:
        array = (c_int32 * len(columns))()
        array[:] = list(columns)
        return Handle(self, "weft_ctc_graph", array, c_int64(len(columns)), blank)


class Total(torch.autograd.Function):  # type: ignore[misc]
    """Gives totals their gradient, which is the occupancies."""

    @staticmethod
    def forward(node: Any, scores: torch.Tensor, totals: torch.Tensor, occupancies: Any) -> Any:
        node.save_for_backward(occupancies)
        return totals.clone()

    @staticmethod
    def backward(node: Any, gradient: torch.Tensor) -> Any:
        return node.saved_tensors[0] * gradient.float()[:, None, None], None, None


class Objective(Handle):
    """`graph` serves the utterances that bring none, as the denominator of LF-MMI does."""

    def __init__(self, weft: Weft, graph: Handle | None = None) -> None:
        super().__init__(weft, "weft_objective_create", graph.pointer if graph else None, None)

    def __call__(
        self, scores: torch.Tensor, lengths: Sequence[int], graphs: Sequence[Handle] = ()
    ) -> torch.Tensor:
        """The total log-probability of each utterance of scores[utterance, frame, column]."""
        if len(graphs) not in (0, len(scores)):
            raise ValueError(f"expected {len(scores)} graphs, or none")
        pointers = (c_void_p * len(graphs))(*(graph.pointer for graph in graphs))
        return self.run(scores, lengths, pointers if graphs else None, "weft_forward_backward")

    def ctc_loss(
        self,
        scores: torch.Tensor,
        lengths: Sequence[int],
        targets: torch.Tensor,
        target_lengths: Sequence[int],
        blank: int = 0,
    ) -> torch.Tensor:
        """The loss of each utterance. targets[utterance, token] is padded, and best on the CPU."""
        if not len(targets) == len(target_lengths) == len(scores):
            raise ValueError(f"expected {len(scores)} targets, and their lengths")
        rows = targets.to("cpu", torch.int32).contiguous()
        sizes = (c_int32 * len(rows))(*target_lengths)
        arguments = (c_void_p(rows.data_ptr()), c_int64(rows.shape[1]), sizes, blank)
        return -self.run(scores, lengths, None, "weft_ctc_forward_backward", *arguments)

    def run(
        self, scores: torch.Tensor, lengths: Sequence[int], graphs: Any, function: str, *more: Any
    ) -> torch.Tensor:
        count, frames, columns = scores.shape
        if len(lengths) != count:
            raise ValueError(f"expected {count} lengths")
        scores = scores.float()
        is_dense = scores.is_contiguous() or scores.transpose(0, 1).is_contiguous()
        scores = scores if is_dense else scores.contiguous()
        totals = torch.empty(count, dtype=torch.float64, device=scores.device)
        has_gradient = scores.requires_grad and torch.is_grad_enabled()
        occupancies = (
            scores.new_empty_strided(scores.shape, scores.stride()) if has_gradient else None
        )
        batch = ScoreBatch(
            size=ctypes.sizeof(ScoreBatch),
            utterances=count,
            frames=frames,
            columns=columns,
            on_gpu=scores.is_cuda,
            stream=torch.cuda.current_stream(scores.device).cuda_stream if scores.is_cuda else None,
            utterance_stride=scores.stride(0),
            frame_stride=scores.stride(1),
            scores=scores.data_ptr(),
            lengths=(c_int32 * count)(*lengths),
            graphs=graphs,
            totals=totals.data_ptr(),
            occupancies=None if occupancies is None else occupancies.data_ptr(),
        )
        self.weft.call(function, self.pointer, ctypes.byref(batch), *more)
        return Total.apply(scores, totals, occupancies) if has_gradient else totals
