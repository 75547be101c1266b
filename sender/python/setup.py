"""Compiles the C library into the extension, and copies its sources into an sdist."""

import re
import shutil
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist
from setuptools.errors import CompileError

HERE = Path(__file__).resolve().parent
# An sdist holds its part of the checkout in this folder.
COPY = "library"
ROOT = HERE / COPY if (HERE / COPY).is_dir() else HERE.parent.parent
TRANSPORT = "native/src/main/c"
HEADERS = [TRANSPORT, f"{TRANSPORT}/include", "sender/c/include", "sender/c/src"]
SOURCES = [f"{TRANSPORT}/{name}" for name in ("core", "verbs", "fabric")]
SOURCES += ["sender/c/src"]
VERSION_FILE = "sender/c/CMakeLists.txt"


def files(folders: list[str], pattern: str) -> list[Path]:
    return sorted({file for name in folders for file in (ROOT / name).glob(pattern)})


def version() -> str:
    if not (ROOT / VERSION_FILE).is_file():
        raise SystemExit(
            f"{ROOT / VERSION_FILE} is missing. Build from a whole checkout or an sdist."
        )
    text = (ROOT / VERSION_FILE).read_text()
    return str(re.findall(r"project\(rdmakafka\s+VERSION\s+([\d.]+)", text)[0])


class BuildWithLibrary(build_ext):
    def build_extension(self, ext: Extension) -> None:
        # Added only now, since setuptools lists no file from outside this folder.
        ext.sources = sorted({*ext.sources, *map(str, files(SOURCES, "*.c"))})
        ext.depends = [str(file) for file in files(HEADERS + SOURCES, "*.h")]
        try:
            super().build_extension(ext)
        except CompileError as error:
            raise CompileError(
                f"{error}\nThe build needs gcc, python3-dev, libibverbs-dev, "
                "librdmacm-dev, libfabric-dev, libssl-dev and zlib1g-dev, by Debian's names."
            ) from error


class SdistWithLibrary(sdist):
    def make_release_tree(self, base_dir: str, listed: list[str]) -> None:
        super().make_release_tree(base_dir, listed)
        for file in [*files(HEADERS + SOURCES, "*.[ch]"), ROOT / VERSION_FILE]:
            copy = Path(base_dir, COPY, file.relative_to(ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


setup(
    version=version(),
    cmdclass={"build_ext": BuildWithLibrary, "sdist": SdistWithLibrary},
    ext_modules=[
        Extension(
            "rdmakafka._native",
            ["extension/native.c"],
            include_dirs=[str(ROOT / name) for name in HEADERS],
            define_macros=[
                ("_GNU_SOURCE", "1"),
                ("RDMAKAFKA_VERSION", f'"{version()}"'),
            ],
            libraries=["crypto", "z", "dl", "pthread"],
            extra_compile_args=[
                "-std=gnu11",
                "-g0",
                "-fvisibility=hidden",
                "-fstack-protector-strong",
                "-Wno-deprecated-declarations",
            ],
            extra_link_args=[
                "-Wl,-z,relro,-z,now,-z,noexecstack",
                "-Wl,--version-script=extension/exports.map",
            ],
        )
    ],
)
