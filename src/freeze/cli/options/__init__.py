"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

TaskFile = Annotated[
    str, Argument(metavar="TASK", help="The task's file or module, with :NAME if it has several.")
]
Folder = Annotated[Path, Argument(metavar="FOLDER", help="A compiled graph's folder.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, as `freeze run` printed it.")]

Pairs = Annotated[
    list[str] | None,
    Option("--input", metavar="NAME=VALUE", help="An input. Repeat it for each one."),
]
InputsFile = Annotated[
    Path | None,
    Option("--inputs", metavar="FILE", help="One run a row, from CSV, Excel, Parquet or JSON."),
]
DecimalMark = Annotated[
    Literal[".", ","] | None, Option("--decimal-mark", help="How to read an input like 1,234.")
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read an input like 01/02/2025.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The file's, such as cp1250.")
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="Which of a workbook's sheets to read.")
]

ModelName = Annotated[
    str | None, Option("--model", metavar="NAME", help="A litellm model, as provider/model.")
]
ReplayFile = Annotated[
    Path | None, Option("--replay", metavar="FILE", help="Recorded replies, in place of a model.")
]
Store = Annotated[
    str | None,
    Option(
        "--store",
        metavar="PATH|URL",
        help="Where runs are kept, if not in .freeze/.",
    ),
]
OtherTask = Annotated[
    str | None,
    Option("--task", metavar="TASK", help="Where the tools are, if not where the graph says."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object on stdout, and no more.")]

DecisionModels = Annotated[
    list[str] | None,
    Option("--decision-model", metavar="DECISION=NAME", help="Another model for one decision."),
]
HandOff = Annotated[
    bool | None,
    Option("--hand-off/--no-hand-off", help="Whether an agent takes over when a guard trips."),
]
HandOffModel = Annotated[
    str | None, Option("--hand-off-model", metavar="NAME", help="That agent's, if not --model.")
]
Drafter = Annotated[
    str | None, Option("--drafter", metavar="NAME", help="For a task: who drafts, if not --model.")
]
Agreements = Annotated[
    int | None,
    Option(
        "--agreements",
        min=1,
        metavar="N",
        help="For a task: trust a graph once it agrees on this many new inputs, if not 20.",
    ),
]
Bound = Annotated[
    float | None,
    Option("--bound", metavar="RATE", help="For a task: trust a graph only at this rate of error."),
]
Question = Annotated[
    int | None,
    Option("--question", metavar="N", help="Refuse unless this is still the run's open question."),
]
By = Annotated[
    str | None, Option("--by", metavar="NAME", help="Who decides, if not this machine's user.")
]
Promoted = Annotated[
    bool, Option("--promoted", help="Refuse a graph that is not as it was promoted.")
]

DEFAULT_QUEUE = "freeze"
Queue = Annotated[
    str, Option("--queue", metavar="NAME", envvar="FREEZE_QUEUE", help="Temporal's task queue.")
]
NoWait = Annotated[
    bool, Option("--no-wait", help="With Temporal, do not wait for a worker to carry the run on.")
]
