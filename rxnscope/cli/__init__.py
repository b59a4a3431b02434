"""The `rxnscope` command. Commands import the engine when they run, so that help is instant."""

from typing import Any

import click

from rxnscope.cli import app, build, collections, reactions, train, yields
from rxnscope.errors import RxnscopeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RxnscopeError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    "rxnscope",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="rxnscope")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Explore reaction space. With no command, opens the app.

    INPUT is one reaction SMILES in quotes, a file, or - for standard input.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(app.app)


_GROUPS = collections.collection, yields.yield_, train.train
for _command in (app.app, *reactions.COMMANDS, *_GROUPS, build.build_library):
    main.add_command(_command)
