from argosy.cli.main import main

main(prog_name="argosy")
