from aicode.app.cli import main

main()
