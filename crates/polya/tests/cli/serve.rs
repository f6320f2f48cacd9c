//! Whom `polya serve` answers, and what it will read. `.ci/test_workbench.py` tests the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::{Folder, JUGS};

struct Server {
    child: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(folder: &Folder) -> Server {
        let arguments = ["serve", "inside", "--port", "0", "--json"];
        let (mut child, mut line) =
            (folder.command(&arguments).stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().to_owned();
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/#token=").unwrap();
        Server { child, host: host.into(), token: token.into() }
    }

    fn headers(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\n", self.host, self.token)
    }

    fn post(&self, headers: &str, body: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        // A request that is refused may be cut off.
        let _ = write!(
            stream,
            "POST /call HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let _ = stream.read_to_string(&mut reply);
        reply
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn it_answers_only_its_own_page() {
    let folder = Folder::with(&[("inside/a.space", JUGS)]);
    let server = Server::start(&folder);
    let (own, about) = (server.headers(), r#"{"do": "about"}"#);
    assert!(server.host.starts_with("127.0.0.1:"));
    for (headers, body, status) in [
        (own.clone(), about, "200"),
        (format!("{own}Origin: http://{}\r\n", server.host), about, "200"),
        (format!("{own}Origin: http://site.example\r\n"), about, "403"),
        (own.replace("127.0.0.1", "site.example"), about, "403"),
        (own.replace(&server.token, &"0".repeat(32)), about, "401"),
        (own.clone(), "{", "400"),
    ] {
        assert_eq!(&server.post(&headers, body)[9..12], status, "{headers}");
    }
    let padded = format!("{about}{}", " ".repeat(4 << 20));
    assert!(!server.post(&own, &padded).starts_with("HTTP/1.1 200"));
}

#[test]
fn it_reads_nothing_outside_its_folder() {
    let secret = "space hidden_words { state b: bool = False; goal b }";
    let folder = Folder::with(&[("inside/a.space", JUGS), ("secret.space", secret)]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("secret.space"), folder.path("inside/link.space"))
        .unwrap();
    let server = Server::start(&folder);
    let call = |body: Value| server.post(&server.headers(), &body.to_string());
    assert!(call(json!({"do": "open", "name": "a.space"})).contains("problem film"));
    for name in ["../secret.space", "link.space", folder.path("secret.space").to_str().unwrap()] {
        assert!(call(json!({"do": "open", "name": name})).contains("no such file"));
        let file = json!({"name": "b.space", "text": format!("use {name:?}\nproblem p: hidden_words {{}}")});
        assert!(
            call(json!({"do": "lint", "source": {"language": "space", "file": file}}))
                .contains("no such file")
        );
    }
}
