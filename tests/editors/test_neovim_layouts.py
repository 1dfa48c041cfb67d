"""Splits, tab pages and task switches, in a real Neovim with the real server."""

import pytest

from tests.support.neovim import Desk
from tests.support.terminal import stored

SIZES = "map(range(1, winnr('$')), '[winwidth(v:val), winheight(v:val)]')"
LINES = "map(range(1, winnr('$')), 'line(\".\", win_getid(v:val))')"
TREE = ":topleft 20vnew | setlocal buftype=nofile winfixwidth nobuflisted | file tree<CR>"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def task(nvim):
    return nvim.lua("return require('ctx-lsp').status().task")


def test_neovim_restores_splits_tab_pages_and_hidden_buffers(desk):
    (desk.project / "hidden.txt").write_text("".join(f"line {n}\n" for n in range(1, 50)))
    with desk.start("+30", "hidden.txt") as nvim:
        nvim.visit("pay.py:10")
        nvim.keys(":tabedit +100 cart.py<CR>", ":vsplit +31 tax.py<CR>", ":split +4 cart.py<CR>")
        nvim.keys(":vertical resize 25 | resize 5<CR>", "<C-w>j", "zt")
        splits, sizes = nvim.splits(), nvim.eval(SIZES)
        assert splits == ["row", ["col", "cart.py", "tax.py"], "cart.py"]

    with desk.start("-i", "NONE") as nvim:
        nvim.ctx("restore")
        assert (nvim.splits(1), nvim.splits(2)) == ("pay.py", splits)
        assert (nvim.eval(SIZES), nvim.eval(LINES)) == (sizes, [4, 31, 100])
        assert (nvim.where(), nvim.eval("line('w0')")) == (("tax.py", 31), 31)
        assert nvim.files() == ["cart.py", "hidden.txt", "pay.py", "tax.py"]
        assert nvim.eval("[len(getbufinfo({'buflisted': 1})), bufloaded('hidden.txt')]") == [4, 0]
        nvim.ctx("restore")
        assert (nvim.eval("tabpagenr('$')"), nvim.splits()) == (2, splits)
        nvim.keys(":buffer hidden.txt<CR>")
        nvim.wait_for(nvim.line, "line 30")


def test_neovim_restores_around_terminals_trees_floats_and_unsaved_text(desk):
    with desk.start("cart.py") as nvim:
        nvim.keys(":vsplit tax.py<CR>")
    with desk.start(init="vim.o.hidden = false") as nvim:
        nvim.keys("iunsaved<Esc>", ":botright 5split | terminal cat<CR>", ":file shell<CR>", TREE)
        nvim.lua("""FLOAT = vim.api.nvim_open_win(vim.api.nvim_create_buf(false, true), false,
                      { relative = 'editor', row = 1, col = 1, width = 9, height = 2 })""")
        nvim.ctx("restore")
        assert nvim.splits() == ["row", "tree", ["col", ["row", "tax.py", "cart.py"], "shell"]]
        assert nvim.eval("[winwidth(1), winheight(4), getbufline(1, 1)]") == [20, 5, ["unsaved"]]
        assert nvim.lua("return vim.api.nvim_win_is_valid(FLOAT)")
        assert nvim.where() == ("tax.py", 1)


def test_neovim_restores_odd_names_and_never_prompts_about_a_swap_file(desk):
    names = ["100% #1 $HOME.txt", "+x|y [z]*.txt", "naïve 😀 'q\".txt"]
    with desk.start("cart.py") as nvim:
        for name in names:
            (desk.project / name).write_text("text\n")
            nvim.lua("vim.cmd('split ' .. vim.fn.fnameescape(...))", name)
            nvim.ready()
    with desk.start("cart.py") as crashed:
        crashed.keys("ilost <Esc>", ":preserve<CR>")
        crashed.process.kill()
        crashed.process.wait()

    with desk.start() as nvim:
        nvim.ctx("restore")
        assert nvim.splits() == ["col", *reversed(names), "cart.py"]
        assert nvim.eval("getbufvar('cart.py', '&readonly')") == 1
        assert "cart.py has a swap file" in nvim.messages()


def test_neovim_keeps_a_task_whole_through_a_quick_edit_but_drops_a_closed_file(desk):
    with desk.start("cart.py") as nvim:
        nvim.visit("pay.py:4")
        nvim.keys(":edit cart.py<CR>", ":vsplit tax.py<CR>", ":bdelete pay.py<CR>")
    with desk.start("tax.py") as nvim:
        nvim.keys("A # quick<Esc>")
        nvim.quit(":wq<CR>")
    with desk.start() as nvim:
        nvim.ctx("restore")
        assert (nvim.splits(), nvim.files()) == (
            ["row", "tax.py", "cart.py"],
            ["cart.py", "tax.py"],
        )


