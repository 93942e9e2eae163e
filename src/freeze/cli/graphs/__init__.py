"""What the commands that compile, test and review a graph share."""
