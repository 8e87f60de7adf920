"""A module per subcommand, each with a `run` that takes the parsed arguments."""
