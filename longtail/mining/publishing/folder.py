"""A folder of pairs, with a record of the run that writes it."""

import json
from dataclasses import asdict, dataclass

from longtail.errors import UsageError
from longtail.mining.inputs import RECORD
from longtail.storage import files


@dataclass(frozen=True)
class MiningSummary:
    source: str
    target: str
    pairs: int
    files: list[str]  # relative to the output folder
    notes: list[str]
    encoder: str  # its name and version


@dataclass(frozen=True)
class PairFolder:
    out: str
    source: str
    target: str
    run: str  # a name for the inputs and all settings but the threshold
    threshold: float
    grows: bool  # a dataset's pairs grow with its documents; those of `mine` belong to one run

    @property
    def path(self) -> str:
        return f"{self.out}/pairs/{self.source}-{self.target}"

    @property
    def page_path(self) -> str:
        return f"{self.out}/page_pairs/{self.source}-{self.target}"

    def files(self) -> list[str]:
        return [path.removeprefix(f"{self.out}/") for path in files.find(self.path, ".parquet")]

    def count(self) -> int:
        count = 0
        for name in self.files():
            with files.open_own_parquet(f"{self.out}/{name}") as file:
                count += file.metadata.num_rows
        return count

    def begin(self) -> MiningSummary | None:
        """Claim the folder. Returns the summary if this very run has ended before."""
        path = f"{self.path}/{RECORD}"
        record = json.loads(files.read_bytes(path)) if files.exists(path) else {}
        is_same_run, has_same_threshold = record.get("run") == self.run, record.get("threshold") == self.threshold
        if self.files() and not is_same_run and not (self.grows and record.get("grows", True)):
            raise UsageError(
                f"{self.path} holds pairs from other inputs or settings, or from a version that read them otherwise:"
                " delete that folder, or choose another --out."
            )
        if is_same_run and has_same_threshold and record["summary"] and record["summary"]["files"] == self.files():
            return MiningSummary(**record["summary"])
        if not self.grows and not has_same_threshold:
            for name in self.files():
                files.remove(f"{self.out}/{name}")
        if not self.files():  # page pairs go with their sentence pairs
            files.remove(self.page_path)
        self._record(None)
        return None

    def end(self, notes: list[str], encoder: str) -> MiningSummary:
        summary = MiningSummary(self.source, self.target, self.count(), self.files(), notes, encoder)
        self._record(summary)
        return summary

    def _record(self, summary: MiningSummary | None) -> None:
        record = {"run": self.run, "threshold": self.threshold, "grows": self.grows}
        content = json.dumps(record | {"summary": summary and asdict(summary)})
        files.write_bytes(f"{self.path}/{RECORD}", content.encode())
