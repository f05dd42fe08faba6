"""The subcommands of ``dagscope``. They import the core only when run, so that help is instant."""
