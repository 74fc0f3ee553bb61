//! The real Ollama and llama-server, serving the tiny model that `tests/setup/models.sh` installs.
//!
//! The model is a fixture: its answers are often wrong and can be destructive. Never assert its
//! exact words, and never run a command of its making unless Belay rates it `safe`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{cache_dir, require};

/// SmolLM2-135M-Instruct as a GGUF file, through [`require`].
pub fn test_model() -> Option<PathBuf> {
    installed("smollm2/smollm2-q8_0.gguf")
}

fn installed(relative: &str) -> Option<PathBuf> {
    let path = cache_dir().join(relative);
    let what = format!("{relative} (from tests/setup/models.sh)");
    require(&what, path.exists().then_some(path))
}

/// A real Ollama with a home of its own.
pub struct Ollama(Process);

impl Ollama {
    /// A model that refuses tools, so that Belay asks it for JSON under a schema. Its template
    /// holds worked examples and only the last message, which keeps it quick and steady.
    pub const MODEL: &str = "belay-json";
    /// The same, with a template for native tool calls.
    pub const TOOLS_MODEL: &str = "belay-tools";
    /// A request that both answer with a harmless command.
    pub const REQUEST: &str = "print the working directory";

    /// Starts it, or reports through [`require`] that it is not installed.
    pub fn start() -> Option<Self> {
        let program = installed("ollama/bin/ollama")?;
        let models = installed("smollm2/ollama")?;
        Some(Self(Process::start(
            &program,
            "/api/tags",
            |command, port| {
                command
                    .arg("serve")
                    .env("OLLAMA_HOST", format!("127.0.0.1:{port}"))
                    .env("OLLAMA_MODELS", &models)
                    .env("OLLAMA_NO_CLOUD", "1")
                    .env("OLLAMA_NOPRUNE", "1");
            },
        )))
    }

    /// Its address, as `OLLAMA_HOST`.
    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The variables that make Belay use it with [`Self::MODEL`].
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("BELAY_PROVIDER", "ollama".to_owned()),
            ("BELAY_MODEL", Self::MODEL.to_owned()),
            ("OLLAMA_HOST", self.url()),
        ]
    }
}

/// A real llama-server.
pub struct LlamaServer(Process);

impl LlamaServer {
    /// Starts it with further `arguments`, or reports through [`require`] that it is missing.
    pub fn start(arguments: &[&str]) -> Option<Self> {
        let program = installed("llama/bin/llama-server")?;
        let model = test_model()?;
        Some(Self(Process::start(
            &program,
            "/health",
            |command, port| {
                command
                    .arg("--model")
                    .arg(&model)
                    .args(["--host", "127.0.0.1", "--port", &port.to_string()])
                    .args([
                        "-c", "4096", "-np", "1", "-t", "1", "-n", "120", "--temp", "0",
                    ])
                    .args(["--offline", "--no-ui", "--no-warmup", "--cache-ram", "0"])
                    .args(arguments);
            },
        )))
    }

    /// Its address, as `OPENAI_BASE_URL`.
    pub fn base_url(&self) -> String {
        format!("{}/v1", self.0.url())
    }
}

struct Process {
    child: Child,
    port: u16,
    home: TempDir,
}

impl Process {
    fn start(program: &Path, health: &str, configure: impl Fn(&mut Command, u16)) -> Self {
        let mut log = String::new();
        // Another test can take the port between our finding it and the server's binding it.
        for _ in 0..3 {
            let mut process = Self::spawn(program, &configure);
            if process.becomes_healthy(health) {
                return process;
            }
            log = fs::read_to_string(process.home.path().join("log")).unwrap_or_default();
        }
        panic!("{} did not start:\n{log}", program.display());
    }

    fn spawn(program: &Path, configure: &impl Fn(&mut Command, u16)) -> Self {
        let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
        let port = free.expect("a free loopback port").port();
        let home = TempDir::new().expect("a temporary folder");
        let log = File::create(home.path().join("log")).expect("a log file");
        let mut command = Command::new(program);
        command
            .env("HOME", home.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log);
        configure(&mut command, port);
        let child = command.spawn().expect("the server to start");
        Self { child, port, home }
    }

    fn becomes_healthy(&mut self, path: &str) -> bool {
        let deadline = Instant::now() + Duration::from_secs(180);
        while Instant::now() < deadline && matches!(self.child.try_wait(), Ok(None)) {
            if self.answers(path).unwrap_or(false) {
                return true;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        false
    }

    fn answers(&self, path: &str) -> std::io::Result<bool> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes())?;
        let mut status = [0; 12];
        stream.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Ollama stops its runner on TERM, and would leave it behind on KILL.
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        let pid = self.child.id().to_string();
        let polite = Command::new("sh")
            .args(["-c", "kill \"$0\"", &pid])
            .status();
        let deadline = Instant::now() + Duration::from_secs(20);
        while polite.is_ok()
            && Instant::now() < deadline
            && matches!(self.child.try_wait(), Ok(None))
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
