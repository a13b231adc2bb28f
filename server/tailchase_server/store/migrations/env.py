"""Alembic runs this file to migrate."""

from alembic import context

from tailchase_server.store.schema import VERSION_TABLE

context.configure(
    context.config.attributes["connection"], version_table=VERSION_TABLE, transactional_ddl=True
)
context.run_migrations()
