-- Loads the plugin from a clone of the repository, for a plugin manager. A manager looks for
-- `plugin/` and `doc/` only at the top of a clone.
if vim.g.loaded_ctx_lsp then
  return
end

local runtime = vim.fs.dirname(vim.fs.normalize(debug.getinfo(1, 'S').source:sub(2))) .. '/runtime'
local doc = runtime .. '/doc'

-- First, so that no module comes from a copy that `ctx-lsp setup nvim` has made.
vim.opt.runtimepath:prepend(runtime)
if vim.fn.getftime(doc .. '/tags') < vim.fn.getftime(doc .. '/ctx-lsp.txt') then
  pcall(vim.cmd.helptags, vim.fn.fnameescape(doc)) -- The clone may be read-only.
end
dofile(runtime .. '/plugin/ctx-lsp.lua')
