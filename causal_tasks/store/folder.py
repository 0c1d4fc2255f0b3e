"""One run's files, replaced all together or not at all, in a folder that may hold other files.

Such a folder cannot be swapped by one rename, and object stores have no rename. So the files go
first into a hidden subfolder, the manifest last. Once that manifest is whole the run is stored:
readers look there first, and the writer, or the next one if it was killed, moves the files up.
"""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any

from causal_tasks.errors import InputError, ServiceError, listed
from causal_tasks.store.location import Location, failing_as, open_directory
from causal_tasks.store.manifest import MANIFEST, checksum, decode_manifest, encode_manifest

_STAGE = ".causal-incoming"
_DISCOVERY = "discovery"  # also the kind of a manifest that names none


class RunFolder:
    """The place of one run: a local folder or an fsspec URL.

    A run replaces only an earlier one of its own `kind`.
    """

    def __init__(self, location: Location, kind: str = _DISCOVERY) -> None:
        self._kind = kind
        self._directory = open_directory(location)

    def __str__(self) -> str:
        return self._directory.label

    def check_writable(self, names: Collection[str]) -> None:
        """Refuse now, changing nothing, if files of these names could not be stored later."""
        with self._failing_as(InputError, "Cannot store a run in"), self._directory.locked():
            if self._directory.is_file():
                raise InputError(f"{self} is a file. Name a folder to store the run in.")
            self._directory.probe()
            self._refuse_to_overwrite(names)

    def write(self, record: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        """Store the files, and `record` in the manifest, in place of any earlier run."""
        manifest = encode_manifest({"kind": self._kind, **record}, files)
        with self._failing_as(ServiceError, "Could not store the run in"):
            is_new = not self._directory.exists()
            try:
                self._directory.make()
                with self._directory.locked():
                    self._refuse_to_overwrite(files)
                    self._settle()
                    self._stage_and_settle({**files, MANIFEST: manifest})
            except BaseException:
                if is_new:
                    self._directory.remove_if_empty()
                raise

    def read(self, names: Collection[str]) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The manifest, and those of the named files that the run has."""
        with self._failing_as(InputError, "Cannot read the run in"), self._directory.locked():
            staged = self._manifest(f"{_STAGE}/")
            manifest = staged or self._manifest()
            if manifest is None:
                raise InputError(f"There is no stored run in {self}: it has no valid {MANIFEST}.")
            waiting = self._directory.names(_STAGE) if staged else []
            files = {}
            for name in manifest["files"].keys() & names:
                path = f"{_STAGE}/{name}" if name in waiting else name
                files[name] = self._directory.read(path) if self._directory.exists(path) else b""
                if checksum(files[name]) != manifest["files"][name]:
                    raise InputError(
                        f"The run in {self} is damaged: {name} was changed or removed. "
                        "Run the analysis again."
                    )
            return manifest, files

    def _stage_and_settle(self, files: Mapping[str, bytes]) -> None:
        try:
            self._directory.make(_STAGE)
            for name, content in files.items():
                self._directory.write(f"{_STAGE}/{name}", content)
            self._settle()
        except BaseException:
            self._settle()
            raise

    def _settle(self) -> None:
        """Move a whole staged run into place, or discard a partial one. Safe to repeat."""
        waiting = self._directory.names(_STAGE)
        if staged := self._manifest(f"{_STAGE}/"):
            outdated = self._files_of(self._manifest()) - self._files_of(staged)
            for name in outdated.intersection(self._directory.names()):
                self._directory.remove(name)
            for name in sorted(waiting, key=lambda name: name == MANIFEST):
                self._directory.move(f"{_STAGE}/{name}", name)
        else:
            for name in waiting:
                self._directory.remove(f"{_STAGE}/{name}")
        self._directory.remove_if_empty(_STAGE)

    def _refuse_to_overwrite(self, names: Collection[str]) -> None:
        manifests = list(filter(None, (self._manifest(), self._manifest(f"{_STAGE}/"))))
        if other := {manifest.get("kind", _DISCOVERY) for manifest in manifests} - {self._kind}:
            raise InputError(
                f"{self} holds a {other.pop()}, which this would replace. Choose another folder."
            )
        ours = set[str]().union(*map(self._files_of, manifests))
        theirs = [
            name
            for name in sorted({*names, MANIFEST})
            if self._directory.exists(name) and not (name in ours and self._directory.is_file(name))
        ]
        if theirs:
            raise InputError(
                f"Storing a run in {self} would overwrite {listed(theirs)}, which no earlier "
                "run wrote. Choose another folder."
            )

    def _manifest(self, prefix: str = "") -> dict[str, Any] | None:
        if not self._directory.is_file(prefix + MANIFEST):
            return None
        return decode_manifest(self._directory.read(prefix + MANIFEST), where=str(self))

    @staticmethod
    def _files_of(manifest: Mapping[str, Any] | None) -> set[str]:
        return {*manifest["files"], MANIFEST} if manifest else set()

    def _failing_as(self, kind: type[Exception], opening: str) -> AbstractContextManager[None]:
        return failing_as(kind, f"{opening} {self}")
