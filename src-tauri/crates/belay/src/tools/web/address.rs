//! Where a visit may connect. A private address is reached only when the approved address plainly
//! named that very host and port, so neither a redirect, a script nor a public name can lead there.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::Url;

use crate::{Error, Result};

/// Endings that public DNS never serves.
const PRIVATE_ENDINGS: [&str; 5] = [".localhost", ".local", ".internal", ".lan", ".home.arpa"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Public,
    Private,
    /// Link-local addresses, where clouds hand out credentials, and those that name no one host.
    Never,
}

/// The host and port that the user approved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Site {
    pub(super) host: String,
    pub(super) port: u16,
}

impl Site {
    pub(super) fn of(url: &Url) -> Result<Self> {
        match (url.scheme(), url.host_str(), url.port_or_known_default()) {
            ("http" | "https", Some(host), Some(port)) => Ok(Self::new(host, port)),
            _ => Err(Error::new(
                "bad_address",
                format!("{url} is not an http or https address."),
            )),
        }
    }

    pub(super) fn new(host: &str, port: u16) -> Self {
        let host = host
            .trim_matches(['[', ']'])
            .trim_end_matches('.')
            .to_lowercase();
        Self { host, port }
    }

    /// Whether a person who reads the address can tell that it is not on the internet.
    pub(super) fn is_plainly_private(&self) -> bool {
        match self.host.parse() {
            Ok(address) => reach(address) != Reach::Public,
            Err(_) => {
                !self.host.contains('.')
                    || PRIVATE_ENDINGS.iter().any(|end| self.host.ends_with(end))
            }
        }
    }

    fn allows(&self, target: &Self, address: IpAddr) -> bool {
        match reach(address) {
            Reach::Public => true,
            Reach::Private => self == target && self.is_plainly_private(),
            Reach::Never => false,
        }
    }

    /// The addresses of `target`, if this approval covers them all. Connect to these, not to the
    /// name, which may resolve differently the next time.
    pub(super) async fn resolve(&self, target: &Self) -> Result<Vec<SocketAddr>> {
        let Self { host, port } = target;
        let addresses: Vec<_> = tokio::net::lookup_host((host.as_str(), *port))
            .await
            .map_err(|cause| Error::new("unreachable", format!("Cannot find {host}: {cause}.")))?
            .collect();
        match addresses
            .iter()
            .find(|address| !self.allows(target, address.ip()))
        {
            Some(address) => Err(Error::new(
                "private_address",
                format!("The visit leads to {address}, a private address that it may not reach."),
            )),
            None => Ok(addresses),
        }
    }
}

fn reach(address: IpAddr) -> Reach {
    match address {
        IpAddr::V4(address) => reach_v4(address),
        IpAddr::V6(address) => reach_v6(address),
    }
}

fn reach_v4(address: Ipv4Addr) -> Reach {
    match address.octets() {
        [0 | 224.., ..] | [169, 254, ..] | [100, 100, 100, 200] => Reach::Never,
        [10 | 127, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => {
            Reach::Private
        }
        [192, 0, 0, _] | [198, 18 | 19, ..] => Reach::Private,
        _ => Reach::Public,
    }
}

fn reach_v6(address: Ipv6Addr) -> Reach {
    let inner = |high: u16, low: u16| reach_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 1] => Reach::Private,
        // Forms that carry an IPv4 address: compatible, mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0 | 0xFFFF, high, low]
        | [0x64, 0xFF9B, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => inner(high, low),
        [0xFD00, 0xEC2, ..] => Reach::Never,
        [0xFC00..=0xFDFF, ..] => Reach::Private,
        [0x2000..=0x3FFF, ..] => Reach::Public,
        _ => Reach::Never,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(approved: &str, target: &str, address: &str) -> bool {
        let site = |url: &str| Site::of(&url.parse().unwrap()).unwrap();
        site(approved).allows(&site(target), address.parse().unwrap())
    }

    #[test]
    fn a_public_page_leads_only_to_public_addresses() {
        let page = "https://example.com/";
        assert!(allowed(page, "https://example.org/", "203.0.113.7"));
        assert!(allowed(page, "https://example.org/", "2001:db8::1"));
        for private in [
            "127.0.0.1",
            "10.1.2.3",
            "172.31.0.1",
            "192.168.0.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "::",
            "::ffff:10.0.0.1",
            "64:ff9b::7f00:1",
            "2002:c0a8:1::",
            "fd12::1",
            "fe80::1",
        ] {
            assert!(!allowed(page, "https://example.org/", private), "{private}");
            assert!(
                !allowed(page, page, private),
                "{private} behind the approved name"
            );
        }
    }

    #[test]
    fn a_private_page_is_reached_on_its_own_port_alone() {
        assert!(allowed(
            "http://localhost:3000/",
            "http://LOCALHOST:3000/a",
            "127.0.0.1"
        ));
        assert!(allowed("http://wiki/", "http://wiki/a", "10.0.0.2"));
        assert!(allowed("http://[::1]:3000/", "http://[::1]:3000/", "::1"));
        assert!(!allowed(
            "http://localhost:3000/",
            "http://localhost:3001/",
            "127.0.0.1"
        ));
    }

    #[test]
    fn link_local_addresses_and_other_schemes_are_never_reached() {
        assert!(!allowed(
            "http://169.254.1.1/",
            "http://169.254.1.1/",
            "169.254.1.1"
        ));
        assert!(Site::of(&"file:///etc/hosts".parse().unwrap()).is_err());
    }
}
