"""The half of conda.py that runs in the environment with py-rattler.

Packages are locked as lines of name, version, build and SHA-256, which name no host.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

import rattler

# The oldest glibc that a solved environment must run on.
GLIBC = "2.28"


def lock_line(record: Any) -> str:
    return f"{record.name.normalized} {record.version} {record.build} {record.sha256.hex()}"


def virtual_packages(subdir: str) -> Any:
    if not subdir.startswith("linux"):
        return rattler.VirtualPackage.detect()
    build = rattler.BuildString("0")
    return [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), build)
        for name, version in {"__glibc": GLIBC, "__linux": "4.18", "__unix": "0"}.items()
    ]


async def serve(request: dict[str, Any]) -> None:
    cache = Path(request["cache"])
    client = rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"))
    gateway = rattler.Gateway(cache_dir=cache / "repodata", client=client)
    channels = [os.environ["ORTBIND_CONDA_CHANNEL"]]
    platforms = [request["subdir"], "noarch"]

    async def find(spec: str) -> list[Any]:
        found = await gateway.query(channels, platforms, [spec], recursive=False)
        records = [record for source in found for record in source]
        if not records:
            sys.exit(f"conda-forge has no {spec} for {request['subdir']}")
        return records

    async def find_locked(line: str) -> Any:
        name, version, build, _ = line.split()
        for record in await find(f"{name} =={version} {build}"):
            if lock_line(record) == line:
                return record
        sys.exit(f"the hash of {name} {version} {build} is not the one that was locked")

    if request["action"] == "solve":
        system = virtual_packages(request["subdir"])
        records = await rattler.solve(
            channels, request["packages"], gateway, platforms, virtual_packages=system
        )
        print("\n".join(map(lock_line, records)))
    elif request["action"] == "find":
        for spec in request["packages"]:
            print(lock_line(max(await find(spec), key=lambda r: (r.version, r.build_number))))
    else:
        await rattler.install(
            await asyncio.gather(*map(find_locked, request["packages"])),
            request["prefix"],
            cache_dir=cache / "packages",
            client=client,
            execute_link_scripts=False,
            show_progress=sys.stderr.isatty(),
        )


if __name__ == "__main__":
    asyncio.run(serve(json.loads(sys.argv[1])))
    # rattler's threads can still be calling into Python as the interpreter shuts down.
    sys.stdout.flush()
    os._exit(0)
