"""The `skin-detection` command, with one module per subcommand."""
