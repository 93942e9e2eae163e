from freeze.runtime import Answer, decide


class Verdict(Answer):
    pay: bool


def settle(state, tools):
    if state.amount < 0 and not decide(Verdict, "Pay?", evidence={"claim": state.claim}).pay:
        return {"output": 0}
    tools.pay(claim=state.claim, amount=state.amount, day=state.day)
    return {"output": state.amount}
