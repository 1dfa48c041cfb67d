-- Every `:Ctx` command, by name.
local M = {}

---@class ctx.Call
---@field bang boolean
---@field count integer?

---@class ctx.Command
---@field run fun(rest: string?, call: ctx.Call) Gets the rest of the line, if any.
---@field bare boolean? It takes no argument.
---@field counted boolean? It takes a count.
---@field complete table? The one of lists.lua that its argument comes from, or `{names = fun}`.

--- The verb that a command has when none is given.
M.default_verbs = {
  mark = 'set',
  note = 'list',
  review = 'list',
  slot = 'goto',
  snapshot = 'restore',
  suggestion = 'show',
  task = 'switch',
  trash = 'list',
  value = 'list',
}

---@type table<string, ctx.Command>
M.all = {}
for group in ('erasing marks notes places review screens tasks values'):gmatch('%S+') do
  M.all = vim.tbl_extend('error', M.all, require('ctx-lsp.commands.' .. group))
end

-- What people try first. Without these, `:Ctx task list` would make a task named "list".
for noun, verb in pairs({ mark = 'goto', slot = 'edit', snapshot = 'restore', task = 'switch' }) do
  M.all[noun .. ' list'] = { bare = true, run = M.all[noun .. ' ' .. verb].run }
end

return M
