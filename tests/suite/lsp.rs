//! The language server, over real standard input and output.

use serde_json::{Value, json};

use crate::command::rewright;

const URI: &str = "file:///some%20folder/my.rw";

/// Opens `text`, makes one request at its `|`, and gives the diagnostics and the answer.
fn ask(text: &str, method: &str) -> (Vec<Value>, Value) {
    let before = text.split('|').next().unwrap();
    let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
    let document = json!({ "uri": URI, "languageId": "rewright", "version": 1, "text": text.replacen('|', "", 1) });
    let request = json!({ "textDocument": { "uri": URI }, "position": position, "options": { "tabSize": 4, "insertSpaces": true } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "jsonrpc": "2.0", "method": "initialized", "params": {} }),
        json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": format!("textDocument/{method}"), "params": request }),
        json!({ "jsonrpc": "2.0", "id": 3, "method": "shutdown" }),
        json!({ "jsonrpc": "2.0", "method": "exit" }),
    ];
    let framed =
        messages.map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())).concat();
    let output = rewright(&["lsp"], framed).success();
    let replies: Vec<Value> = output
        .split("Content-Length")
        .skip(1)
        .map(|frame| serde_json::from_str(frame.split_once("\r\n\r\n").unwrap().1).unwrap())
        .collect();
    assert_eq!(replies[0]["result"]["capabilities"]["hoverProvider"], true);
    (replies[1]["params"]["diagnostics"].as_array().unwrap().clone(), replies[2]["result"].clone())
}

fn completions(text: &str) -> Vec<String> {
    ask(text, "completion").1.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn diagnostics_count_columns_in_utf16() {
    let (diagnostics, _) = ask("use stablehlo;\nrule r { negate(x){\"é😀\": 1} => tanhh(x) }|", "hover");
    assert!(diagnostics[0]["message"].as_str().unwrap().contains("did you mean `tanh`?"));
    assert_eq!(diagnostics[0]["range"]["start"], json!({ "line": 1, "character": 32 }));
}

#[test]
fn hover_shows_ops_items_names_and_built_ins() {
    for (text, shown) in [
        ("rule r { trans|pose(x){", "stablehlo.transpose(operand){permutation: [int]}"),
        ("/// Twice over.\npat twice(x) = x + x;\nrule r { twi|ce(x) => x * 2 }", "Twice over."),
        ("rule r { transpose(x){permutation: p} if p|.is_sorted() => x }", "p: [int]"),
        ("rule r { transpose(x){permutation: p} if p.is_sor|ted() => x }", "[T].is_sorted() -> bool"),
    ] {
        let hover = ask(&format!("use stablehlo;\n{text}"), "hover").1;
        assert!(hover["contents"]["value"].as_str().is_some_and(|value| value.contains(shown)), "{text}: {hover}");
    }
}

#[test]
fn completion_works_on_half_typed_arms() {
    assert_eq!(completions("use stablehlo;\nrule r { negate(transpose(tanh(x)){per|"), ["permutation"]);
    assert!(completions("use stablehlo;\nrule r { trans|").contains(&"transpose".into()));
    assert!(completions("rule r { scf.|").contains(&"while".into()));
    assert!(completions("use stablehlo;\nrule r { negate(x) if x.|").contains(&"rank".into()));
}

#[test]
fn goes_to_definitions_here_and_in_bundled_files() {
    let own = ask("use stablehlo;\npat twice(x) = x + x;\nrule r { twi|ce(x) => x * 2 }", "definition").1;
    assert_eq!((&own["uri"], &own["range"]["start"]), (&json!(URI), &json!({ "line": 1, "character": 4 })));
    let bundled = ask("use \"dead-ops.rw\";\nset s = [erase_|dead];", "definition").1;
    assert!(bundled["uri"].as_str().unwrap().ends_with("dead-ops.rw"), "{bundled}");
}

#[test]
fn formats_whole_files_and_leaves_broken_ones() {
    assert_eq!(ask("use   stablehlo ;|", "formatting").1[0]["newText"], "use stablehlo;\n");
    assert_eq!(ask("rule r {|", "formatting").1, Value::Null);
}
