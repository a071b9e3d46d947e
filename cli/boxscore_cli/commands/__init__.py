"""One module for each command, or family of commands. Each imports heavy things as it runs."""
