"""A stack opened in place into its parts. It works from `Numbers`, so any kind of stack can be opened."""
