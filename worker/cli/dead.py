"""`tweetnorm dead`"""

import click

from worker.cli.display import letter_line
from worker.cli.stream_options import Complaints, connection_options, name_options, stream_command
from worker.stream.cluster import Cluster
from worker.stream.dead_letters import DeadLetters
from worker.stream.settings import Connection, Names
from worker.terminal import printable_lines


@click.command()
@click.option("--resend", is_flag=True, help="Send the records back to the input topic, each once.")
@click.option("--all", "include_resent", is_flag=True, help="Include letters that were sent back before.")
@click.option("--recent", is_flag=True, help="With --resend, leave out letters that are over a week old.")
@click.option("--json", "as_json", is_flag=True, help="List the letters whole, as JSON Lines.")
@stream_command
@connection_options
@name_options
def dead(
    resend: bool, include_resent: bool, recent: bool, as_json: bool, connection: Connection, names: Names
) -> None:
    """List the records that workers could not use, or send them back once the cause is mended.

    \b
    Example:
      tweetnorm dead
      tweetnorm dead --resend
    """
    complain = Complaints()
    letters = DeadLetters(Cluster(connection), names, include_resent, complain)
    if resend:
        sent, repeats = letters.resend(recent)
        left_out = f" Left out {repeats:,} letters whose records had gone before." if repeats else ""
        click.echo(f"Sent {sent:,} records back to {names.input_topic}.{left_out}", err=True)
        complain.settle("were not sent back")
        return
    count = 0
    for letter in letters:
        click.echo(printable_lines(letter.to_bytes().decode()) if as_json else letter_line(letter))
        count += 1
    click.echo(f"{count:,} dead letters in {names.dead_topic}.", err=True)
    complain.settle("could not be read")
