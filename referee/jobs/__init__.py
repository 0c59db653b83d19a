"""Running a `moose` command for a page, in a process of its own."""
