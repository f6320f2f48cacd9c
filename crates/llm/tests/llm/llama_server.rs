use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use polya_llm::{Secret, Settings, open_with};

use crate::{KEY, ask, assert_fails, settings};

struct LlamaServer(Child);

impl LlamaServer {
    fn start() -> (Self, String) {
        let path = |name| std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set"));
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let child = Command::new(path("POLYA_TEST_LLAMA_SERVER"))
            .arg("--model")
            .arg(path("POLYA_TEST_GGUF"))
            .args(["--host", "127.0.0.1", "--port", &address.port().to_string(), "--api-key", KEY])
            .args("--offline --threads 1 --parallel 1 --ctx-size 512 --temp 0".split(' '))
            .stderr(Stdio::null())
            .spawn();
        let mut server = Self(child.unwrap());
        let healthy = || -> std::io::Result<bool> {
            let mut stream = TcpStream::connect(address)?;
            stream.write_all(b"GET /health HTTP/1.0\r\n\r\n")?;
            let mut status = [0; 12];
            stream.read_exact(&mut status)?;
            Ok(status.ends_with(b"200"))
        };
        while !healthy().unwrap_or(false) {
            assert_eq!(server.0.try_wait().unwrap(), None, "llama-server has stopped");
            std::thread::sleep(Duration::from_millis(100));
        }
        (server, format!("http://{address}/v1"))
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs POLYA_TEST_LLAMA_SERVER and POLYA_TEST_GGUF"]
fn the_openai_protocol_against_a_real_server() {
    let (_server, url) = LlamaServer::start();
    let with = |settings: &Settings, prompt: &str| {
        ask(&mut *open_with("openai:smol", settings).unwrap(), "n", prompt)
    };
    let mut settings = settings(&url);
    let reply = with(&settings, "What is the capital of France?").unwrap();
    assert!(reply.text.contains("Paris"), "{reply:?}");
    assert!(reply.input_tokens > Some(10) && reply.output_tokens > Some(0), "{reply:?}");
    assert_fails!(with(&settings, &"word ".repeat(1000)), ContextOverflow, "512");
    settings.max_tokens = Some(3);
    assert_fails!(with(&settings, "Tell me a long story."), Truncated, "token limit");
    settings.openai.key = Some(Secret::new("wrong"));
    assert_fails!(with(&settings, "Hello"), Configuration, "OPENAI_API_KEY");
}
