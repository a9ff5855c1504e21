"""Holds importers, named weights and opaque cases against the real IREE and jaxlib.

Usage: python -m ci.tools.checks.importing IREE_SPEC XLA_SPEC

Each small model is in the form that its own tools write, and its expected output is NumPy's.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt

from ci.tools.program import Checklist, Result, call, untimed

Array = npt.NDArray[np.float32]

# An old opset, and a batch that is left open, as many published models have.
WRITE_ONNX = """
import sys, numpy as np, onnx
from onnx import helper as h, numpy_helper
weights = np.load(sys.argv[1])
nodes = [
    h.make_node("Gemm", ["x", "w", "b"], ["linear"]),
    h.make_node("Relu", ["linear"], ["active"]),
    h.make_node("Unsqueeze", ["active"], ["y"], axes=[1]),
]
x, y = (h.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in (("x", ["batch", 48]), ("y", ["batch", 1, 32])))
initializers = [numpy_helper.from_array(weights[name], name) for name in "wb"]
graph = h.make_graph(nodes, "main", [x], [y], initializers)
model = h.make_model(graph, opset_imports=[h.make_opsetid("", 11)])
onnx.save(model, sys.argv[2], save_as_external_data=True, location="weights")
"""

TORCH = """
module @module {
  util.global private @w = #stream.parameter.named<"model"::"w"> : tensor<48x32xf32>
  util.global private @b = #stream.parameter.named<"model"::"b"> : tensor<32xf32>
  func.func @main(%x: !torch.vtensor<[3,48],f32>) -> !torch.vtensor<[3,32],f32> {
    %w0 = util.global.load @w : tensor<48x32xf32>
    %w = torch_c.from_builtin_tensor %w0 : tensor<48x32xf32> -> !torch.vtensor<[48,32],f32>
    %b0 = util.global.load @b : tensor<32xf32>
    %b = torch_c.from_builtin_tensor %b0 : tensor<32xf32> -> !torch.vtensor<[32],f32>
    %one = torch.constant.int 1
    %p = torch.aten.mm %x, %w : !torch.vtensor<[3,48],f32>, !torch.vtensor<[48,32],f32>
        -> !torch.vtensor<[3,32],f32>
    %s = torch.aten.add.Tensor %p, %b, %one
        : !torch.vtensor<[3,32],f32>, !torch.vtensor<[32],f32>, !torch.int
        -> !torch.vtensor<[3,32],f32>
    %y = torch.aten.relu %s : !torch.vtensor<[3,32],f32> -> !torch.vtensor<[3,32],f32>
    return %y : !torch.vtensor<[3,32],f32>
  }
}
"""


def case_folder(folder: Path, given: Array, *expected: Array) -> Path:
    folder.mkdir(parents=True)
    np.save(folder / "input_0.npy", given)
    for index, output in enumerate(expected):
        np.save(folder / f"output_{index}.npy", output)
    return folder


def write_models(suite: Path, iree_bin: Path) -> None:
    random = np.random.default_rng(0)
    x, w, b = (random.standard_normal(shape, np.float32) for shape in ((3, 48), (48, 32), 32))
    y = np.maximum(x.astype(np.float64) @ w + b, 0).astype(np.float32)

    torch = case_folder(suite / "torch", x, y)
    (torch / "model.mlir").write_text(TORCH)
    np.savez(torch / "weights.npz", w=w, b=b)
    onnx = case_folder(suite / "onnx", x, y[:, None]) / "model.onnx"
    call(iree_bin / "python", "-c", WRITE_ONNX, torch / "weights.npz", onnx)

    layer = jax.jit(lambda rows: jnp.maximum(rows @ w + b, 0))
    exported = jax.export.export(layer)(x)
    hlo: Any = layer.lower(x).compiler_ir("hlo")
    for name, data in {
        "exported/model.jaxexport": exported.serialize(),
        "portable/model.mlirbc": exported.mlir_module_serialized,
        "proto/model.hlo.pb": hlo.as_serialized_hlo_module_proto(),
    }.items():
        case_folder((suite / name).parent, x, y)
        (suite / name).write_bytes(data)

    unused = case_folder(suite / "unused_argument", b, y)
    np.save(unused / "input_1.npy", x)
    second = jax.export.export(jax.jit(lambda _, rows: layer(rows)))(b, x)
    (unused / "model.jaxexport").write_bytes(second.serialize())


def by_name(results: list[Result]) -> dict[str, Result]:
    return {f"{each['case'].split('/')[-1]} on {each['backend']}": each for each in results}


def check_models(folder: Path, iree: str, xla: str, checks: Checklist) -> None:
    suite = folder / "models"
    write_models(suite, Path(iree.partition("bin=")[2]))
    results = untimed(suite, "--backend", "cpu", "--backend", iree, "--backend", xla)
    checks.claim_status(results, "pass", f"imported models pass: {len(results)} results")
    checks.claim(all("importer" in each for each in results), "each names its importer")
    found = by_name(results)
    checks.claim(
        all(found[f"{name} on iree"].get("source") == "original" for name in ("torch", "onnx")),
        "IREE gets the torch dialect itself",
    )
    fault = "faulty:fault=scale,factor=1.01,op=dot_general"
    faulty = untimed(suite, "--backend", fault, "--importer", iree, "--importer", xla)
    checks.claim_status(faulty, "fail", "they fail with a fault of 1%")

    data = suite / "onnx" / "weights"
    dated = data.stat()
    (np.fromfile(data, np.float32) * 2).tofile(data)
    os.utime(data, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    changed = untimed(suite / "onnx", "--importer", iree)
    checks.claim_status(changed, "fail", "other external data is imported anew")


def check_opaque(folder: Path, xla: str, checks: Checklist) -> None:
    """irgate has no eigenvalues of its own."""
    half = np.random.default_rng(1).standard_normal((6, 6), np.float32)
    matrix = half + half.T
    values = np.linalg.eigvalsh(matrix.astype(np.float64)).astype(np.float32)
    text = jax.jit(jnp.linalg.eigvalsh).lower(matrix).as_text()
    for name, stored in {
        "right": [values],
        "wrong": [values * np.float32(1.01)],
        "bare": [],
    }.items():
        (case_folder(folder / "opaque" / name, matrix, *stored) / "model.mlir").write_text(text)

    backends = ["--backend", "cpu", "--backend", xla, "--backend", f"other={xla}"]
    found = by_name(untimed(folder / "opaque", *backends, "--oracle", "other"))
    (found["without an oracle"],) = untimed(folder / "opaque/bare", "--backend", xla)
    for name, status in {
        "right on xla": "pass",
        "wrong on xla": "fail",
        "right on cpu": "unsupported",
        "bare on xla": "pass",
        "bare on other": "weak",
        "without an oracle": "unsupported",
    }.items():
        checks.claim_status([found[name]], status, f"an opaque case, {name}, is {status}")
    checks.claim("not derived" in found["right on xla"]["message"], "it says how it was bounded")


def main() -> int:
    iree, xla = sys.argv[1:]
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        check_models(Path(name), iree, xla, checks)
        check_opaque(Path(name), xla, checks)
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
