"""The changes between two runs in words, for the report, the artifact and the command."""

from collections import Counter

from causal_tasks.report.markdown import escape_markdown
from causal_tasks.report.wording import counted
from causal_tasks.results.changes import Change, Changes

COLUMNS = ("Verdict", "Change", "Edge", "In resamples")
MOST_ROWS = 200

_KINDS = {"turned": "turned round", "changed-kind": "changed kind"}
_VERDICTS = {"noise": "may be noise", "unjudged": "not judged"}


def changes_headline(changes: Changes) -> str:
    """One sentence, which leads with the real changes."""
    if not changes.edges:
        return "No edge changed."
    verdicts: Counter[str] = Counter(change.verdict for change in changes.edges)
    parts = []
    if verdicts["real"] or verdicts["noise"]:
        parts.append(counted(verdicts["real"], "real change") if changes.real else "No real change")
    for verdict, words in (("noise", "within resampling noise"), ("unjudged", "not judged")):
        if verdicts[verdict]:
            parts.append(f"{counted(verdicts[verdict], 'difference')} {words}")
    return f"{'; '.join(parts)}."


def change_cells(change: Change) -> tuple[str, str, str, str]:
    """A row under COLUMNS."""
    shares = ""
    if change.share_before is not None and change.share_after is not None:
        shares = f"{change.share_before:.0%} before, {change.share_after:.0%} now"
    verdict = _VERDICTS.get(change.verdict, change.verdict)
    return verdict, _KINDS.get(change.kind, change.kind), str(change), shares


def changes_markdown(changes: Changes) -> str:
    blocks = [
        f"**{changes_headline(changes)}** Compared with the run {escape_markdown(changes.since)}.",
        *map(escape_markdown, changes.remarks),
    ]
    if changes.edges:
        rows = (map(escape_markdown, change_cells(change)) for change in changes.edges[:MOST_ROWS])
        lines = (f"| {' | '.join(row)} |" for row in (COLUMNS, ["---"] * len(COLUMNS), *rows))
        blocks.append("\n".join(lines))
    if len(changes.edges) > MOST_ROWS:
        blocks.append(f"All {len(changes.edges):,} are in changes.json.")
    return "\n\n".join(blocks) + "\n"
