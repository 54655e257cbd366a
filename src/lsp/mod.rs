//! A language server for rule files.

mod analysis;
mod complete;
mod positions;
mod transport;

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DocumentFormattingParams,
    Location, PublishDiagnosticsParams, TextDocumentPositionParams, TextEdit, Uri,
};
use serde_json::{Value, from_value, json};

use self::analysis::Analysis;
use self::transport::{Code, Message, Refusal, response};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    #[default]
    Uninitialized,
    Serving,
    ShutDown,
}

/// Serves until the client says `exit` or closes its end, and says how far it had come.
pub fn serve(input: &mut impl BufRead, output: &mut impl Write) -> io::Result<Phase> {
    let mut server = Server::default();
    while let Some(body) = transport::read(input)? {
        let replies = match Message::parse(&body) {
            Message::Notification { method, .. } if method == "exit" => break,
            Message::Notification { method, params } if server.phase == Phase::Serving => {
                server.notify(&method, params).unwrap_or_else(|| server.miss(&body))
            }
            Message::Request { id, method, params } => vec![response(&id, server.answer(&method, params))],
            Message::Malformed { id, refusal } => [vec![response(&id, Err(refusal))], server.miss(&body)].concat(),
            Message::Notification { .. } | Message::Response => Vec::new(),
        };
        replies.iter().try_for_each(|reply| transport::write(output, reply))?;
    }
    Ok(server.phase)
}

struct Document {
    uri: Uri,
    text: String,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    /// What the editor has open, by URI. One path may be open several times, as the file and as its old versions.
    documents: BTreeMap<String, Document>,
    /// Where bundled files are written out, so that an editor can open a definition in one.
    copies: Option<tempfile::TempDir>,
}

impl Server {
    /// The editor's copy of a file, which counts for more than what is on disk.
    fn open_file(&self, path: &Path) -> Option<&Document> {
        self.documents.values().find(|open| positions::is_file(&open.uri) && positions::path_of(&open.uri) == path)
    }

    fn analyze(&self, uri: &Uri) -> Option<Analysis> {
        let read = |path: &Path| match self.open_file(path) {
            Some(open) => Ok(open.text.clone()),
            None => crate::lang::read_rules(path),
        };
        Some(Analysis::of(&positions::path_of(uri), self.documents.get(uri.as_str())?.text.clone(), &read))
    }

    /// After a change that could not be read any text may be stale, and formatting it would undo the user's work.
    /// The next change brings a document back.
    fn miss(&mut self, body: &[u8]) -> Vec<Value> {
        let is_change = memchr::memmem::find(body, b"didChange\"").is_some();
        let stale = if is_change { std::mem::take(&mut self.documents) } else { BTreeMap::new() };
        stale.into_values().map(|document| publish(document.uri, Vec::new())).collect()
    }

