"""Says in words what a guard expects, and which case to explore so that it need not."""

import ast
from collections.abc import Sequence

from freeze_review.reading import syntax
from freeze_review.workflow import Condition

# A number is an argument's place, and `of` names the tools whose results the guard looks at.
_WORDS = {
    "agreed": "every rule that fits the runs to agree on {on}",
    "expect": "{what}",
    "expect_accepted": "the reply of {of} to have no error, and these values: {1}",
    "expect_among": "{2} to be among {1}",
    "expect_before": "{2} to be {order} {3}",
    "expect_complete": "fewer than {limit} rows, since a full page may be cut short",
    "expect_distinct": "no row from {of} to be there twice",
    "expect_equal": "{2} to be the same as {3}",
    "expect_error": "an error of a kind that the runs met",
    "expect_fields": "the fields from {of} to keep to these values: {1}",
    "expect_form": "{0} to be worded like {1}",
    "expect_found_or_complete": "a match, or else fewer than {limit} rows",
    "expect_inert": "{0} to hold nothing that could change the query",
    "expect_one_match": "the text to have one reading, with no minus sign left out",
    "expect_keys": "the record from {of} to have these fields: {1}",
    "expect_number": "{0} to be a number",
    "expect_plain": "its text to give {0} plainly, with no denial or correction",
    "expect_range": "the numbers {among}from {of} to be {bounds}",
    "expect_reply": "{of} {reply}",
    "expect_rows": "rows, or words that say there are none",
    "expect_weekday": "{1} to be from Monday to Friday",
    "first": "at least one {what}",
    "greatest": "no tie for the {what} with the greatest value",
    "last": "at least one {what}",
    "least": "no tie for the {what} with the least value",
    "only": "exactly one {what}",
    "ranked": "no tie where the ranking of each {what} is cut",
    "sole": "no second {what} that would do as well as the first",
    "untied": "no tie where the ranking of each {what} is cut",
    "until_exhausted": "handled rows to leave the search",
}
_CASES = {
    "agreed": "the rules that fit the runs disagree on {on}",
    "expect_accepted": "{of} gives another reply",
    "expect_among": "{2} is not among {1}",
    "expect_before": "{2} is not {order} {3}",
    "expect_complete": "{of} gives a full page of {limit} rows",
    "expect_distinct": "{of} gives a row twice",
    "expect_equal": "{2} differs from {3}",
    "expect_error": "{of} raises another kind of error",
    "expect_fields": "{of} gives other values than {1}",
    "expect_form": "{0} is worded otherwise",
    "expect_found_or_complete": "{of} gives a full page of {limit} rows, and none matches",
    "expect_inert": "",
    "expect_keys": "{of} gives a record with other fields",
    "expect_number": "there are no rows for {0}",
    "expect_one_match": "the text fits the pattern in several ways, or has a minus sign",
    "expect_plain": "the text denies or corrects {0}",
    "expect_range": "a number {among}from {of} is {beyond}",
    "expect_reply": "{of} gives another reply",
    "expect_rows": "{of} gives other words in place of rows",
    "expect_weekday": "{1} is on a weekend",
    "first": "there is no {what}",
    "greatest": "there is a tie for the {what} with the greatest value",
    "last": "there is no {what}",
    "least": "there is a tie for the {what} with the least value",
    "only": "there is no {what}, or more than one",
    "ranked": "there is a tie where the ranking of each {what} is cut",
    "sole": "a second {what} would do as well as the first",
    "untied": "there is a tie where the ranking of each {what} is cut",
    "until_exhausted": "{of} still gives a full page after its rows were handled",
}
_BEYOND = {"above": "{} or less", "below": "{} or more"}
_NO_GUARDS = (
    "GuardTripped",
    "day_in",
    "days_from",
    "hours_from",
    "fields",
    "is_refusal",
    "number_in",
    "total_of",
)


def is_guard(name: str) -> bool:
    home, _, own = name.rpartition(".")
    return home == "freeze.guards" and own not in _NO_GUARDS


def only_checks(guard: str) -> bool:
    """Whether it gives back the value that it is given."""
    return guard.rpartition(".")[2].startswith(("expect_", "agreed", "sole", "untied"))


def expectation(guard: str, call: ast.Call, tools: list[str]) -> tuple[str, str]:
    """With the case that trips it. The call itself, where there are no words for it."""
    given, named = list(map(_said, call.args)), {str(x.arg): _said(x.value) for x in call.keywords}
    forms = " or ".join(map(syntax.printed, call.args[1:]))
    words = {
        "of": " or ".join(tools) or "the tool",
        "what": next(iter(given[1:]), "row"),
        "reply": f"to reply {forms}" if forms else "not to refuse",
        "order": "on or before" if named.get("or_on") == "True" else "before",
        "among": f"in {given[1]} " if given[1:] and given[1] != "None" else "",
        "bounds": " and ".join(f"{it} {named[it]}" for it in _BEYOND if it in named),
        "beyond": " or ".join(way.format(named[it]) for it, way in _BEYOND.items() if it in named),
    }
    name, words = guard.rpartition(".")[2], words | named
    if name == "expect_range" and call.args and isinstance(record := call.args[0], ast.Dict):
        names = [_said(key) for key in record.keys if key]
        both, what = " and ".join(names), " or ".join(names)
        return f"{both} to be {words['bounds']}", f"{what} is {words['beyond']}"
    try:
        expects = _WORDS[name].format(*given, **words)
        return (expects, _CASES[name].format(*given, **words)) if name in _CASES else unmet(expects)
    except LookupError:
        return unmet(syntax.spoken(call))


def unmet(expects: str) -> tuple[str, str]:
    return expects, f"it is wrong to expect {expects}"


def unraised(statement: ast.Raise, conditions: Sequence[Condition]) -> tuple[str, str]:
    """What a `raise` expects, and the case that comes to it."""
    case = " and ".join(one.code for one in conditions if not one.is_loop)
    match statement.exc:
        case ast.Call(ast.Name("GuardTripped"), [ast.Constant(str(said))]):
            if said.startswith("expected "):
                return unmet(said.removeprefix("expected "))
            return f"not to find that {said}", case or said
    tests = "".join(f", as it does if {one.code}" for one in conditions[-1:] if not one.is_loop)
    expects = f"not to {syntax.spoken(statement)}{tests}"
    return expects, case or f"the graph comes to {syntax.spoken(statement)}"


def _said(node: ast.expr) -> str:
    return syntax.text_of(node) or syntax.spoken(node)
