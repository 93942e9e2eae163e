"""Says whether a graph's module can leave a mark on the process, outside its own variables.

It cannot if it names only what is listed here: functions that compute, and set nothing for later.
All that it can get from those is data of its own. What is not listed may be harmless too, and
merely costs a fork for each node. This finds slips, and is no part of confinement.
"""

import ast
import builtins
import re
import sys
from types import CodeType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

_ALL = "*"  # that the module offers
_LISTED = {
    **dict.fromkeys(
        """__future__ bisect collections collections.abc copy dataclasses datetime difflib enum
        fractions freeze.convert freeze.errors freeze.guards freeze.runtime glob heapq itertools
        json math os.path pandas.errors pandas.tseries.offsets pathlib pprint re
        statistics string textwrap typing unicodedata""".split(),  # noqa: SIM905
        _ALL,
    ),
    "builtins": """abs all any bin bool bytearray bytes callable chr classmethod complex dict divmod
        enumerate filter float format frozenset hasattr hex id int isinstance issubclass iter len
        list map max min next object open ord pow print property range repr reversed round set slice
        sorted staticmethod str sum super tuple type zip""",
    "calendar": "day_abbr day_name isleap month_abbr month_name monthrange weekday",
    "csv": "DictReader DictWriter QUOTE_ALL QUOTE_MINIMAL QUOTE_NONNUMERIC Sniffer reader writer",
    "decimal": """Decimal InvalidOperation ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN
        ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP""",
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "io": "BytesIO StringIO",
    "numpy": """abs all allclose any arange argmax argmin argsort around array asarray average
        bincount bool_ busday_count busday_offset ceil clip concatenate corrcoef count_nonzero cov
        cumprod cumsum datetime64 diff digitize divide dot exp float32 float64 floating floor full
        histogram inf int32 int64 integer interp isclose isfinite isin isinf isnan linspace log
        log10 log1p log2 logical_and logical_not logical_or max maximum mean median min minimum nan
        nanmax nanmean nanmedian nanmin nanstd nansum number ones percentile polyfit polyval power
        prod quantile repeat round searchsorted select sign sort sqrt std sum timedelta64 unique var
        where zeros""",
    "operator": "add attrgetter eq ge gt itemgetter le lt mul ne neg sub truediv",
    "os": "getpid listdir makedirs mkdir remove rename replace scandir sep stat walk",
    "pandas": """Categorical CategoricalDtype DataFrame DateOffset DatetimeIndex ExcelFile
        ExcelWriter Grouper Index IndexSlice Int64Dtype Interval IntervalIndex MultiIndex NA NaT
        NamedAgg Period PeriodIndex RangeIndex Series StringDtype Timedelta Timestamp array
        bdate_range concat crosstab cut date_range factorize get_dummies isna isnull json_normalize
        melt merge merge_asof merge_ordered notna notnull period_range pivot pivot_table qcut
        read_csv read_excel read_fwf read_json read_parquet read_table timedelta_range to_datetime
        to_numeric to_timedelta unique wide_to_long""",
    "pandas.api.types": "is_bool_dtype is_datetime64_any_dtype is_numeric_dtype is_string_dtype",
    "time": "gmtime localtime mktime monotonic perf_counter sleep strftime strptime time",
    "zoneinfo": "ZoneInfo",
}
_OTHER_NAMES = {"posixpath": "os.path"}
_INSIDES = re.compile(r"(?!__name__$)_.*|(gi|cr|ag)_(frame|code)")
# Through these, pandas reaches other libraries' settings, or runs a text as code.
_DOORS = ("boxplot", "eval", "hist", "plot", "query", "style")
_UNKNOWN = object()


