//! JSON-RPC over standard input and output. rmcp's own transport drops a line that is not JSON, and its sender then
//! waits for ever.

use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, Sender, channel};

use crate::files::MAX_ITEM_BYTES;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

type Message = RxJsonRpcMessage<RoleServer>;

pub struct StdioTransport(Receiver<Message>);

/// Its other fields are skipped without validation, so the id of a message with an invalid string is found.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
}

impl StdioTransport {
    pub fn start() -> Self {
        let (sender, receiver) = channel(1);
        std::thread::spawn(move || forward_messages(&sender));
        Self(receiver)
    }
}

fn forward_messages(sender: &Sender<Message>) -> io::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MAX_ITEM_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        if line.len() == MAX_ITEM_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        match parse_message(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii()) {
            Ok(Some(message)) => sender.blocking_send(message).map_err(|_| io::ErrorKind::BrokenPipe)?,
            Ok(None) => {}
            Err(response) => write_line(&response)?,
        }
        line.clear();
    }
    Ok(())
}

/// `None` for an empty line or an invalid notification, which get no response. The error is the response.
fn parse_message(line: &[u8]) -> Result<Option<Message>, Value> {
    let Envelope { id, method } = serde_json::from_slice(line).unwrap_or_default();
    let (code, cause) = match serde_json::from_slice(line).map(serde_json::from_value) {
        _ if line.is_empty() => return Ok(None),
        Ok(Ok(Message::Notification(_))) if id.is_some() => {
            (INVALID_REQUEST, "id must be an integer or a string".to_owned())
        }
        Ok(Ok(message)) => return Ok(Some(message)),
        Ok(Err(_)) if id.is_none() && method.is_some() => return Ok(None),
        Ok(Err(_)) => (INVALID_REQUEST, "the line is no JSON-RPC 2.0 request".to_owned()),
        Err(error) => (PARSE_ERROR, format!("the line is not valid JSON: {error}")),
    };
    Err(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": cause}}))
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let (line, mut output) = (serde_json::to_string(message)? + "\n", io::stdout().lock());
    output.write_all(line.as_bytes())?;
    output.flush()
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<Message> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
