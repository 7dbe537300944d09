"""The HTTP server: LibreTranslate's API, and the workbench page."""
