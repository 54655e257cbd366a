const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("rewright").get("path"), args: ["lsp"] };
  client = new LanguageClient("rewright", "rewright", server, { documentSelector: [{ language: "rewright" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
