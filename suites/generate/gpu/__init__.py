"""The cases of suites/gpu, which aim at the edges of tiled kernels and at the matrix cores."""

from . import attention, gemm, self_test, strided


def shape_files() -> dict[str, str]:
    """The text of each file, by name. These hold no data, and the reference is their oracle."""
    modules = (attention, gemm, strided)
    return {each.__name__.rpartition(".")[2]: "\n".join(each.cases()) for each in modules}


def self_test_files() -> dict[str, str]:
    groups = (self_test.accumulation, self_test.conversion, self_test.layout)
    return {group.__name__: "\n".join(group()) for group in groups}