def test_neovim_switches_task_and_keeps_unsaved_buffers(desk):
    with desk.start("+31", "cart.py") as nvim:
        nvim.keys(":vsplit +61 tax.py<CR>", "A # unsaved<Esc>", ":tabedit pay.py<CR>", "gT")
        nvim.ctx("task fix login")
        assert (task(nvim), nvim.files(), nvim.eval("tabpagenr('$')")) == (
            "fix login",
            ["tax.py"],
            1,
        )
        nvim.visit("cart.py:100")
        nvim.ctx("task previous")
        assert (nvim.splits(), nvim.splits(2)) == (["row", "tax.py", "cart.py"], "pay.py")
        assert (nvim.eval(LINES), nvim.line()) == ([61, 31], "def tax_20(): # unsaved")
        nvim.ctx("task fix login")
        assert (nvim.splits(), nvim.where()) == ("cart.py", ("cart.py", 100))
        assert nvim.eval("tabpagenr('$')") == 1


def test_neovim_gives_a_hidden_file_of_two_tasks_each_ones_cursor(desk):
    with desk.start("+31", "cart.py") as nvim:
        nvim.visit("tax.py:4")
        nvim.keys(":Ctx! task new twin<CR>")
        nvim.ready()
        nvim.visit("cart.py:100", "tax.py:4")
        nvim.ctx("task main")
        nvim.keys(":buffer cart.py<CR>")
        nvim.wait_for(nvim.where, ("cart.py", 31))


def test_neovim_follows_a_branch_without_taking_the_focus_from_a_terminal(desk):
    with desk.start("+31", "cart.py") as nvim:
        desk.git("switch", "-c", "refunds")
        nvim.wait_for(lambda: task(nvim), "refunds")
        desk.add_imports("cart.py", 20)
        desk.git("commit", "-am", "Import")
        nvim.keys(":checktime<CR>", ":vsplit +61 tax.py<CR>")
        nvim.keys(":botright split | terminal cat<CR>", ":file shell<CR>", "i")
        nvim.ready()

        desk.git("switch", "main")
        nvim.wait_for(nvim.splits, ["col", "cart.py", "shell"])
        nvim.wait_for(lambda: nvim.eval(LINES)[0], 31)
        assert nvim.eval("[mode(), bufname(), getbufline('cart.py', 31)]") == [
            "t",
            "shell",
            ["def cart_10():"],
        ]
        desk.git("switch", "refunds")
        nvim.wait_for(nvim.splits, ["col", ["row", "tax.py", "cart.py"], "shell"])
        nvim.wait_for(lambda: nvim.eval(LINES)[:2], [61, 51])
        assert nvim.eval("mode()") == "t"


def test_neovim_waits_out_insert_mode_before_an_unasked_switch(desk):
    with desk.start("cart.py") as nvim:
        nvim.ctx("task other")
        nvim.visit("tax.py:31")
        nvim.ctx("task main")
        nvim.keys("Ostill ")
        stored(desk.project, "ctx.task.switch", name="other")
        nvim.wait_for(lambda: task(nvim), "other")
        nvim.keys("typing")
        assert nvim.line() == "still typing"
        nvim.keys("<Esc>")
        nvim.wait_for(nvim.where, ("tax.py", 31))
        assert nvim.trail() == ["tax.py:31"]
        assert [file["path"] for file in stored(desk.project, "ctx.recent")] == ["tax.py"]


def test_neovim_restores_a_snapshot_and_restores_at_start_when_told_to(desk):
    with desk.start("cart.py") as nvim:
        nvim.keys(":split tax.py<CR>")
        nvim.ctx("snapshot save pair")
        nvim.keys(":only<CR>")
        nvim.ctx("restore pair")
        assert nvim.splits() == ["col", "tax.py", "cart.py"]
    always = "vim.g.ctx_lsp = { settings = { restore = { on_start = 'always' } } }"
    with desk.start(init=always) as nvim:
        nvim.wait_for(nvim.splits, ["col", "tax.py", "cart.py"])
    with desk.start("+7", "pay.py", init=always) as nvim:
        assert (nvim.where(), nvim.splits()) == (("pay.py", 7), ["col", "pay.py", "cart.py"])
