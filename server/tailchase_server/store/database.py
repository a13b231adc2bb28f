"""Opening SQLite or PostgreSQL, and transactions whose failures can be shown to anyone."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy import URL, Connection, exc
from sqlalchemy.dialects import postgresql, sqlite

from tailchase_server.store import schema
from tailchase_server.store.results import StoreError

_POSTGRES_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")
# The URL's own parameters override these.
_POSTGRES_DEFAULTS = {
    "application_name": "tailchase",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
}
# Those that hold any name. SQL_ASCII keeps whatever bytes it is sent.
_POSTGRES_ENCODINGS = ("UTF8", "SQL_ASCII")
# A node that freezes in a transaction must not keep a player's row from the other nodes.
_ABANDON_FROZEN = "SET idle_in_transaction_session_timeout = '5s'"
_MIGRATION_LOCK = int.from_bytes(b"tailchas")
_SQLITE_BUSY_SECONDS = 10
_PRIVATE = 0o600
_VERSIONS = sa.table(schema.VERSION_TABLE, sa.column("version_num"))
_VERSION = sa.select(_VERSIONS)
_NOW = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400)",
    "postgresql": "CAST(extract(epoch FROM statement_timestamp()) AS double precision)",
}


class RejectedError(StoreError):
    """The database works, and will never take these values."""


class Database:
    """Checked and migrated when first used. Threads may share it.

    Only that first use can create it. One that goes missing later is not replaced by an empty one,
    which would have another site key and none of the scores.
    """

    def __init__(self, location: Path | str, *, create: bool = True) -> None:
        """A path is an SQLite file, and text is a PostgreSQL URL. Raises StoreError."""
        self._file = location if isinstance(location, Path) else None
        self._opening = threading.Lock()
        self._open, self._create = False, create
        if isinstance(location, Path):
            self.name, self._passwords = str(location), []
            self._engine = _sqlite_engine(location)
        else:
            url = _postgres_url(location)
            self.name = str(URL.create("postgresql", None, None, url.host, url.port, url.database))
            self._passwords = [url.password or "", *url.normalized_query.get("password", ())]
            self._engine = _postgres_engine(url)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Raises StoreError."""
        with self._explained():
            self._ensure_open()
            with self._transaction("DEFERRED") as connection:
                yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Raises StoreError."""
        with self._explained():
            self._ensure_open()
            with self._transaction("IMMEDIATE") as connection:
                # A newer release may have migrated it since it was opened.
                if (version := connection.scalar(_VERSION)) != schema.VERSION:
                    raise self._too_new(version)
                yield connection

    def check_writing(self) -> None:
        """Raise StoreError unless a write works. It changes nothing."""
        with self.writing() as connection:
            connection.execute(_VERSIONS.insert().values(version_num=secrets.token_hex(8)))
            connection.rollback()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, sqlite_mode: str) -> Iterator[Connection]:
        if self._file is not None and not self._create and _is_blank(self._file):
            self._open = False
            raise self._gone()
        with self._engine.begin() as connection:
            if self._file is not None:
                connection.exec_driver_sql(f"BEGIN {sqlite_mode}")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.DataError, exc.IntegrityError) as error:
            raise RejectedError(f"{self.name} refused a value: {self._words(error)}.") from None
        except exc.DBAPIError as error:
            if self._file is not None and not isinstance(error, exc.OperationalError):
                self._open = False
                raise self._damaged(self._words(error)) from None
            raise StoreError(
                f"Cannot use the database {self.name}: {self._words(error)}."
            ) from None
        except OSError as error:
            raise StoreError(f"Cannot use the database {self.name}: {error.strerror}.") from None

    def _words(self, error: exc.DBAPIError) -> str:
        words = str(error.orig)
        for password in filter(None, self._passwords):
            words = words.replace(password, "***")
        return " ".join(words.partition("\n")[0].split()).rstrip(".")

    def _ensure_open(self) -> None:
        with self._opening:
            if not self._open:
                if self._file is not None and self._create and _is_blank(self._file):
                    _create_privately(self._file)
                if not self._up_to_date():
                    self._migrate()
                self._open, self._create = True, False

    def _check_encoding(self, connection: Connection) -> None:
        """Only for a new database. One that holds scores opens whatever its encoding."""
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in _POSTGRES_ENCODINGS:
            raise StoreError(
                f"The database {self.name} has the encoding {encoding}, which cannot hold every "
                "player's name. Use one made with: createdb --encoding UTF8 --template template0"
            )

    def _up_to_date(self) -> bool:
        """Only reads. Raises StoreError if the database must be left alone."""
        with self._transaction("DEFERRED") as connection:
            # In this order, since another node may be creating the tables just now.
            version = _version(connection)
            tables = set(sa.inspect(connection).get_table_names())
            if self._file is not None:
                if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                    raise self._damaged("it fails SQLite's check")
                if tables and schema.VERSION_TABLE not in tables:
                    raise self._damaged("it holds another program's tables")
            if version != schema.VERSION:
                return False
            if missing := schema.metadata.tables.keys() - tables:
                raise self._damaged(f"the table {min(missing)} is missing")
            return True

    def _migrate(self) -> None:
        # Alembic takes longer to import than all the rest, and is seldom needed.
        from tailchase_server.store import migrations

        with self._transaction("IMMEDIATE") as connection:
            if self._file is None:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            version = _version(connection)
            if version is None and not self._create:
                raise self._gone()
            if version is None and self._file is None:
                self._check_encoding(connection)
            if version is not None and version not in migrations.known_versions():
                raise self._too_new(version)
            migrations.upgrade(connection)

    def _too_new(self, version: object) -> StoreError:
        return StoreError(
            f"The database {self.name} is from a newer release of Tailchase (schema {version}), "
            "and was left untouched. Upgrade Tailchase."
        )

    def _gone(self) -> StoreError:
        return StoreError(
            f"The database {self.name} has been moved, deleted or emptied. "
            "Put it back, or restart to start afresh."
        )

    def _damaged(self, how: str) -> StoreError:
        return StoreError(
            f"The database {self.name} is damaged ({how}), and was left untouched. "
            "Restore a backup, or move it away to start afresh."
        )


def upsert(connection: Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take ON CONFLICT."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def now(connection: Connection) -> sa.ColumnElement[Any]:
    """Unix time by the database's clock, which is the only one that all nodes share."""
    return sa.literal_column(_NOW[connection.dialect.name], sa.Double)


