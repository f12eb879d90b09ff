from swarmlag.cli import app

app(prog_name="swarmlag")
