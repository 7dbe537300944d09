"""The files that decoders are run with, in the dialects of cdec, Moses and Joshua."""