def _version(connection: Connection) -> str | None:
    migrated = sa.inspect(connection).has_table(schema.VERSION_TABLE)
    return connection.scalar(_VERSION) if migrated else None


def _is_blank(file: Path) -> bool:
    return not file.exists() or file.stat().st_size == 0


def _create_privately(file: Path) -> None:
    """It will hold the site's key."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(_PRIVATE)
    # For an empty file that was there already. Some file systems have no modes to set.
    with suppress(PermissionError):
        file.chmod(_PRIVATE)


def _sqlite_engine(file: Path) -> sa.Engine:
    # With mode=rw, SQLite never creates the file, which it would let everyone read.
    uri = f"file:{quote(bytes(file.absolute()), safe='')}"
    engine = sa.create_engine(
        URL.create("sqlite", database=uri, query={"mode": "rw", "uri": "true"}),
        # The driver's own BEGIN comes too late to take the write lock, and never before DDL.
        connect_args={"isolation_level": None, "timeout": _SQLITE_BUSY_SECONDS},
        # An open file would follow a damaged database that is moved away.
        poolclass=sa.NullPool,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = EXTRA")

    return engine


def _postgres_url(text: str) -> URL:
    # With a second @, part of the password would be taken for the host, and shown.
    with suppress(exc.ArgumentError, ValueError):
        url = sa.make_url(text.strip())
        misread = "@" in f"{url.host}{url.database}" or text.count("@") > 1
        if url.drivername in _POSTGRES_SCHEMES and not misread:
            url = url.set(drivername="postgresql+psycopg")
            return url.set(query={**_POSTGRES_DEFAULTS, **url.query, "client_encoding": "utf8"})
    raise StoreError(
        "--database takes a URL like postgresql://USER:PASSWORD@HOST:PORT/NAME. "
        "In the password, write @ as %40."
    )


def _postgres_engine(url: URL) -> sa.Engine:
    try:
        engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise StoreError(
            "PostgreSQL needs its driver. Install Tailchase with the postgres extra, "
            'or: pip install "psycopg[binary]"'
        ) from None

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        connection.execute(_ABANDON_FROZEN)
        connection.commit()

    return engine
