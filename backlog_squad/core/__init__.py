"""The spec, events, errors and text. No I/O and no LangChain."""
