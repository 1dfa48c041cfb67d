local M = {}

--- A function that runs `action` once it has not been called for `delay` milliseconds.
function M.debounce(delay, action)
  local timer, scheduled = assert(vim.uv.new_timer()), vim.schedule_wrap(action)
  return function()
    timer:start(delay, 0, scheduled)
  end
end

return M
