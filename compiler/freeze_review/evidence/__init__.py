"""What the recorded runs bear out of the code as it stands. An edited graph gets a `rehearsal`."""
