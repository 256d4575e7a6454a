//! A loopback server that serves files as badly as real ones do.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Fine,
    /// Closes the connection after this many bytes.
    Cut(usize),
    /// Sends this many bytes, and then nothing.
    Stall(usize),
    IgnoreRange,
    Redirect,
    Status(u16),
    /// Answers 429 with this header.
    RetryAfter(&'static str),
    Page,
    Garble,
}

#[derive(Default)]
pub struct State {
    pub files: HashMap<String, Vec<u8>>,
    /// The moods of a path's next requests. The last one stays.
    pub moods: HashMap<String, Vec<Mood>>,
    /// Each request's path and the start of its range.
    pub requests: Vec<(String, usize)>,

    /// Each request's path and its User-Agent.
    pub agents: Vec<(String, String)>,
    stalled: Vec<TcpStream>,
}

pub struct Mirror {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

impl Mirror {
    pub fn new(files: HashMap<String, Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { files, ..State::default() }));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(stream, &shared)));
        Self { url, state }
    }

    pub fn set(&self, path: &str, moods: &[Mood]) {
        self.state.lock().unwrap().moods.insert(path.to_owned(), moods.to_vec());
    }

    pub fn starts_of(&self, path: &str) -> Vec<usize> {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|request| request.0 == path)
            .map(|request| request.1)
            .collect()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let read_head = |stream: &TcpStream| -> Vec<String> {
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
    };
    let mut head = read_head(&stream);
    if head.first().is_some_and(|line| line.starts_with("CONNECT")) {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        head = read_head(&stream);
    }
    let Some(asked) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    // A proxy is asked for a whole URL.
    let asked = asked.strip_prefix("http://").and_then(|rest| Some(&rest[rest.find('/')?..])).unwrap_or(asked);
    let path = asked.trim_start_matches("/moved");
    let range = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
    let mut state = state.lock().unwrap();
    state.requests.push((path.to_owned(), range.unwrap_or(0)));

    state.agents.extend(
        head.iter()
            .filter(|line| line.to_lowercase().starts_with("user-agent"))
            .map(|line| (path.to_owned(), line.clone())),
    );
    let moods = state.moods.get_mut(path).filter(|_| path == asked);
    let mood = moods.map_or(Mood::Fine, |moods| if moods.len() > 1 { moods.remove(0) } else { moods[0] });
    let (status, mut body) = match (state.files.get(path), mood, range) {
        (None, ..) => ("404 Not Found".to_owned(), Vec::new()),
        (_, Mood::Status(code), _) => (format!("{code} No"), Vec::new()),
        (_, Mood::RetryAfter(value), _) => (format!("429 No\r\nRetry-After: {value}"), Vec::new()),
        (_, Mood::Redirect, _) => (format!("302 Found\r\nLocation: /moved{path}"), Vec::new()),
        (_, Mood::Page, _) => ("200 OK".to_owned(), b"\n<!DOCTYPE html><p>Please sign in".to_vec()),
        (Some(file), Mood::IgnoreRange, _) | (Some(file), _, None) => ("200 OK".to_owned(), file.clone()),
        (Some(file), _, Some(start)) => (
            format!("206 Part\r\nContent-Range: bytes {start}-{}/{}", file.len() - 1, file.len()),
            file[start..].to_vec(),
        ),
    };
    let _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    match mood {
        Mood::Cut(bytes) | Mood::Stall(bytes) => body.truncate(bytes),
        Mood::Garble => body[40] ^= 0xff,
        _ => {}
    }
    let _ = stream.write_all(&body);
    state.stalled.extend(matches!(mood, Mood::Stall(_)).then_some(stream));
}
