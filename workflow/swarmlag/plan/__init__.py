"""What the Snakefile needs to know of a study: its files, jobs and their recipes."""
