"""The Streamlit app. Pages read inputs, call the engine and draw; no chemistry lives here."""
