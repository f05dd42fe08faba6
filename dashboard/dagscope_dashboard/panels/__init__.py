"""Parts of pages, which draw themselves with Streamlit."""
