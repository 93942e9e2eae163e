"""What carries runs on for the commands: one run, a batch, an agent, a server or a worker."""
