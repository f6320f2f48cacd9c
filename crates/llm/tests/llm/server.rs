//! A scripted HTTP server on the loopback interface. It writes raw bytes, so it can misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::Value;

/// What to do with one connection.
#[derive(Clone)]
pub enum Act {
    /// Sends these bytes and closes.
    Send(String),
    /// Sends these bytes, sets the flag, and stays silent until the client hangs up.
    Stall(String, Arc<AtomicBool>),
}

pub fn respond(status: u16, headers: &[&str], body: impl ToString) -> Act {
    let body = body.to_string();
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let length = body.len();
    Act::Send(format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
    ))
}

pub fn ok(body: impl ToString) -> Act {
    respond(200, &[], body)
}

/// A request as it arrived.
pub struct Seen {
    /// Such as `GET /path`.
    pub line: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    seen: Receiver<Seen>,
}

impl Server {
    /// Requests beyond the script get status 418.
    pub fn start(script: impl IntoIterator<Item = Act>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mut script = Vec::from_iter(script).into_iter();
        let (sender, seen) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else { continue };
                let _ = sender.send(request);
                match script.next().unwrap_or_else(|| respond(418, &[], "")) {
                    Act::Send(bytes) => drop(stream.write_all(bytes.as_bytes())),
                    Act::Stall(bytes, flag) => {
                        let _ = stream.write_all(bytes.as_bytes());
                        flag.store(true, Ordering::Relaxed);
                        let _ = io::copy(&mut stream, &mut io::sink());
                    }
                }
            }
        });
        Server { url, seen }
    }

    /// The requests since the last call.
    pub fn seen(&self) -> Vec<Seen> {
        self.seen.try_iter().collect()
    }
}

fn read(stream: &TcpStream) -> Option<Seen> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let line = lines.next()?.strip_suffix(" HTTP/1.1")?.to_owned();
    let headers: HashMap<_, _> = lines
        .map_while(|line| line.split_once(": ").map(|(a, b)| (a.to_lowercase(), b.to_owned())))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Seen { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
