"""The pieces that pages are made of. Streamlit is used only here, in pages/ and in app.py."""
