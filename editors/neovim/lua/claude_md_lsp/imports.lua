--- Sends the text of the buffers that the server names as imports, such as a `package.json`.
--- The server is not attached to them, so they get none of its features, and other buffers cost nothing.
local M = {}

---@class claude_md_lsp.Follower
---@field client vim.lsp.Client
---@field wanted table<string, true> By path.
---@field sent table<integer, { uri: string, version: integer }> By buffer.

---@type table<integer, claude_md_lsp.Follower>
local followers = {}

--- The buffers whose changes we are told of.
---@type table<integer, true>
local observed = {}

---@param buffer integer
---@return string
local function text_of(buffer)
  local ending = vim.bo[buffer].fileformat == 'dos' and '\r\n' or '\n'
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), ending)
  return vim.bo[buffer].endofline and text .. ending or text
end

--- Opens, changes or closes one buffer for one server, whichever is due.
---@param follower claude_md_lsp.Follower
---@param buffer integer
local function send(follower, buffer)
  local client = follower.client
  local sent = follower.sent[buffer] ---@type { uri: string, version: integer }?
  if vim.lsp.buf_is_attached(buffer, client.id) then
    follower.sent[buffer] = nil
    return
  end
  local is_loaded = vim.api.nvim_buf_is_loaded(buffer)
  local is_wanted = is_loaded and follower.wanted[vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))]
  local uri = is_wanted and vim.uri_from_bufnr(buffer) or nil
  if sent and sent.uri ~= uri then
    client:notify('textDocument/didClose', { textDocument = { uri = sent.uri } })
    follower.sent[buffer], sent = nil, nil
  end
  local version = uri and vim.api.nvim_buf_get_changedtick(buffer)
  if not uri or not version or (sent and sent.version == version) then
    return
  end
  follower.sent[buffer] = { uri = uri, version = version }
  if sent then
    local changes = { { text = text_of(buffer) } }
    client:notify('textDocument/didChange', { textDocument = follower.sent[buffer], contentChanges = changes })
  else
    local document = { uri = uri, version = version, languageId = vim.bo[buffer].filetype, text = text_of(buffer) }
    client:notify('textDocument/didOpen', { textDocument = document })
  end
end

--- Returns whether any server has the buffer.
---@param buffer integer
---@return boolean
local function send_to_all(buffer)
  local is_sent = false
  for id, follower in pairs(followers) do
    if follower.client:is_stopped() then
      followers[id] = nil
    else
      send(follower, buffer)
      is_sent = is_sent or follower.sent[buffer] ~= nil
    end
  end
  return is_sent
end

---@param buffer integer
local function update(buffer)
  if not send_to_all(buffer) or observed[buffer] then
    return
  end
  local function update_soon()
    vim.schedule(function()
      update(buffer)
    end)
  end
  observed[buffer] = true
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = update_soon,
    on_reload = update_soon,
    on_detach = function()
      observed[buffer] = nil
      update_soon()
    end,
  })
end

--- From now on, the server gets the text of these files and of no others.
---@param client vim.lsp.Client
---@param uris string[]
function M.follow(client, uris)
  local follower = followers[client.id] or { client = client, wanted = {}, sent = {} }
  followers[client.id], follower.wanted = follower, {}
  for _, uri in ipairs(uris) do
    follower.wanted[vim.fs.normalize(vim.uri_to_fname(uri))] = true
  end
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost' }, {
    group = vim.api.nvim_create_augroup('claude_md_lsp.imports', {}),
    callback = function(event)
      update(event.buf)
    end,
  })
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    update(buffer)
  end
end

return M
