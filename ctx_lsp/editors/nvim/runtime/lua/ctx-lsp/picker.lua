-- Lets the user choose from a list: with a preview in the picker plugin that they have, and
-- otherwise with `vim.ui.select`.
local config = require('ctx-lsp.config')
local quickfix = require('ctx-lsp.quickfix')
local ui = require('ctx-lsp.ui')

local M = {}

---@class ctx.Choice
---@field prompt string
---@field list table One of lists.lua.
---@field chosen fun(item: table)
---@field items table[]? Either these,
---@field search? fun(query: string, done: fun(items: table[])) or what finds them as one types.
---@field query string?

--- An item as the modules in pickers/ get it: a quickfix entry, with the line to show.
---@class ctx.Row
---@field item table
---@field label string
---@field text string
---@field filename string?
---@field lnum integer?
---@field col integer?

---@class ctx.Rows
---@field prompt string
---@field chosen fun(row: ctx.Row, split: 'split'|'vsplit'|'tab'|nil)
---@field rows ctx.Row[]?
---@field search? fun(query: string, done: fun(rows: ctx.Row[]))
---@field query string?

local SPLITS = { split = 'split', vsplit = 'vsplit', tab = 'tab split' }

local function has(module)
  return (pcall(require, module))
end

--- snacks.nvim is often installed for its other parts, so it goes first only if its picker is on.
local function installed()
  if has('snacks') and vim.tbl_get(require('snacks').config, 'picker', 'enabled') then
    return 'snacks'
  elseif has('fzf-lua') and vim.fn.executable('fzf') == 1 then
    return 'fzf-lua'
  elseif has('telescope') then
    return 'telescope'
  end
  return has('snacks.picker') and 'snacks' or 'select'
end

local function select(choice)
  if choice.items then
    return ui.pick(choice.prompt, choice.items, choice.list.describe, choice.chosen)
  end
  ui.ask(choice.query, choice.prompt, function(query)
    choice.search(query, function(items)
      if #items == 0 then
        return ui.say('Nothing found for ' .. query)
      end
      ui.pick(choice.prompt, items, choice.list.describe, choice.chosen)
    end)
  end)
end

--- One search runs at a time. Of the queries typed meanwhile, only the last is worth one.
local function one_at_a_time(search)
  local is_busy, waiting = false, nil
  local function ask(query, done)
    if is_busy then
      local passed_over = waiting
      waiting = { query, done }
      return passed_over and passed_over[2]({})
    end
    is_busy = true
    search(query, function(items)
      local next_up = waiting
      is_busy, waiting = false, nil
      done(items)
      if next_up then
        ask(unpack(next_up))
      end
    end)
  end
  return ask
end

---@return ctx.Rows
local function as_rows(choice)
  local search = choice.search and one_at_a_time(choice.search)
  local function rows(items)
    return vim.tbl_map(function(item)
      local shown = { item = item, label = ui.plain(choice.list.describe(item)) }
      return vim.tbl_extend('error', shown, quickfix.entry(choice.list, item))
    end, items)
  end
  return {
    prompt = choice.prompt,
    query = choice.query,
    rows = choice.items and rows(choice.items),
    search = search and function(query, done)
      search(query, function(items)
        done(rows(items))
      end)
    end,
    -- Scheduled, so that the picker has closed and left Insert mode.
    chosen = vim.schedule_wrap(function(row, split)
      if SPLITS[split] and row.filename then
        vim.cmd(SPLITS[split])
      end
      choice.chosen(row.item)
    end),
  }
end

---@param choice ctx.Choice
function M.open(choice)
  local name = choice.list.place and config.get().picker or 'select'
  name = name == 'auto' and installed() or name
  if name ~= 'select' then
    local found, plugin = pcall(require, 'ctx-lsp.pickers.' .. name)
    if found then
      return plugin(as_rows(choice))
    end
    ui.warn(('cannot load the picker %s; see :help ctx-lsp-pickers'):format(name))
  end
  select(choice)
end

return M
