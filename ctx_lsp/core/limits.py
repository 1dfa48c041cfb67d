"""How large things may be. Commands, imports and sync all hold to these."""

LONGEST_ID = 64
LONGEST_NAME = 1024  # of a mark, task, snapshot or mode, and a value's key
LONGEST_OWNER = 255
LONGEST_PATH = 4096
LONGEST_NOTE = 20_000
LONGEST_CODE = 10_000  # a breakpoint's condition or message
DEEPEST_LAYOUT = 32
MOST_FILES = 2000  # in a task; older ones are let go
