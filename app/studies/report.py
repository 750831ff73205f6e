"""One HTML file that holds a study's tables and plots, and loads nothing."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...models.studies.coding.findings import Finding, Findings
from ...streams.files import atomic_output
from .plots import draw

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(path: Path, title: str, findings: Findings) -> None:
    sections = [(finding.table, _image(finding)) for finding in findings.details]
    page = _TEMPLATES.get_template("report.html").render(title=title, sections=sections)
    with atomic_output(path) as file:
        file.write(page.encode(errors="replace"))


def _image(finding: Finding) -> str | None:
    if not (finding.plot and finding.table.rows):
        return None
    return f"data:image/svg+xml;base64,{b64encode(draw([finding], 'svg')).decode()}"
