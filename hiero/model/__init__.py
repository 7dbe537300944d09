"""The model folder, the training pipeline that fills it, and the translator that reads it."""
