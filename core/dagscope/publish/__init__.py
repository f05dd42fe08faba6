"""What leaves dagscope: tables, the figure, the report, the script and the saved analysis."""
