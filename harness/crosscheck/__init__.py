"""Do these programs print the same results? The names here are the public API, imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

from crosscheck.common.version import __version__ as __version__

if TYPE_CHECKING:
    from crosscheck.check import run as run
    from crosscheck.common.atomic import new_folder as new_folder
    from crosscheck.common.atomic import write_file as write_file
    from crosscheck.common.errors import CrosscheckError as CrosscheckError
    from crosscheck.common.outputs import check_outputs as check_outputs
    from crosscheck.common.outputs import write_output as write_output
    from crosscheck.common.wording import aligned as aligned
    from crosscheck.comparing.datasets import compare_datasets as compare_datasets
    from crosscheck.comparing.files import compare as compare
    from crosscheck.datasets.conversions import from_numpy as from_numpy
    from crosscheck.datasets.conversions import strings as strings
    from crosscheck.datasets.conversions import to_numpy as to_numpy
    from crosscheck.datasets.formats import read_dataset as read_dataset
    from crosscheck.datasets.formats.workbook import read_sheets as read_sheets
    from crosscheck.exchange.reopen import load_record as load_record
    from crosscheck.read.dialect import separator_of as separator_of
    from crosscheck.read.numbers import MISSING as MISSING
    from crosscheck.record.model import Line as Line
    from crosscheck.record.model import Record as Record
    from crosscheck.record.model import Run as Run
    from crosscheck.record.storage import save_record as save_record
    from crosscheck.report.appendix import write_appendix as write_appendix
    from crosscheck.report.progress import progress_line as progress_line
    from crosscheck.study.example import example_folder as example_folder
    from crosscheck.study.example import write_example as write_example

_MODULES = {
    "CrosscheckError": "common.errors",
    "Line": "record.model",
    "MISSING": "read.numbers",
    "Record": "record.model",
    "Run": "record.model",
    "aligned": "common.wording",
    "check_outputs": "common.outputs",
    "compare": "comparing.files",
    "compare_datasets": "comparing.datasets",
    "read_dataset": "datasets.formats",
    "read_sheets": "datasets.formats.workbook",
    "separator_of": "read.dialect",
    "from_numpy": "datasets.conversions",
    "strings": "datasets.conversions",
    "to_numpy": "datasets.conversions",
    "example_folder": "study.example",
    "load_record": "exchange.reopen",
    "new_folder": "common.atomic",
    "progress_line": "report.progress",
    "run": "check",
    "save_record": "record.storage",
    "write_appendix": "report.appendix",
    "write_example": "study.example",
    "write_file": "common.atomic",
    "write_output": "common.outputs",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"crosscheck.{_MODULES[name]}"), name)
