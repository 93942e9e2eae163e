"""Makes up a program over a world, and the English that states it, piece by piece."""

import re
from dataclasses import dataclass
from datetime import timedelta
from textwrap import indent

from tests.compiler.made_up.worlds import PEOPLE, TRADES, Layout

SIGNS = {"over": ">", "more than": ">", "under": "<", "at least": ">=", "at most": "<="}


@dataclass(frozen=True)
class Piece:
    words: str
    code: str


class Program:
    """`code` is the reference solution. It reads an input's meaning as `meant_NAME`."""

    def __init__(self, rng):
        def coin():
            return rng.random() < 0.5

        self.words = rng.choice(TRADES)
        self.layout = Layout(self.words, rng.choice(["name", "id", "all"]), coin(), coin(), coin())
        self._rng, self._spent = rng, set()
        self._draws = {self.words.group: lambda rng, world: rng.choice(world.groups)["name"]}
        self._id = f"row['{self.words.item}_id']"
        self._needs_group = self.layout.listing == "id"
        rows = self._rows()
        shape = rng.choices([self._loop, self._pick, self._total, self._gather], [8, 6, 3, 2])[0]
        rest = shape(rows.words)
        w = self.words
        lookup = f"{w.group}_record = find_{w.group}({w.group})\n" * self._needs_group
        self.task, self.code = rest.words, f"{lookup}{rows.code}\n{rest.code}"
        if "{today}" not in self.task and "today" in self._draws:
            self.task = f"Today is {{today}}. {self.task}"

    def draw(self, rng, world):
        """Inputs for one run, and what those in everyday words mean."""
        inputs, meant = {}, {}
        for name in dict.fromkeys(re.findall(r"{(\w+)}", self.task)):
            inputs[name] = self._draws[name](rng, world)
            if isinstance(inputs[name], tuple):
                inputs[name], meant[f"meant_{name}"] = inputs[name]
        return inputs, meant

    def _fresh(self, *makers):
        """A piece from a maker that this program has not used, so no two share an input."""
        maker = self._rng.choice([one for one in makers if one.__name__ not in self._spent])
        self._spent.add(maker.__name__)
        return maker()

    # Values

    def _input(self, name, draw):
        self._draws[name] = draw
        return Piece(f"{{{name}}}", name)

    def _number(self, name, low, high):
        """One that the task states, or an input."""
        if self._rng.random() < 0.4:
            return Piece(*[str(self._rng.randint(low, high))] * 2)
        return self._input(name, lambda rng, _: rng.randint(low, high))

    def _today(self):
        return Piece("today", self._input("today", lambda _, world: str(world.today)).code)

    def _day(self, name):
        form = self._rng.choice(["{0}", "{0:%B} {0.day}", "{0.day} {0:%B %Y}"])
        self._today()

        def draw(rng, world):
            day = world.today + timedelta(rng.randint(1, 12))
            return form.format(day), str(day)

        return Piece(self._input(name, draw).words, name if form == "{0}" else f"meant_{name}")

    def _span(self):
        if self._rng.random() < 0.6:
            days = self._number("days", 2, 14)
            return Piece(f"{days.words} days", days.code)
        spans = [("3 days", 3), ("a week", 7), ("two weeks", 14), ("10 days", 10), ("5 days", 5)]
        return Piece(self._input("period", lambda rng, _: rng.choice(spans)).words, "meant_period")

    def _template(self, *pieces):
        words = code = ""
        for piece in pieces:
            words += piece if isinstance(piece, str) else piece.words
            code += piece if isinstance(piece, str) else f"{{{piece.code}}}"
        return Piece(f'"{words}"', f'f"{code}"')

    def _slot(self, field):
        return Piece(f"<{_spoken(field)}>", f"row['{field}']")

    def _group(self):
        return Piece(f"{{{self.words.group}}}", self.words.group)

    # Tests of a row. Their words follow "whose" or "its".

    def _test(self):
        return self._fresh(
            self._is_kind, self._has_count, self._has_price, self._has_day, self._has_flag,
            self._has_score, self._has_person,
        )  # fmt: skip

    def _compared(self, field, code, limit):
        words, sign = self._rng.choice(list(SIGNS.items()))
        return Piece(f"{_spoken(field)} is {words} {limit.words}", f"{code} {sign} {limit.code}")

    def _is_kind(self):
        w = self.words
        kind = self._rng.choice(w.kinds)
        value = Piece(kind, repr(kind))
        if self._rng.random() < 0.5:
            value = self._input(w.kind, lambda rng, _: rng.choice(w.kinds))
        words, sign = self._rng.choice([("is", "=="), ("is", "=="), ("is not", "!=")])
        return Piece(f"{w.kind} {words} {value.words}", f"row['{w.kind}'] {sign} {value.code}")

    def _has_count(self):
        w = self.words
        limit = self._number("limit", 8, 22)
        if self._rng.random() < 0.25:
            self._needs_group = True
            limit = Piece(f"the {w.group}'s allowance", f"{w.group}_record['allowance']")
        return self._compared(w.count, f"row['{w.count}']", limit)

    def _has_price(self):
        price = self.words.price
        return self._compared(price, f"row['{price}']", self._number("budget", 25, 65))

    def _has_day(self):
        day = self._today() if self._rng.random() < 0.5 else self._day("cutoff")
        words, sign = self._rng.choice([("before", "<"), ("after", ">"), ("on or before", "<=")])
        field = self.words.day
        return Piece(
            f"{_spoken(field)} is {words} {day.words}", f"row['{field}'] {sign} {day.code}"
        )

    def _has_flag(self):
        flag = self.words.flag
        words, code = self._rng.choice([("", ""), ("not ", "not ")])
        return Piece(f"record is {words}marked {flag}", f"{code}row['{flag}']")

    def _has_score(self):
        w = self.words
        code = f"get_{w.detail}({self._id})['{w.score}']"
        return self._compared(w.score, code, self._number("threshold", 8, 22))

    def _has_person(self):
        field, name = self.words.person, self._input("absentee", lambda rng, _: rng.choice(PEOPLE))
        return Piece(f"{field} is not {name.words}", f"row['{field}'] != {name.code}")

    # What is done to a row

    def _action(self):
        return self._fresh(
            self._mark, self._flag, self._recount, self._move, self._bill, self._tell, self._file
        )

    def _mark(self):
        w = self.words
        return Piece(f"{w.verb} it", f"{w.verb}_{w.item}({self._id})")

    def _flag(self):
        reason = self._rng.choice(["Needs a second look", "Audit", "On hold"])
        code = f"flag_{self.words.item}({self._id}, {reason!r})"
        return Piece(f'flag it with the reason "{reason}"', code)

    def _recount(self):
        count, step = self.words.count, self._number("step", 2, 9)
        words, code = self._rng.choice([
            (f"raise its {count} by {step.words}", f"row['{count}'] + {step.code}"),
            (f"set its {count} to {step.words}", step.code),
            (f"multiply its {count} by {step.words}", f"row['{count}'] * {step.code}"),
            (f"lower its {count} by {step.words}, but not below 1",
             f"max(1, row['{count}'] - {step.code})"),
        ])  # fmt: skip
        return Piece(words, f"set_{count}({self._id}, {code})")

    def _move(self):
        field, style = self.words.day, self._rng.randrange(3)
        if style == 0:
            day = self._day("new_day")
            words, code = f"to {day.words}", day.code
        else:
            span = self._span()
            start = f"row['{field}']" if style == 1 else self._today().code
            words = f"{span.words} later" if style == 1 else f"to {span.words} from today"
            code = f"str(date.fromisoformat({start}) + timedelta(days={span.code}))"
        return Piece(f"move its {_spoken(field)} {words}", f"move_{field}({self._id}, {code})")

    def _bill(self):
        w, extra = self.words, self._number("extra", 5, 25)
        price, count = f"row['{w.price}']", f"row['{w.count}']"
        words, code = self._rng.choice([
            (f"its {w.price} times its {w.count}", f"{price} * {count}"),
            (f"its {w.price} plus {extra.words}", f"{price} + {extra.code}"),
            (f"its {w.price} times its {w.count}, plus {extra.words}",
             f"{price} * {count} + {extra.code}"),
            (f"{extra.words} percent of its {w.count}", f"{count} * {extra.code} / 100"),
        ])  # fmt: skip
        code = f"bill_{w.item}({self._id}, round({code}, 2))"
        return Piece(f"bill {words}, rounded to 2 decimals", code)

    def _tell(self):
        w = self.words
        text = self._rng.choice([
            self._template("Hello ", self._slot(w.person), ", please call ", self._group()),
            self._template(self._slot(f"{w.item}_id"), " is down for ", self._slot(w.day)),
            self._template(f"Please check your {w.item} ", self._slot(f"{w.item}_id")),
        ])  # fmt: skip
        code = f"send_message(find_email(row['{w.person}']), {text.code})"
        return Piece(f"send its {w.person} the message {text.words}", code)

    def _file(self):
        w = self.words
        title = self._template("Follow up ", self._slot(f"{w.item}_id"))
        code = f"opened = open_{w.case}({title.code})\nattach_{w.item}(opened, {self._id})"
        return Piece(f"open a {w.case} titled {title.words} and attach the {w.item} to that", code)

    def _handling(self):
        """One or two actions, perhaps behind a condition. The words end in a full stop."""
        one, style = self._action(), self._rng.choices(range(6), [6, 2, 3, 2, 1, 1])[0]
        if style == 0:
            return Piece(f"{one.words}.", one.code)
        other = self._action()
        if style == 1:
            return Piece(f"{one.words}, then {other.words}.", f"{one.code}\n{other.code}")
        if style == 5:
            asked = self._input("thorough", lambda rng, _: rng.choice(["yes", "no"]))
            words = f"{one.words}. Thorough: {asked.words}. If that is yes, also {other.words}."
            return Piece(words, f"{one.code}\nif thorough == 'yes':\n{_inside(other.code)}")
        test = self._test()
        if style == 2:
            words = f"if its {test.words}, {one.words}; otherwise {other.words}."
            return Piece(words, _either(test.code, one.code, other.code))
        # The optional step comes first, so that no write has changed what its test reads.
        if style == 3:
            words = f"if its {test.words}, first {other.words}. In any case, {one.words}."
            return Piece(words, f"if {test.code}:\n{_inside(other.code)}\n{one.code}")
        words = f"{one.words}, unless its {test.words}."
        return Piece(words, f"if not ({test.code}):\n{_inside(one.code)}")

    # Whole programs

    def _rows(self):
        w = self.words
        tests = [self._test() for _ in range(self._rng.choice([0, 1, 1, 1, 2]))]
        whose = " and".join(f" whose {test.words}" for test in tests)
        codes = [test.code for test in tests]
        given = {"name": w.group, "id": f"{w.group}_record['{w.group}_id']", "all": ""}
        if self.layout.listing == "all":
            codes.insert(0, f"row['{w.group}'] == {w.group}")
        code = f"list_{w.item}s({given[self.layout.listing]})"
        if codes:
            code = f"listed = {code}\nrows = [row for row in listed if {' and '.join(codes)}]"
        return Piece(
            f"{w.item}s of the {w.group} {{{w.group}}}{whose}", code if codes else f"rows = {code}"
        )

    def _loop(self, rows):
        handling, answer = self._handling(), self._answer(self._summaries())
        return Piece(
            f"Take the {rows}. For each one, {handling.words} {answer.words}",
            f"for row in rows:\n{_inside(handling.code)}\n{answer.code}",
        )

    def _pick(self, rows):
        w = self.words
        score = f"get_{w.detail}({self._id})['{w.score}']"
        field, key, ends = self._rng.choice([
            (w.count, f"row['{w.count}']", ("lowest", "highest")),
            (w.price, f"row['{w.price}']", ("lowest", "highest")),
            (w.day, f"row['{w.day}']", ("earliest", "latest")),
            (w.score, score, ("lowest", "highest")),
        ])  # fmt: skip
        end, function = self._rng.choice(list(zip(ends, ("min", "max"), strict=True)))
        handling = self._handling()
        answer = self._answer([Piece(f"its {w.item} id", self._id), self._summaries()[0]])
        words = f"Of the {rows}, take the one with the {end} {_spoken(field)}: {handling.words}"
        code = f"row = {function}(rows, key=lambda row: {key})\n{handling.code}"
        if self._rng.random() < 0.25:
            words += ' If there is none, do nothing and answer "none". Else:'
            code = _either("not rows", "final_answer('none')", f"{code}\n{answer.code}")
            return Piece(f"{words} {answer.words}", code)
        return Piece(f"{words} {answer.words}", f"{code}\n{answer.code}")

    def _total(self, rows):
        """A figure over the rows: the answer, or reported, perhaps on a condition."""
        style = self._rng.randrange(3)
        if style == 0:
            figure = self._rng.choice(self._summaries())
            words = f"Look at the {rows}. Answer with {figure.words}."
            return Piece(words, f"final_answer({figure.code})")
        figure, low, high = self._rng.choice(
            list(zip(self._summaries(), (1, 15), (3, 60), strict=False))
        )
        manager = self._input("manager", lambda rng, _: rng.choice(PEOPLE))
        text = self._template(self._group(), " stands at ", Piece("<that figure>", "figure"))
        words = f"send {manager.words} the message {text.words}."
        code = f"send_message(find_email(manager), {text.code})"
        if style == 2:
            test = self._compared("it", "figure", self._number("mark", low, high))
            words, code = f"If {test.words}, {words}", f"if {test.code}:\n{_inside(code)}"
        answer = self._answer([Piece("that figure", "figure")])
        return Piece(
            f"Look at the {rows}, and work out {figure.words}. {words[0].upper()}{words[1:]} "
            f"{answer.words}",
            f"figure = {figure.code}\n{code}\n{answer.code}",
        )

    def _gather(self, rows):
        """One write whose result feeds a loop of others."""
        w = self.words
        title = self._template("Round-up for ", self._group())
        answer = self._answer([Piece(f"the {w.case}'s id", "opened"), *self._summaries()])
        return Piece(
            f"Open a {w.case} titled {title.words}, and attach to it all the {rows}. "
            f"{answer.words}",
            f"opened = open_{w.case}({title.code})\n"
            f"for row in rows:\n    attach_{w.item}(opened, {self._id})\n{answer.code}",
        )

    def _summaries(self):
        w = self.words
        return [
            Piece(f"the number of those {w.item}s", "len(rows)"),
            Piece(
                f"their total {w.count} before any change", f"sum(row['{w.count}'] for row in rows)"
            ),
            Piece("a sorted list of their ids", f"sorted({self._id} for row in rows)"),
        ]

    def _answer(self, computed):
        if self._rng.random() < 0.5:
            return Piece('Answer "done".', "final_answer('done')")
        value = self._rng.choice(computed)
        return Piece(f"Answer with {value.words}.", f"final_answer({value.code})")


def _spoken(field):
    return field.replace("_", " ")


def _inside(code):
    return indent(code, "    ")


def _either(test, then, otherwise):
    return f"if {test}:\n{_inside(then)}\nelse:\n{_inside(otherwise)}"
