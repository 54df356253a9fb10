"""The `skin-detection` command, one file a subcommand."""
