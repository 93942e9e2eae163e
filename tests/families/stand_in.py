"""A model that answers one case's true judgements and nothing else."""

import json
import re

import freeze

REMARKS = {"explanation", "reason", "reasoning", "thought", "why"}


class StandIn:
    def __init__(self, judgements, places=()):
        self.judgements = judgements
        self.places = list(places)

    def complete(self, messages, *, schema=None):
        schema = schema or {}
        known = self.answers_about(messages)
        answer = {}
        for name, field in schema.get("properties", {}).items():
            forms = alternatives(field, schema)
            options = [option for form in forms for option in form.get("enum", ())]
            lists = [form for form in forms if form.get("type") == "array"]
            if name in REMARKS:
                answer[name] = "The text says so."
            elif lists and self.places:
                item = alternatives(lists[0].get("items", {}), schema)[0]
                answer[name] = item.get("enum", self.places)
            elif chosen := [value for value in known.values() if value in options]:
                answer[name] = chosen[0]
            elif name in known:
                answer[name] = known[name]
            elif known and any(form.get("type") == "null" for form in forms):
                answer[name] = None
        if answer.keys() <= REMARKS or not answer.keys() >= set(schema.get("required", ())):
            raise freeze.ModelUnavailable("this is not one of the case's judgements")
        return freeze.Reply(text=json.dumps(answer))

    def answers_about(self, messages):
        """Evidence follows the examples, so the last text shown is the one to judge."""
        prompt = squeezed(str(messages))
        shown = [text for text in self.judgements if squeezed(text) in prompt]
        last = max(shown, key=lambda text: prompt.rindex(squeezed(text)), default=None)
        return self.judgements.get(last, {})


def squeezed(text):
    """Letters and digits only, so that quoting and wrapping do not hide a text."""
    return re.sub(r"\\+[nt]|[\W_]", "", text).lower()


def alternatives(field, schema):
    if reference := field.get("$ref"):
        return alternatives(schema["$defs"][reference.split("/")[-1]], schema)
    if "anyOf" in field:
        return [form for part in field["anyOf"] for form in alternatives(part, schema)]
    return [field]
