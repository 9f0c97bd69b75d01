from sawah.cli import main

main()
