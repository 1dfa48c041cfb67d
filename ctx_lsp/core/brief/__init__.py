"""The answer to "where was I?": what goes into it, and how it is made to fit a budget."""
