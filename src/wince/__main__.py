from wince.cli import main

main()
