//! `xel mcp` on invalid lines and arguments.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Scratch;

#[test]
fn every_request_gets_a_response_and_no_argument_is_ignored() {
    let scratch = Scratch::demo();
    let mut process = scratch.xel(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()).lines());
    let mut exchange = |line: String| -> Value {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    let format_request =
        |method, params| json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string();
    let format_call = |name, arguments| format_request("tools/call", json!({"name": name, "arguments": arguments}));
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    exchange(format_request("initialize", client));

    let response = exchange("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\nnot JSON".to_owned());
    assert_eq!((&response["id"], &response["error"]["code"]), (&Value::Null, &json!(-32700)));
    let response = exchange(format_call("annotate", json!({"text": "SURROGATE"})).replace("SURROGATE", "\\ud83d"));
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!(7), &json!(-32700)));
    for (arguments, parameter) in
        [(json!({"query": "Paris", "limit": 3}), "limit"), (json!({"query": "Paris", "top": 500}), "top")]
    {
        let response = exchange(format_call("search", arguments));
        assert!(response["result"]["isError"] != false && response.to_string().contains(parameter), "{response}");
    }
    let mut count_results = |name, arguments| {
        let response = exchange(format_call(name, arguments));
        serde_json::from_str::<Vec<Value>>(response["result"]["content"][0]["text"].as_str().unwrap()).unwrap().len()
    };
    assert_eq!(count_results("search", json!({"query": "Paris", "top": "2"})), 2);
    assert_eq!(count_results("link", json!({"names": "[\"Paris\", \"Rom\"]"})), 2);
    assert_eq!(count_results("link", json!({"names": "Paris, Texas"})), 1);
    drop(input);
    assert!(process.wait().unwrap().success());
}
