"""Searches that return their rows a page at a time."""

from freeze_compiler.evidence.wording import words
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import TRUE, field, negate
from freeze_compiler.ir.library import apply, method
from freeze_compiler.search.bank import Bank

PAGING = frozenset({"page", "cursor", "offset", "token", "after", "start", "skip"})


def page_parameter(bank: Bank, tool: str) -> str | None:
    """The parameter that asks for a page, if the results show how to get the next."""
    names = [
        n
        for n in bank.evidence.parameters(tool)
        if words(n) & PAGING and not words(n) & {"size", "per"}
    ]
    results = [call.result for call in bank.world.calls(tool) if not call.error]
    if not names or not results:
        return None
    if all(isinstance(result, list) for result in results):
        return next((name for name in names if name in ("page", "offset")), None)
    return names[0] if _layout(bank, tool) else None


def all_pages(bank: Bank, read: t.Read) -> s.Block:
    name = page_parameter(bank, read.tool)
    assert name
    rows, page, place = t.Var("rows"), t.Var("result"), t.Var(name)
    calls = bank.world.calls(read.tool)
    start = bank.evidence.parameters(read.tool)[name].get("default", calls[0].arguments.get(name))
    items, more = _layout(bank, read.tool) or (None, None)
    found = field(page, items) if items else page
    onward: t.Term = (
        apply("len", rows) if words(name) & {"offset", "skip"} else t.Binary("+", place, t.Const(1))
    )
    done: t.Term = negate(found)
    if more and isinstance(calls[0].result[more], bool):
        done = negate(field(page, more))
    elif more:
        done, onward = t.Binary("is", field(page, more), t.Const(None)), field(page, more)
    elif size := bank.world.page_size(read.tool):
        done = t.Binary("<", apply("len", found), t.Const(size))
    turn = (
        s.Assign(page, t.Read(read.tool, (*read.arguments, t.Keyword(name, place)))),
        s.Do(method(rows, "extend", found)),
        s.If(done, (s.Break(),)),
        s.Assign(place, onward),
    )
    setup = (s.Assign(rows, t.Display("list", ())), s.Assign(place, t.Const(start)))
    return s.Block("all_pages", (*setup, s.While(TRUE, turn), s.Return(rows)))


def _layout(bank: Bank, tool: str) -> tuple[str, str] | None:
    """The keys of a page's rows and of its pointer to the next."""
    results = [call.result for call in bank.world.calls(tool) if not call.error]
    if not all(isinstance(result, dict) for result in results):
        return None
    keys = [key for key in results[0] if all(key in result for result in results)]
    items = [key for key in keys if isinstance(results[0][key], list)]
    more = [key for key in keys if words(str(key)) & {"next", "more", "cursor"}]
    return (items[0], more[0]) if len(items) == 1 and more else None
