"""The pages: each is widgets, a cached call and a figure."""
