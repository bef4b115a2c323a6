local M = {}

function M.check()
  vim.health.start('claude-md-lsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  local command = vim.lsp.config.claude_md_lsp.cmd
  local binary = type(command) == 'table' and command[1] or 'claude-md-lsp'
  if vim.fn.executable(binary) == 1 then
    local version = vim.system({ binary, '--version' }, { text = true }):wait().stdout or ''
    vim.health.ok(('%s at %s'):format(vim.trim(version), vim.fn.exepath(binary)))
  else
    vim.health.error(('`%s` was not found.'):format(binary), {
      'Install it as its README says, and put it on PATH.',
      "Or name it: vim.lsp.config('claude_md_lsp', { cmd = { '/path/to/claude-md-lsp' } })",
    })
  end
end

return M
