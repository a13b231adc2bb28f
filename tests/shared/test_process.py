import pytest

from tailchase_shared.process import without_secrets


@pytest.mark.parametrize(
    "name",
    [
        "TAILCHASE_PASSWORD",
        "TAILCHASE_DATABASE",
        "TAILCHASE_CONFIG",
        "TAILCHASE_BOT",
        "TAILCHASE_HOMEWORK_KEY",
        "PGPASSWORD",
        "PGPASSFILE",
        "POSTGRES_PASSWORD",
        "DATABASE_URL",
        "class_password",
    ],
)
def test_a_variable_that_may_hold_a_password_is_held_back(name):
    assert without_secrets({name: "sesame"}) == {}


def test_a_database_url_is_held_back_under_any_name():
    assert without_secrets({"DB": "postgresql+psycopg://ada:sesame@db/scores"}) == {}


def test_what_a_child_needs_is_passed_on():
    names = ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR", "TAILCHASE_HOME", "TAILCHASE_NO_PRECOMPILE")
    variables = dict.fromkeys(names, "1")
    assert without_secrets(variables) == variables
