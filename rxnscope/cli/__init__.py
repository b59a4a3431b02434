"""The `rxnscope` command. Commands import the engine when they run, so that help is instant."""

import atexit
import errno
import gc
import os
import sys
from typing import Any

import click

from rxnscope.cli import app, build, collections, options, reactions, train, yields
from rxnscope.errors import RxnscopeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except RxnscopeError as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            options.say("\nInterrupted. Nothing stored was changed; a long job resumes when rerun.")
            raise SystemExit(130) from None
        except BrokenPipeError:  # `| head`, which click ends quietly
            raise
        except OSError as error:
            if error.errno == errno.ENOSPC:  # or Python would try to flush it again as it exits
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory for this.") from None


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


def run() -> None:
    """The entry point. Imports make a million objects that live to the end, and the collector
    would walk over them again and again as they load, and once more on leaving."""
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    main()


_GROUPS = collections.collection, yields.yield_, train.train
for _command in (app.app, *reactions.COMMANDS, *_GROUPS, build.build_library):
    main.add_command(_command)
