"""Translation rules: extraction, scoring, storage and look-up."""
