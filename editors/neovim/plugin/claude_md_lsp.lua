vim.api.nvim_create_user_command('ClaudeContext', function()
  require('claude_md_lsp').context()
end, { desc = 'List the instruction files that Claude Code loads for this buffer' })

vim.api.nvim_create_user_command('ClaudeText', function()
  require('claude_md_lsp').text()
end, { desc = 'Show the text that Claude gets for this buffer' })
