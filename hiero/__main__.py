from hiero.cli.main import main

main()
