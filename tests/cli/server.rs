//! A running `xel serve`, and a plain HTTP client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use serde_json::Value;

use crate::support::{Run, Scratch};

pub struct Server {
    process: Child,
    log: BufReader<ChildStderr>,
    pub port: u16,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Server {
    pub fn start(scratch: &Scratch, options: &[&str]) -> Self {
        Self::of(scratch.xel(&[&["serve", "--port", "0"], options].concat()))
    }

    pub fn of(mut command: std::process::Command) -> Self {
        let mut process = command.env_remove("XEL_TOKEN").stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let line = log.by_ref().lines().map(Result::unwrap).find(|line| line.contains("listening on")).unwrap();
        Self { process, log, port: line.rsplit(':').next().unwrap().parse().unwrap() }
    }

    /// Sends the head of a request whose body has `length` bytes.
    pub fn begin(&self, line: &str, headers: &[&str], length: usize) -> TcpStream {
        let host = (!headers.iter().any(|header| header.starts_with("Host:"))).then_some("Host: localhost");
        let headers: String = headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let head = format!("{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n");
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }

    pub fn ask(&self, line: &str, headers: &[&str], body: &str) -> Reply {
        Reply::after(self.begin(line, headers, body.len()), body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.ask(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.ask(&format!("POST {path}"), &[], &body.to_string())
    }

    pub fn await_requests(&self, count: usize) {
        while !self.get("/metrics").body.contains(&format!("xel_requests_under_way {count}\n")) {
            std::thread::yield_now();
        }
    }

    pub fn terminate(&self) {
        Run::of(Scratch::demo().command("sh", &["-c", &format!("kill {}", self.process.id())]).stdin(Stdio::null()))
            .text();
    }

    /// What it logged, once it has ended well.
    pub fn log_at_exit(mut self) -> String {
        assert!(self.process.wait().unwrap().success());
        std::io::read_to_string(&mut self.log).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Reply {
    pub fn after(mut stream: TcpStream, body: &str) -> Self {
        // A server that refuses may close before it has read the body.
        let _ = stream.write_all(body.as_bytes());
        let mut text = String::new();
        let _ = stream.read_to_string(&mut text);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.to_owned() }
    }

    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, message: &str) {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.body.contains(message), "{message:?} is not in {:?}", self.body);
    }
}

pub fn form(fields: &[(&str, &str)]) -> String {
    serde_urlencoded::to_string(fields).unwrap()
}
