"""Pure functions from results to plotly or pyvis figures. No Streamlit."""
