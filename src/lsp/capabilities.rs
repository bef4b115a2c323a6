//! What the client says that it can do, and what we then offer.

use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeActionKind, InitializeParams, MarkupKind, TextDocumentSyncKind};

use super::code_actions::{DENY, FIX_ALL};
use super::commands::{CHOOSE_PATHS, SAVE_TOGETHER};
use super::convert::Encoding;

pub struct Capabilities {
    pub encoding: Encoding,
    pub hover_markup: MarkupKind,
    pub shows_progress: bool,
    pub shows_label_details: bool,
    pub nests_symbols: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub follows_context: bool,
    pub follows_imports: bool,
    /// It has the command that asks a person for patterns.
    pub prompts_for_paths: bool,
    /// It has the command that saves moved text before the file that lost it.
    pub saves_together: bool,
    pub shows_disabled_actions: bool,
    pub watches_files: bool,
    pub prepares_renames: bool,
    pub takes_code_actions: bool,
    /// It asks for the edit of a code action that has none.
    pub resolves_edits: bool,
    pub takes_versioned_edits: bool,
    pub creates_files: bool,
    pub renames_files: bool,
    /// Helix makes the folders of a file that it creates, and silently fails to rename a file into a new folder.
    pub renames_only_into_folders_that_exist: bool,
}

/// `lsp-types` fails `initialize` on an enum value that it does not know, which the protocol tells a server to ignore.
/// So it gets only what we use, and the capabilities where it takes any JSON.
pub fn without_enums(params: &Value) -> Value {
    json!({
        "processId": params["processId"].as_u64().and_then(|id| u32::try_from(id).ok()),
        "clientInfo": params["clientInfo"]["name"].as_str().map(|name| json!({ "name": name })),
        "rootUri": params["rootUri"],
        "workspaceFolders": params["workspaceFolders"],
        "initializationOptions": params["initializationOptions"],
        "capabilities": { "experimental": params["capabilities"] },
    })
}

impl Capabilities {
    /// The parameters have been through [`without_enums`].
    pub fn of(params: &InitializeParams) -> Capabilities {
        let declared = params
            .capabilities
            .experimental
            .as_ref()
            .unwrap_or(&Value::Null);
        let options = params
            .initialization_options
            .as_ref()
            .unwrap_or(&Value::Null);
        let workspace = &declared["workspace"];
        let document = &declared["textDocument"];
        let edit = &workspace["workspaceEdit"];
        let action = &document["codeAction"];
        let takes_utf8 = lists(&declared["general"]["positionEncodings"], "utf-8");
        Capabilities {
            encoding: if takes_utf8 {
                Encoding::Utf8
            } else {
                Encoding::Utf16
            },
            hover_markup: preferred_markup(&document["hover"]["contentFormat"]),
            shows_progress: declared["window"]["workDoneProgress"] == true,
            shows_label_details: document["completion"]["completionItem"]["labelDetailsSupport"]
                == true,
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            refreshes_lenses: workspace["codeLens"]["refreshSupport"] == true,
            follows_context: options["contextNotifications"] == true,
            follows_imports: options["importNotifications"] == true,
            prompts_for_paths: lists(&options["commands"], CHOOSE_PATHS),
            saves_together: lists(&options["commands"], SAVE_TOGETHER),
            shows_disabled_actions: action["disabledSupport"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            prepares_renames: document["rename"]["prepareSupport"] == true,
            takes_code_actions: action["codeActionLiteralSupport"].is_object(),
            resolves_edits: action["dataSupport"] == true
                && lists(&action["resolveSupport"]["properties"], "edit"),
            takes_versioned_edits: edit["documentChanges"] == true,
            creates_files: lists(&edit["resourceOperations"], "create"),
            renames_files: lists(&edit["resourceOperations"], "rename"),
            renames_only_into_folders_that_exist: params
                .client_info
                .as_ref()
                .is_some_and(|it| it.name == "helix"),
        }
    }

    pub fn of_server(&self, commands: &[&str]) -> Value {
        let kinds = [
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR_EXTRACT,
            CodeActionKind::REFACTOR_REWRITE,
            CodeActionKind::new(FIX_ALL),
            CodeActionKind::new(DENY),
        ];
        let code_actions = json!({ "codeActionKinds": kinds, "resolveProvider": true });
        let any_file = json!({ "scheme": "file", "pattern": { "glob": "**/*" } });
        json!({
            "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentSymbolProvider": { "label": "Claude Code instructions" },
            "documentLinkProvider": {},
            "inlayHintProvider": true,
            "codeLensProvider": {},
            "completionProvider": { "triggerCharacters": ["@", "/", "\"", "'"] },
            "renameProvider": if self.prepares_renames { json!({ "prepareProvider": true }) } else { json!(true) },
            "codeActionProvider": if self.takes_code_actions { code_actions } else { json!(false) },
            "executeCommandProvider": { "commands": commands },
            "workspace": {
                "workspaceFolders": { "supported": true, "changeNotifications": true },
                "fileOperations": { "willRename": { "filters": [any_file] } },
            },
        })
    }
}

fn lists(list: &Value, name: &str) -> bool {
    list.as_array()
        .is_some_and(|items| items.iter().any(|item| item == name))
}

/// A hover was Markdown before clients could name a format.
fn preferred_markup(formats: &Value) -> MarkupKind {
    let Some(formats) = formats.as_array() else {
        return MarkupKind::Markdown;
    };
    let mut known = formats
        .iter()
        .filter_map(|format| serde_json::from_value(format.clone()).ok());
    known.next().unwrap_or(MarkupKind::PlainText)
}
