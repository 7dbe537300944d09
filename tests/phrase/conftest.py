from tests.decode.conftest import grammar_of, model_of  # noqa: F401
