"""The stages of training, one kind to a file. `hiero.model.work` says what a stage is, and `training` joins them up."""
