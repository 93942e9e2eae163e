"""What freeze takes from its process and machine: threads, files, settings and extras."""
