from tutorlab.cli import main

main()
