from mandram.cli import main

main()
