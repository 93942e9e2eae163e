def light_lamps(state, tools):
    dark = set(tools.dark_lamps())
    for lamp in sorted(dark) if state.in_order else dark:
        tools.light(lamp=lamp)
    return {"dark": tools.dark_lamps()}


def report(state, tools):
    tools.ring_bell()
    return {"output": state.dark}
