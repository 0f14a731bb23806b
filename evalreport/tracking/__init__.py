"""A run among other runs: gates, history, the output folder and files for CI."""
