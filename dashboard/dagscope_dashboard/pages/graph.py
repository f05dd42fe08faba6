import streamlit as st

st.title("Graph")
