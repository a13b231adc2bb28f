import pytest

from tailchase_shared.process import without_secrets


@pytest.mark.parametrize(
    "name",
    [
        "TAILCHASE_PASSWORD",
        "TAILCHASE_DATABASE",
        "TAILCHASE_ladder-key",
        "TAILCHASE_BOT",
        "PGPASSWORD",
        "POSTGRES_PASSWORD",
    ],
)
def test_a_servers_password_is_held_back_with_its_copies(name):
    assert without_secrets({name: "sesame", "COPY": "sesame"}) == {}


def test_the_password_in_the_databases_url_is_held_back():
    variables = {"TAILCHASE_DATABASE": "postgresql://ada:sesame@db/scores", "DB_PASS": "sesame"}
    assert without_secrets(variables) == {}


def test_an_authors_own_variables_are_passed_on():
    names = ("TAILCHASE_DEPTH", "TAILCHASE_BOT_DEBUG", "MLFLOW_TRACKING_PASSWORD", "PGZERO")
    variables = dict.fromkeys(names, "mine") | {"DATABASE_URL": "postgresql://me:mine@db/moves"}
    variables |= {"TAILCHASE_PASSWORD": "", "EMPTY": ""}
    assert without_secrets(variables) == variables
