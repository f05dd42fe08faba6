"""The dagscope dashboard and command line."""
