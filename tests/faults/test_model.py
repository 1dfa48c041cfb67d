"""Random edits, jumps, switches and restarts in several windows, against a plain reference model.

Every line is unique, so the model keeps a place as the text of its line.
"""

import random
from collections import defaultdict

import pytest

from tests.support.workspace import code, point, where

NAMES = ("a.py", "b.py", "c.py")


class World:
    def __init__(self, workspace, chance):
        self.workspace, self.chance = workspace, chance
        workspace.files(*NAMES)
        self.lines = {name: code(name[0]).splitlines(keepends=True) for name in NAMES}
        self.trails = defaultdict(list)  # by task; a stop is [file, line's text]
        self.writers = {}  # by a stop's id(), the editor that last wrote it
        self.cursors = defaultdict(dict)  # by task, then by file in order of use
        self.marks = {}
        self.windows = []

    def at(self, place):
        return place[0], self.lines[place[0]].index(place[1])

    def anywhere(self):
        name = self.chance.choice(NAMES)
        return name, self.chance.choice(self.lines[name])


class Window:
    def __init__(self, world):
        self.world, self.editor = world, world.workspace.editor()
        self.enter("default")

    def enter(self, task):
        self.task, self.stack = task, list(self.world.trails[task])
        self.index, self.cursor = len(self.stack) - 1, None

    def arrive(self, place):
        self.cursor, files = tuple(place), self.world.cursors[self.task]
        files.pop(place[0], None)
        files[place[0]] = self.cursor

    def push(self, place):
        self.stack[self.index + 1 :] = [stop := list(place)]
        self.index += 1
        self.record(stop)

    def record(self, stop):
        self.world.trails[self.task].append(stop)
        self.world.writers[id(stop)] = self.editor
        self.arrive(stop)

    def jump(self):
        self.push(place := self.world.anywhere())
        self.editor.move(*self.world.at(place), jump=True)

    def step(self):
        if self.cursor:
            name, row = self.world.at(self.cursor)
            row = max(0, row - self.world.chance.randint(1, 10))
            stop, moved = self.stack[self.index], [name, self.world.lines[name][row]]
            others = [window.editor for window in self.world.windows if window is not self]
            if self.world.writers[id(stop)] in others:
                self.stack[self.index] = moved
                self.record(moved)
            else:
                stop[:], self.world.writers[id(stop)] = moved, self.editor
                self.arrive(stop)
            self.editor.move(name, row)

    def walk(self):
        way = self.world.chance.choice((-1, -1, 1))
        first = self.index + (way if self.cursor or way > 0 else 0)
        ahead = range(first, len(self.stack) if way > 0 else -1, way)
        index = next((i for i in ahead if tuple(self.stack[i]) != self.cursor), None)
        landed = self.editor.go("ctx.back" if way < 0 else "ctx.forward")
        assert landed == (None if index is None else self.world.at(self.stack[index]))
        if index is not None:
            self.index = index
            self.arrive(self.stack[index])

    def mark(self):
        name, place = self.world.chance.choice("12xy"), self.world.anywhere()
        self.world.marks[name, self.task if name.isdigit() else None] = place
        self.jump()
        self.editor.run(
            "ctx.mark.set",
            name=name,
            uri=self.editor.uri(place[0]),
            position=point(self.world.at(place)[1]),
        )

    def edit(self):
        """Saves it, and the other windows reload."""
        self.jump()
        name, row = self.world.at(self.cursor)
        new = f"added({self.world.chance.random()})\n"
        self.world.lines[name].insert(row, new)
        self.editor.edit(name, new, (row, 0))
        self.editor.status()
        self.editor.save(name, text := "".join(self.world.lines[name]))
        for other in self.world.windows:
            if other is not self and other.editor.uri(name) in other.editor.open_uris:
                other.editor.edit(name, text)
                other.editor.status()

    def switch(self):
        task = self.world.chance.choice(
            [task for task in ("default", "A", "B") if task != self.task]
        )
        files = [self.world.at(place) for place in self.world.cursors[task].values()]
        before = len(self.editor.shown)
        self.editor.run("ctx.task.switch", name=task)
        assert self.editor.shown_since(before) == files
        self.enter(task)
        self.editor.notify("ctx/didMoveCursor", {"uri": "untitled:1", "position": point(0)})

    def restart(self):
        self.world.chance.choice((self.editor.quit, self.editor.kill))()
        self.editor = self.world.workspace.editor()
        self.enter(self.editor.status()["task"])

    def check(self):
        world = self.world
        self.editor.run("ctx.value.set", key="saved", value=1, scope="task")
        assert self.editor.status()["task"] == self.task
        assert self.editor.trail() == [world.at(stop) for stop in reversed(world.trails[self.task])]
        marks = {
            name: world.at(place)
            for (name, task), place in world.marks.items()
            if task in (None, self.task)
        }
        assert {name: where(mark) for name, mark in self.editor.marks().items()} == marks


@pytest.mark.parametrize("seed", range(2))
def test_windows_agree_with_the_model(workspace, seed):
    world = World(workspace, random.Random(seed))
    world.windows += [Window(world) for _ in range(3)]
    odds = {"jump": 8, "step": 5, "walk": 10, "mark": 3, "edit": 4, "switch": 4, "restart": 1}
    for action in world.chance.choices(list(odds), list(odds.values()), k=150):
        window = world.chance.choice(world.windows)
        getattr(window, action)()
        window.check()
