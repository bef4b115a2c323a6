//! An editor, as far as the server can tell.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::scratch::{Scratch, items, slashed, text};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Client {
    pub server: Child,
    root: PathBuf,
    messages: Receiver<Value>,
    sent: i64,
    pub diagnostics: BTreeMap<String, Value>,
    /// The other notifications and requests of the server.
    pub log: Vec<Value>,
    pub capabilities: Value,
}

impl Client {
    pub fn start(scratch: &Scratch) -> Client {
        Client::start_with(
            scratch,
            json!({ "capabilities": {}, "rootUri": Url::from_file_path(&scratch.root).unwrap() }),
        )
    }

    /// With these parameters on top of what any of the three editors can do.
    pub fn start_with(scratch: &Scratch, mut params: Value) -> Client {
        let capabilities = &mut params["capabilities"];
        capabilities["workspace"]["workspaceEdit"]["resourceOperations"] =
            json!(["create", "rename"]);
        capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"] = json!({});
        capabilities["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"] =
            json!(true);
        Client::start_exactly(scratch, scratch.command(), params)
    }

    pub fn start_exactly(scratch: &Scratch, mut command: Command, params: Value) -> Client {
        let mut server = command.spawn().unwrap();
        let (mut reader, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            loop {
                let headers: Vec<String> = reader
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|it| !it.is_empty())
                    .collect();
                let mut body = vec![
                    0;
                    headers
                        .first()?
                        .strip_prefix("Content-Length: ")?
                        .parse()
                        .ok()?
                ];
                reader.read_exact(&mut body).ok()?;
                if sender
                    .send(serde_json::from_slice::<Value>(&body).unwrap())
                    .is_err()
                {
                    return Some(());
                }
            }
        });
        let (diagnostics, log, capabilities) = Default::default();
        let mut client = Client {
            server,
            root: scratch.root.clone(),
            messages,
            sent: 0,
            diagnostics,
            log,
            capabilities,
        };
        client.capabilities = client.request("initialize", params)["result"]["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        let path = name.strip_prefix("../").map_or_else(
            || self.root.join(name),
            |rest| self.root.with_file_name(rest),
        );
        Url::from_file_path(path).map(String::from).unwrap()
    }

    pub fn name(&self, uri: &Value) -> String {
        let path = Url::parse(text(uri)).unwrap().to_file_path().unwrap();
        let outside = || {
            format!(
                "../{}",
                slashed(path.strip_prefix(self.root.parent().unwrap()).unwrap())
            )
        };
        path.strip_prefix(&self.root)
            .map_or_else(|_| outside(), slashed)
    }

    pub fn send(&mut self, message: Value) {
        self.send_together([message]);
    }

    /// In one write, so that the server has the last before it can answer the first.
    pub fn send_together(&mut self, messages: impl IntoIterator<Item = Value>) {
        let mut bytes = String::new();
        for mut message in messages {
            message["jsonrpc"] = json!("2.0");
            let body = message.to_string();
            bytes += &format!("Content-Length: {}\r\n\r\n{body}", body.len());
        }
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes.as_bytes())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        self.send(json!({ "id": self.sent, "method": method, "params": params }));
        self.response(self.sent)
    }

    pub fn response(&mut self, id: i64) -> Value {
        loop {
            let message = self.receive().expect("no response");
            if message["id"] == id && message["method"].is_null() {
                return message;
            }
        }
    }

    pub fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(PATIENCE).ok()?;
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => {
                self.diagnostics.insert(
                    self.name(&message["params"]["uri"]),
                    message["params"]["diagnostics"].clone(),
                );
            }
            Some(_) => self.log.push(message.clone()),
            None => {}
        }
        if message["method"].is_string() && !message["id"].is_null() {
            self.send(json!({ "id": message["id"], "result": null }));
        }
        Some(message)
    }

    pub fn has_ended(&self) -> bool {
        self.messages.try_recv() == Err(TryRecvError::Disconnected)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "languageId": "markdown", "version": 0, "text": text } }),
        );
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.sent += 1;
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(name), "version": self.sent }, "contentChanges": [change] }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.notify(
            "textDocument/didClose",
            json!({ "textDocument": { "uri": self.uri(name) } }),
        );
    }

    /// The result of `textDocument/METHOD`, with parameters that suit any of them.
    pub fn ask(&mut self, method: &str, name: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": if method == "inlayHint" { json!({ "line": 0, "character": 0 }) } else { position.clone() }, "end": position },
            "context": { "diagnostics": [], "includeDeclaration": false, "triggerKind": 1 },
            "newName": "docs/new.md",
        });
        let mut response = self.request(&format!("textDocument/{method}"), params);
        assert_eq!(response["error"], Value::Null, "{method}");
        response["result"].take()
    }

    pub fn hover(&mut self, name: &str, line: u32, character: u32) -> String {
        text(&self.ask("hover", name, line, character)["contents"]["value"]).to_owned()
    }

    /// Waits until the diagnostics are these, as `PATH:LINE CODE`.
    #[track_caller]
    pub fn expect(&mut self, expected: &[&str]) {
        let show = |name: &str, it: &Value| {
            format!(
                "{name}:{} {}",
                it["range"]["start"]["line"].as_u64().unwrap() + 1,
                text(&it["code"])
            )
        };
        self.expect_as(show, expected.iter().map(|it| (*it).to_owned()).collect());
    }

    #[track_caller]
    pub fn expect_as(&mut self, show: impl Fn(&str, &Value) -> String, mut expected: Vec<String>) {
        expected.sort();
        loop {
            let mut shown: Vec<String> = self
                .diagnostics
                .iter()
                .flat_map(|(name, all)| items(all).iter().map(|it| show(name, it)))
                .collect();
            shown.sort();
            if shown == expected || self.receive().is_none() {
                return assert_eq!(shown, expected);
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
