"""LangGraph's own suite for checkpointers, on ours."""

import asyncio

import pytest
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.conformance.capabilities import BASE_CAPABILITIES

from freeze.journal.store import Store
from freeze.journal.store.saver import Saver


@pytest.mark.each_store
@pytest.mark.parametrize("capability", sorted(each.value for each in BASE_CAPABILITIES))
def test_the_checkpointer_conforms(store, capability):
    @checkpointer_test(name="freeze")
    async def saver():
        yield Saver(Store(store))

    result = asyncio.run(validate(saver, capabilities={capability})).results[capability]
    assert result.failures == []
    assert result.tests_passed > 0
