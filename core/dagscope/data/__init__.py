"""Reading, checking and preparing data; examples and simulation."""
