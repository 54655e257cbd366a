//! A language server for rule files.

mod analysis;
mod complete;
mod positions;

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DocumentFormattingParams,
    Location, PublishDiagnosticsParams, TextDocumentPositionParams, TextEdit, Uri,
};
use serde_json::{Value, from_value, json};

use analysis::Analysis;

/// Serves until the client says `exit` or closes its end.
pub fn serve(input: &mut impl BufRead, output: &mut impl Write) -> io::Result<()> {
    let mut server = Server { documents: HashMap::new(), copies: None };
    while let Some(message) = Message::read(input)? {
        let replies = match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => server.notify(notification).unwrap_or_default(),
            Message::Request(request) => vec![server.answer(request).into()],
            Message::Response(_) => Vec::new(),
        };
        replies.iter().try_for_each(|reply| reply.write(output))?;
    }
    Ok(())
}

struct Document {
    uri: Uri,
    text: String,
}

struct Server {
    /// What the editor has open, which counts for more than what is on disk.
    documents: HashMap<PathBuf, Document>,
    /// Where bundled files are written out, so that an editor can open a definition in one.
    copies: Option<tempfile::TempDir>,
}

impl Server {
    fn analyze(&self, uri: &Uri) -> Option<Analysis> {
        let read = |path: &Path| match self.documents.get(path) {
            Some(open) => Ok(open.text.clone()),
            None => crate::pipeline::read_rules(path),
        };
        let path = positions::path_of(uri);
        Some(Analysis::of(&path, self.documents.get(&path)?.text.clone(), &read))
    }

    fn notify(&mut self, Notification { method, params }: Notification) -> Option<Vec<Message>> {
        let (uri, text) = match method.as_str() {
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                (opened.uri, opened.text)
            }
            "textDocument/didChange" => {
                let mut changed = from_value::<DidChangeTextDocumentParams>(params).ok()?;
                (changed.text_document.uri, changed.content_changes.pop()?.text)
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params).ok()?.text_document.uri;
                self.documents.remove(&positions::path_of(&uri));
                return Some(vec![publish(uri, Vec::new())]);
            }
            _ => return None,
        };
        self.documents.insert(positions::path_of(&uri), Document { uri: uri.clone(), text });
        // Another open file may import this one.
        let mut open: Vec<&Uri> = self.documents.values().map(|document| &document.uri).collect();
        open.sort_by_key(|other| (**other != uri, other.as_str()));
        Some(open.into_iter().filter_map(|uri| Some(publish(uri.clone(), self.analyze(uri)?.diagnostics()))).collect())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let at_cursor = |server: &Server, params: Value| {
            let cursor = from_value::<TextDocumentPositionParams>(params).ok()?;
            let analysis = server.analyze(&cursor.text_document.uri)?;
            let offset = positions::offset(analysis.text(), cursor.position);
            Some((analysis, offset))
        };
        let result = match method.as_str() {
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
                let hover = at_cursor(self, params).and_then(|(analysis, offset)| analysis.hover(offset));
                json!(hover.map(|text| json!({ "contents": { "kind": "markdown", "value": text } })))
            }
            "textDocument/completion" => {
                json!(at_cursor(self, params).map(|(analysis, offset)| complete::at(&analysis, offset)))
            }
            "textDocument/definition" => {
                json!(at_cursor(self, params).and_then(|(analysis, offset)| self.definition(&analysis, offset)))
            }
            "textDocument/formatting" => json!(from_value(params).ok().and_then(|params| self.format(&params))),
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("unknown method {method}")),
        };
        Response::new_ok(id, result)
    }

    fn definition(&mut self, analysis: &Analysis, offset: usize) -> Option<Location> {
        let span = analysis.definition(offset)?;
        let file = &analysis.library.files[span.file];
        let path = match &file.bundled {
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
        let uri = self.documents.get(&path).map(|open| open.uri.clone()).or_else(|| positions::uri_of(&path))?;
        Some(Location { uri, range: positions::range(&file.source.text, span.start..span.end) })
    }

    fn format(&self, params: &DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let text = &self.documents.get(&positions::path_of(&params.text_document.uri))?.text;
        let new_text = rewright_dsl::format(&text.replace("\r\n", "\n")).ok()?;
        Some(vec![TextEdit { range: positions::range(text, 0..text.len()), new_text }])
    }
}

fn publish(uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>) -> Message {
    Notification::new(
        "textDocument/publishDiagnostics".into(),
        PublishDiagnosticsParams { uri, diagnostics, version: None },
    )
    .into()
}
