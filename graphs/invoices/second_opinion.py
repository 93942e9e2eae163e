# A second opinion: another program that fits the recorded runs. A write is made, or an answer
# given, only if the graph and this script both want it. It runs in the sandbox on the graph's
# reads and judgements, and its own writes are never made.
#
# If you change what the graph does, change this too, or delete the file to do without it.
#
# Inputs are variables and tools are functions, which no checker can see.
# ruff: noqa
# mypy: ignore-errors

import re
from decimal import Decimal


def only_match(pattern, text, what):
    found = re.findall(pattern, text, re.MULTILINE)
    if len(found) != 1:
        raise ValueError(f"The invoice has {len(found)} lines with {what}.")
    return found[0]


document = open_document(invoice)
number = only_match(r"^Against delivery (\S+)", document, "a delivery")
amount = only_match(r"Please pay +£([\d,]+\.\d\d) *$", document, "a sum to pay")
asked = Decimal(amount.replace(",", ""))
goods = find_delivery(number)["goods"]
variance = asked - sum(line["quantity"] * line["unit_price"] for line in goods)

if variance:
    treatment = decide(
        "By the supplier's remarks, do we absorb the variance, as a cost that we brought on "
        "ourselves, or reclaim it?",
        ["absorb", "reclaim"],
        document=document,
    )
post_payable(invoice, number, asked)
if variance:
    book_variance(invoice, variance, treatment)
final_answer(variance)
