//! Renders a page that needs scripts, in an installed Chromium with a throwaway profile. All of its
//! connections go through a SOCKS proxy here, so the page's scripts obey the address rules too.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::path::Path;
use std::process::Stdio;

use reqwest::Url;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use tokio::task::JoinSet;

use super::MAX_BYTES;
use super::address::Site;

/// Where Chromium and its kin are found: on the `PATH`, or where their installers put them.
pub(super) const PROGRAMS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

const FLAGS: [&str; 13] = [
    "--headless",
    "--dump-dom",
    "--virtual-time-budget=5000",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--password-store=basic",
    // Without these, loopback, name look-ups and WebRTC would go around the proxy.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// The page's HTML once its scripts have run.
pub(super) async fn render(browser: &Path, url: &Url, approved: &Site) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let profile = tempfile::tempdir()?;
    let mut command = Command::new(browser);
    command
        .args(FLAGS)
        .arg(format!(
            "--proxy-server=socks5://{}",
            listener.local_addr()?
        ))
        .arg(format!("--user-data-dir={}", profile.path().display()));
    if crate::context::is_root() {
        // Chromium refuses to start as root with its sandbox on.
        command.arg("--no-sandbox");
    }
    let mut child = command
        .arg(url.as_str())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    let mut output = child
        .stdout
        .take()
        .expect("it was piped")
        .take(MAX_BYTES as u64);

    let mut html = Vec::new();
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            read = output.read_buf(&mut html) => if read? == 0 { break },
            accepted = listener.accept() => {
                connections.spawn(relay(accepted?.0, approved.clone()));
            }
        }
    }
    child.kill().await?;
    Ok(String::from_utf8_lossy(&html).into_owned())
}

/// Serves one SOCKS 5 connection (RFC 1928), or closes it.
async fn relay(mut client: TcpStream, approved: Site) -> io::Result<()> {
    const NO_AUTHENTICATION: [u8; 2] = [5, 0];
    const CONNECTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];

    client.read_u8().await?;
    counted_bytes(&mut client).await?;
    client.write_all(&NO_AUTHENTICATION).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Ipv4Addr::from(client.read_u32().await?).to_string(),
        [5, 1, 0, 3] => String::from_utf8_lossy(&counted_bytes(&mut client).await?).into_owned(),
        [5, 1, 0, 4] => Ipv6Addr::from(client.read_u128().await?).to_string(),
        _ => return Ok(()),
    };
    let target = Site::new(&host, client.read_u16().await?);
    // A private page reaches nothing else, so that its content stays private.
    if approved.is_plainly_private() && target != approved {
        return Ok(());
    }
    let addresses = approved.resolve(&target).await.map_err(io::Error::other)?;
    let mut server = TcpStream::connect(addresses.as_slice()).await?;
    client.write_all(&CONNECTED).await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}

async fn counted_bytes(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; usize::from(stream.read_u8().await?)];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}