class Watch:
    """For what only a run can tell: whose attribute is assigned to, and whose door is opened."""

    NAME = "__watch__"  # among the code's built-ins

    def __init__(self, package: str) -> None:
        self._package = package
        self.saw_a_mark = False

    def compile(self, source: bytes, filename: str) -> CodeType:
        """In this code, `x.name = 1` is `__watch__.assigned(x).name = 1`, and so for a door."""
        tree = ast.parse(source, filename)
        nodes = list(ast.walk(tree))
        plain = set(map(_plain_query, nodes))
        for node in nodes:
            if not isinstance(node, ast.Attribute) or node in plain:
                continue
            is_read = isinstance(node.ctx, ast.Load)
            if not is_read or node.attr in _DOORS:
                watch = ast.Name(self.NAME, ast.Load())
                method = ast.Attribute(watch, "opened" if is_read else "assigned", ast.Load())
                node.value = ast.copy_location(ast.Call(method, [node.value], []), node.value)
        return compile(ast.fix_missing_locations(tree), filename, "exec")

    def assigned(self, target: T) -> T:
        pandas = sys.modules.get("pandas")
        is_table = pandas and isinstance(target, pandas.DataFrame | pandas.Series | pandas.Index)
        return target if is_table else self.opened(target)

    def opened(self, target: T) -> T:
        """Only the graph's own objects are sure to go when its modules do."""
        self.saw_a_mark |= not type(target).__module__.startswith((self._package, "freeze."))
        return target


def leaves_no_mark(source: bytes, package: str) -> bool:
    """Ask once the module has run, so that what it imports is loaded."""
    tree = ast.parse(source)
    parents = {part: node for node in ast.walk(tree) for part in ast.iter_child_nodes(node)}
    imported = [pair for node in parents for pair in _imported(node, package)]

    def is_listed(node: ast.AST, value: Any) -> bool:
        """A module may not be passed on, and is good only for its listed members."""
        while isinstance(value, ModuleType):
            if not isinstance(node := parents[node], ast.Attribute):
                return False
            value = _member(value, node.attr, package)
        return value is not _UNKNOWN

    def is_harmless(node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                meant = [value for bound, value in imported if bound == name]
                if not meant and name in vars(builtins) and name != "__name__":
                    meant = [_member(builtins, name, package)]
                return name != "__builtins__" and all(is_listed(node, it) for it in meant)
            case ast.Attribute(attr=name):
                return not _INSIDES.fullmatch(name)
            case ast.Call(keywords=keywords):  # numpy would leave old memory in the other cells
                given = {it.arg for it in keywords if not _is_none(it.value)}
                return given & {"where", "out"} != {"where"}
        return True

    return all(value is not _UNKNOWN for _, value in imported) and all(map(is_harmless, parents))


def _imported(node: ast.AST, package: str) -> list[tuple[str, Any]]:
    """The names that a statement imports, each with its value."""
    match node:
        case ast.Import(names):
            paths = ((it, it.name if it.asname else it.name.partition(".")[0]) for it in names)
            return [(it.asname or path, sys.modules.get(path, _UNKNOWN)) for it, path in paths]
        case ast.ImportFrom(path, names, level):
            module = sys.modules.get(f"{package}.{path or ''}".rstrip(".") if level else path or "")
            return [(it.asname or it.name, _member(module, it.name, package)) for it in names]
    return []


def _member(module: ModuleType | None, name: str, package: str) -> Any:
    if module is None:
        return _UNKNOWN
    value = vars(module).get(name, _UNKNOWN)
    is_error = isinstance(value, type) and issubclass(value, BaseException)
    if is_error or isinstance(value, ModuleType) or module.__name__.partition(".")[0] == package:
        return value
    listed = _LISTED.get(_OTHER_NAMES.get(module.__name__, module.__name__), "")
    names = vars(module).get("__all__", vars(module)) if listed == _ALL else listed.split()
    return value if name in names and not name.startswith("_") else _UNKNOWN


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _plain_query(node: ast.AST) -> ast.AST | None:
    """The `query` or `eval` of a call whose text is written out, and looks into no variable."""
    match node:
        case ast.Call(ast.Attribute(attr="eval" | "query") as method, [ast.Constant(str(text))]):
            return None if re.search(r"@\w+\s*\.|\._", text) else method
    return None
