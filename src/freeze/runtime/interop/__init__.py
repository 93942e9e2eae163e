"""A loaded graph inside other programs: invoked, streamed, nested, or as an agent's tool."""