    /// Nothing if `params` can't be followed.
    fn notify(&mut self, method: &str, params: Value) -> Option<Vec<Value>> {
        let (changed, mut replies) = match method {
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                (self.keep(opened.uri, opened.text), Vec::new())
            }
            "textDocument/didChange" => {
                let mut changed = from_value::<DidChangeTextDocumentParams>(params).ok()?;
                let Some(last) = changed.content_changes.pop() else { return Some(Vec::new()) };
                // The server asks for whole texts.
                let text = last.range.is_none().then_some(last.text)?;
                (self.keep(changed.text_document.uri, text), Vec::new())
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params).ok()?.text_document.uri;
                self.documents.remove(uri.as_str());
                (uri.clone(), vec![publish(uri, Vec::new())])
            }
            _ => return Some(Vec::new()),
        };
        // Another open file may import this one.
        let mut open: Vec<&Uri> = self.documents.values().map(|document| &document.uri).collect();
        open.sort_by_key(|other| **other != changed);
        replies.extend(open.into_iter().filter_map(|uri| Some(publish(uri.clone(), self.analyze(uri)?.diagnostics()))));
        Some(replies)
    }

    fn keep(&mut self, uri: Uri, text: String) -> Uri {
        self.documents.insert(uri.as_str().into(), Document { uri: uri.clone(), text });
        uri
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        self.phase = match (self.phase, method) {
            (Phase::Uninitialized, "initialize") => Phase::Serving,
            (Phase::Uninitialized, _) => {
                return Err(Refusal(Code::ServerNotInitialized, "`initialize` comes first".into()));
            }
            (Phase::Serving, "initialize") => return Err(Refusal(Code::InvalidRequest, "already initialized".into())),
            (Phase::Serving, "shutdown") => Phase::ShutDown,
            (Phase::Serving, _) => Phase::Serving,
            (Phase::ShutDown, _) => {
                return Err(Refusal(Code::InvalidRequest, "only `exit` may follow `shutdown`".into()));
            }
        };
        let invalid = |error: serde_json::Error| Refusal(Code::InvalidParams, error.to_string());
        let at_cursor = |server: &Server, params: Value| {
            let TextDocumentPositionParams { text_document, position } = from_value(params).map_err(invalid)?;
            Ok(server.analyze(&text_document.uri).map(|analysis| {
                let offset = positions::offset(analysis.text(), position);
                (analysis, offset, text_document.uri)
            }))
        };
        Ok(match method {
            "initialize" => json!({
                "serverInfo": { "name": "rewright", "version": env!("CARGO_PKG_VERSION") },
                "capabilities": {
                    "textDocumentSync": 1,
                    "hoverProvider": true,
                    "definitionProvider": true,
                    "documentFormattingProvider": true,
                    "completionProvider": { "triggerCharacters": [".", "{"] },
                },
            }),
            "shutdown" => Value::Null,
            "textDocument/hover" => {
                let hover = at_cursor(self, params)?.and_then(|(analysis, offset, _)| analysis.hover(offset));
                json!(hover.map(|text| json!({ "contents": { "kind": "markdown", "value": text } })))
            }
            "textDocument/completion" => {
                json!(at_cursor(self, params)?.map(|(analysis, offset, _)| complete::at(&analysis, offset)))
            }
            "textDocument/definition" => {
                json!(
                    at_cursor(self, params)?
                        .and_then(|(analysis, offset, uri)| self.definition(&analysis, offset, uri))
                )
            }
            "textDocument/formatting" => json!(self.format(&from_value(params).map_err(invalid)?)),
            _ => return Err(Refusal(Code::MethodNotFound, format!("unknown method {method}"))),
        })
    }

    fn definition(&mut self, analysis: &Analysis, offset: usize, own: Uri) -> Option<Location> {
        let span = analysis.definition(offset)?;
        let file = &analysis.library.files[span.file];
        let range = positions::range(&file.source.text, span.start..span.end);
        let path = match &file.bundled {
            _ if span.file == analysis.file => return Some(Location { uri: own, range }),
            None => PathBuf::from(&file.source.name),
            Some(name) => {
                if self.copies.is_none() {
                    self.copies = tempfile::tempdir().ok();
                }
                let path = self.copies.as_ref()?.path().join(format!("{name}.rw"));
                std::fs::create_dir_all(path.parent()?)
                    .and_then(|()| std::fs::write(&path, &*file.source.text))
                    .ok()?;
                path
            }
        };
        let uri = self.open_file(&path).map(|open| open.uri.clone()).or_else(|| positions::uri_of(&path))?;
        Some(Location { uri, range })
    }

    fn format(&self, params: &DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let text = &self.documents.get(params.text_document.uri.as_str())?.text;
        let new_text = dsl::format(&text.replace("\r\n", "\n")).ok()?;
        Some(vec![TextEdit { range: positions::range(text, 0..text.len()), new_text }])
    }
}

fn publish(uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>) -> Value {
    let params = PublishDiagnosticsParams { uri, diagnostics, version: None };
    json!({ "jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": params })
}
