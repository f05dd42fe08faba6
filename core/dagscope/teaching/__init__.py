"""The experiments behind the Learn page. All their data is simulated."""
