"""Will this CUDA code run on this GPU, and if not, why, and what fixes it?

>>> import cudafit
>>> cudafit.require(packages=["vllm"])
>>> cudafit.check("dist/x.whl", gpus=["RTX 3090"], driver="550").verdict
"""

# Importing `typing` would take longer than all of this module.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._api import *  # noqa: F403

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """Loads the API and libcudafit on first use, which keeps `import cudafit` fast."""
        if name.startswith("_") and name not in ("__all__", "__version__"):
            raise AttributeError(f"module 'cudafit' has no attribute {name!r}")
        _load_api()
        if name not in globals():
            raise AttributeError(f"module 'cudafit' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> "list[str]":
        _load_api()
        return list(globals())

    def _load_api() -> None:
        from importlib import import_module

        api = import_module("._api", __name__)
        globals().update({name: getattr(api, name) for name in [*api.__all__, "__all__", "__version__"]})
