"""A branch to review and a program to debug, in a repository from `make_project`."""

import subprocess

# Stepping into line 3 of main.py leads through the other files in turn.
PROGRAM = {
    "main.py": "import first\n\nfirst.run()\n",
    "first.py": "import second\ndef run():\n    second.run()\n",
    "second.py": "import third\ndef run():\n    third.run()\n",
    "third.py": "def run():\n    return 1\n",
}


def git(project, *arguments):
    subprocess.run(["git", *arguments], cwd=project, check=True, capture_output=True)


def write_files(project, files):
    for name, text in files.items():
        (project / name).write_text(text)


def change_lines(path, *numbers):
    lines = path.read_text().split("\n")
    for number in numbers:
        lines[number - 1] += "  # changed"
    path.write_text("\n".join(lines))


def start_feature(project):
    """Checks out the branch `feat`, which has changed cart.py:5, cart.py:62 and tax.py:32."""
    git(project, "checkout", "-b", "feat")
    change_lines(project / "cart.py", 5, 62)
    change_lines(project / "tax.py", 32)
    git(project, "commit", "-am", "Change the cart")
