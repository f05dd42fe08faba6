"""Learned graphs: the result, knowledge, stability, comparison and file formats."""
