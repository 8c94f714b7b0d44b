"""The files of a wrapped package, and its wheel."""

import platform
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ftn import __version__
from ftn.support.files import replacing
from pyflang import binding, cache, layout, loading

_INIT = f'''"""Fortran, wrapped by pyflang."""

from ._binding.package import install

install(__name__, "{layout.LIBRARY}", "{layout.INTERFACE}")
'''


def files(name: str, build: cache.Build) -> dict[str, bytes]:
    extension = Path(loading.extension())
    from pyflang.wrap import stubs  # it needs the extension module

    found = {"__init__.py": _INIT.encode(), "py.typed": b""}
    for product in (layout.LIBRARY, layout.INTERFACE):
        found[product] = Path(build.directory, product).read_bytes()
    for source in sorted(Path(binding.__path__[0]).glob("*.py*")):
        found[f"_binding/{source.name}"] = source.read_bytes()
    found["_binding/_native.abi3.so"] = extension.read_bytes()
    for stub, text in stubs.files(loading.read_interface(build)).items():
        found[stub] = text.encode()
    return {f"{name}/{path}": content for path, content in found.items()}


def write_wheel(contents: dict[str, bytes], name: str, version: str, directory: Path) -> Path:
    tag, stem = f"cp311-abi3-linux_{platform.machine()}", f"{name.lower()}-{version}"
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        "Requires-Python: >=3.11\nRequires-Dist: numpy>=1.24\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: pyflang {__version__}\n"
        f"Root-Is-Purelib: false\nTag: {tag}\n",
    }
    contents = contents | {f"{stem}.dist-info/{k}": text.encode() for k, text in metadata.items()}
    rows = [
        f"{path},sha256={urlsafe_b64encode(sha256(content).digest()).decode().rstrip('=')},{len(content)}"
        for path, content in contents.items()
    ]
    record = f"{stem}.dist-info/RECORD"
    contents[record] = "\n".join([*rows, f"{record},,", ""]).encode()
    directory.mkdir(parents=True, exist_ok=True)
    wheel = directory / f"{stem}-{tag}.whl"
    with replacing(str(wheel)) as temporary, ZipFile(temporary, "w", ZIP_DEFLATED) as archive:
        for path, content in contents.items():
            archive.writestr(path, content)
    return wheel
