"""Puts into a wheel the libraries that it links with, a font, and all their licences.

python repair.py LIBRARIES WHEEL OUT, with the Python that scripts/wheel-libraries put in LIBRARIES.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

# auditwheel expects these on every system. Minimal ones lack them, or have them too old.
ALSO_CARRIED = {"libglib-2.0.so.0", "libz.so.1"}
# Parts of libavcodec, which no file's name shows.
LINKED_IN = ("openh264", "libstdcxx")
# Libraries whose licence is in another package of their recipe.
LICENSED_IN = {"libfreetype6": "freetype"}
# Debian's source packages, by their libraries' names, with their licences as they are built here.
BUILT = {
    "ffmpeg": (r"lib(av|sw)", "LGPL-2.1-or-later", ("LICENSE.md", "COPYING.LGPLv2.1")),
    "libcsv": (r"libcsv", "LGPL-2.1-or-later", ("COPYING.LESSER",)),
    "libmicrohttpd": (r"libmicrohttpd", "LGPL-2.1-or-later", ("COPYING",)),
    "libxlsxwriter": (r"libxlsxwriter", "BSD-2-Clause, with parts under others", ("License.txt",)),
}
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
FONT_LICENCE = Path("/usr/share/doc/fonts-dejavu-core/copyright")


def run(*arguments: object, **variables: str) -> None:
    command = [sys.executable, "-m", *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | variables, stdout=subprocess.DEVNULL)


def narrow_policy() -> None:
    """auditwheel has no flag for this, and the copy that is changed is our own."""
    path = Path(str(files("auditwheel") / "policy/manylinux-policy.json"))
    policies = json.loads(path.read_text())
    for policy in policies:
        policy["lib_whitelist"] = sorted(set(policy["lib_whitelist"]) - ALSO_CARRIED)
    path.write_text(json.dumps(policies))


def conda_packages(work: Path) -> dict[str, dict[str, Any]]:
    records = (json.loads(path.read_text()) for path in work.glob("prefix/conda-meta/*.json"))
    return {record["name"]: record for record in records}


def owner(library: Path, packages: dict[str, dict[str, Any]]) -> str:
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)  # auditwheel adds a hash
    built = (source for source, (pattern, *_) in BUILT.items() if re.match(pattern, name))
    taken = (key for key, package in packages.items() if f"lib/{name}" in package["files"])
    return next(built, None) or next(taken, None) or sys.exit(f"No licence is known for {name}.")


def add_built_licence(work: Path, name: str, folder: Path) -> str:
    _, licence, texts = BUILT[name]
    (source,) = work.glob(f"sources/{name}-*/")
    for text in (*texts, "debian/copyright"):
        shutil.copy(source / text, folder)
    version = (source / "debian/changelog").read_text().split()[1].strip("()")
    return f"{name} {version} (Debian): {licence}"


def add_conda_licence(package: dict[str, Any], prefix: Path, folder: Path) -> str:
    texts = Path(package["extracted_package_dir"]) / "info/licenses"
    if texts.exists():
        shutil.copytree(texts, folder, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/"):
            shutil.copy(prefix / file, folder)
    if "GPL-3.0" in package["license"]:
        shutil.copy("/usr/share/common-licenses/GPL-3", folder)
    if not any(folder.iterdir()):
        sys.exit(f"{package['name']} has no text of its licence.")
    return "{name} {version} {build} (conda-forge): {license}".format(**package)


def add_licences(work: Path, root: Path) -> None:
    licences = next(root.glob("*.dist-info")) / "licenses"
    packages = conda_packages(work)
    owners = {owner(library, packages) for library in (root / "stepwise.libs").iterdir()}
    carried = {LICENSED_IN.get(name, name) for name in owners}
    lines = []
    for name in sorted(carried.union(LINKED_IN)):
        folder = licences / name
        folder.mkdir(parents=True)
        lines.append(
            add_built_licence(work, name, folder)
            if name in BUILT
            else add_conda_licence(packages[name], work / "prefix", folder)
        )
    (licences / "dejavu").mkdir()
    shutil.copy(FONT_LICENCE, licences / "dejavu")
    lines.append("DejaVu Sans (Debian): Bitstream-Vera")
    notice = (Path(__file__).parent / "NOTICE").read_text()
    (licences / "NOTICE").write_text(notice + "".join(f"{line}\n" for line in lines))


def main() -> None:
    work, wheel, out = map(Path, sys.argv[1:])
    narrow_policy()
    with tempfile.TemporaryDirectory() as scratch:
        flags = "--strip", "--only-plat", "--plat", f"manylinux_2_17_{platform.machine()}"
        libraries = str(work / "prefix/lib")
        run("auditwheel", "repair", *flags, "-w", scratch, wheel, LD_LIBRARY_PATH=libraries)
        (repaired,) = Path(scratch).glob("*.whl")
        run("wheel", "unpack", repaired, "-d", scratch)
        (root,) = Path(scratch).glob("stepwise-*[0-9]")
        shutil.copy(FONT, root / "stepwise/native")
        add_licences(work, root)
        out.mkdir(parents=True, exist_ok=True)
        run("wheel", "pack", root, "-d", out)
    print(*out.glob(f"{root.name}-*manylinux*.whl"), sep="\n")


if __name__ == "__main__":
    main()
