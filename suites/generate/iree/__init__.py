"""The cases of suites/iree: IREE's input dialects, with expected values from NumPy and SciPy."""

from . import attention, extensions, linalg, runtime, scalars, tensors


def iree_files() -> dict[str, str]:
    """The text of each file, by name."""
    modules = (attention, extensions, linalg, runtime, scalars, tensors)
    return {each.__name__.rpartition(".")[2]: "\n".join(each.cases()) for each in modules}
