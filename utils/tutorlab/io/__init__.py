"""Reading and writing files: users' tables, the project's data, public data sets and progress bars."""
