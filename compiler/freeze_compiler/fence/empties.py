"""A write that is made from a list, where no run's list was empty and no code asks."""

from collections.abc import Iterator

from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called
from freeze_compiler.fence.survey import Survey, as_before


def empty_lists(survey: Survey) -> Iterator[Change]:
    script, usage = survey.script, survey.usage
    for point in (one for one in survey.points if not one.place.within):
        writes = (it for it in point.acts if script.is_write(called(it)))
        direct = [it for it in writes if script.place_of[it] is point.place]
        sources = {it for name in script.flow.of(*direct).uses for it in usage.made_of(name)}
        sized = {name for name in sources if min(point.values.get(f"len({name})", [0]))}
        lists = {it for it in sized if not any(text.startswith(f"{it}['") for text in point.values)}
        if not any(map(usage.tests, lists)):
            earlier = {it for name in lists for it in usage.made_of(name) - {name}}
            varied = (
                it
                for it in lists - earlier
                if usage.made_of(it) != {it} or (it,) in survey.from_outside
            )
            for name in sorted(it for it in varied if point.is_new(it, "not empty")):
                yield as_before(point.place, f"len({name})", f"{name} not to be empty")
