"""What lies on disk: roots, paths, git and configuration files."""
