//! Tokens that are known by their form, whatever stands beside them.

use std::ops::Range;

use super::values::{self, run_end};

#[derive(Clone, Copy)]
enum Body {
    /// Letters and digits.
    Plain,
    /// Capitals and digits, of exactly the given length.
    Capitals,
    /// Hexadecimal, so that the short prefix needs no other evidence.
    Hex,
    /// Base64 for URLs.
    Url,
    /// The same after a prefix that also begins ordinary names, such as `sk-learn-pipeline`.
    Random,
    /// Parts of base64 joined by dots.
    Dotted,
    /// Standard base64.
    Base64,
    /// A password hash in the format of crypt(3).
    Crypt,
    /// The secret end of a URL, whose start is kept.
    Path,
}

/// The prefixes that begin with a byte, each with its body and that body's least length.
fn forms(first: u8) -> &'static [(&'static str, Body, usize)] {
    use Body::{Base64, Capitals, Crypt, Dotted, Hex, Path, Plain, Random, Url};
    match first {
        b'$' => &[
            ("$1$", Crypt, 24),
            ("$2a$", Crypt, 50),
            ("$2b$", Crypt, 50),
            ("$2y$", Crypt, 50),
            ("$5$", Crypt, 40),
            ("$6$", Crypt, 40),
            ("$y$", Crypt, 40),
            ("$apr1$", Crypt, 24),
            ("$argon2", Crypt, 40),
        ],
        b'1' => &[("1//0", Random, 40)],
        b'A' => &[
            ("AKIA", Capitals, 16),
            ("ASIA", Capitals, 16),
            ("ABIA", Capitals, 16),
            ("AIza", Url, 30),
            ("AGE-SECRET-KEY-1", Plain, 40),
            ("ATATT3", Base64, 40),
            ("AKCp", Plain, 60),
            ("ABSK", Base64, 100),
        ],
        b'C' => &[("CFPAT-", Url, 40)],
        b'E' => &[("EAAA", Random, 56)],
        b'G' => &[("GOCSPX-", Url, 20), ("GR1348941", Url, 20)],
        b'N' => &[("NRAK-", Plain, 24)],
        b'P' => &[("PMAK-", Url, 40)],
        b'S' => &[("SG.", Dotted, 40), ("SK", Hex, 32)],
        b'c' => &[("csk-", Random, 40), ("cio", Plain, 32)],
        b'd' => &[
            ("dop_v1_", Hex, 40),
            ("doo_v1_", Hex, 40),
            ("dor_v1_", Hex, 40),
            ("dapi", Hex, 32),
            ("dckr_pat_", Url, 20),
            ("dckr_oat_", Url, 20),
            ("dp.pt.", Plain, 30),
            ("dp.st.", Dotted, 30),
            ("discord.com/api/webhooks/", Path, 30),
            ("discordapp.com/api/webhooks/", Path, 30),
        ],
        b'e' => &[("eyJ", Dotted, 24)],
        b'f' => &[
            ("figd_", Url, 30),
            ("fo1_", Random, 40),
            ("fw_", Random, 24),
        ],
        b'g' => &[
            ("ghp_", Plain, 20),
            ("gho_", Plain, 20),
            ("ghu_", Plain, 20),
            ("ghs_", Plain, 20),
            ("ghr_", Plain, 20),
            ("github_pat_", Url, 20),
            ("glpat-", Url, 16),
            ("glptt-", Url, 16),
            ("glrt-", Url, 16),
            ("gldt-", Url, 16),
            ("glcbt-", Url, 16),
            ("gloas-", Url, 16),
            ("glsa_", Url, 30),
            ("glc_", Base64, 30),
            ("gsk_", Plain, 30),
        ],
        b'h' => &[
            ("hf_", Plain, 30),
            ("hvs.", Url, 24),
            ("hvb.", Url, 24),
            ("hooks.slack.com/services/", Path, 20),
            ("hooks.slack.com/workflows/", Path, 20),
        ],
        b'k' => &[("key-", Hex, 32)],
        b'l' => &[("lin_api_", Plain, 30), ("lsv2_", Random, 30)],
        b'n' => &[
            ("npm_", Plain, 30),
            ("ntn_", Plain, 40),
            ("nfp_", Plain, 30),
            ("nvapi-", Url, 40),
        ],
        b'o' => &[("ops_eyJ", Base64, 40)],
        b'p' => &[
            ("pypi-Ag", Url, 30),
            ("pplx-", Plain, 30),
            ("pul-", Hex, 40),
            ("pscale_", Random, 30),
            ("pcsk_", Random, 30),
        ],
        b'r' => &[
            ("rk_live_", Plain, 10),
            ("rk_test_", Plain, 10),
            ("r8_", Plain, 30),
            ("rubygems_", Hex, 40),
        ],
        b's' => &[
            ("sk-ant-", Url, 16),
            ("sk-proj-", Url, 16),
            ("sk-or-", Url, 16),
            ("sk-svcacct-", Url, 16),
            ("sk-", Random, 20),
            ("sk_live_", Plain, 10),
            ("sk_test_", Plain, 10),
            ("shpat_", Plain, 30),
            ("shpss_", Plain, 30),
            ("shpca_", Plain, 30),
            ("shppa_", Plain, 30),
            ("sq0atp-", Url, 20),
            ("sq0csp-", Url, 30),
            ("sbp_", Hex, 40),
            ("sb_secret_", Url, 20),
            ("sntrys_", Base64, 40),
            ("sntryu_", Hex, 40),
            ("sqp_", Hex, 40),
            ("squ_", Hex, 40),
            ("secret_", Plain, 43),
        ],
        b't' => &[("tskey-", Random, 20), ("tvly-", Random, 24)],
        b'w' => &[("whsec_", Base64, 24)],
        b'x' => &[
            ("xoxb-", Url, 10),
            ("xoxp-", Url, 10),
            ("xoxa-", Url, 10),
            ("xoxr-", Url, 10),
            ("xoxs-", Url, 10),
            ("xoxe-", Url, 10),
            ("xoxc-", Url, 10),
            ("xapp-", Random, 20),
            ("xai-", Plain, 40),
            ("xkeysib-", Url, 40),
        ],
        b'y' => &[("ya29.", Url, 20)],
        _ => &[],
    }
}

impl Body {
    fn allows(self, byte: u8) -> bool {
        let extra: &[u8] = match self {
            Self::Plain | Self::Capitals | Self::Hex => b"",
            Self::Url | Self::Random => b"-_",
            Self::Dotted => b"-_.",
            Self::Base64 => b"-_+/=",
            Self::Crypt => b"./$=,+",
            Self::Path => b"-_/",
        };
        byte.is_ascii_alphanumeric() || extra.contains(&byte)
    }

    fn accepts(self, body: &str, least: usize) -> bool {
        body.len() >= least
            && match self {
                Self::Capitals => {
                    body.len() == least && !body.bytes().any(|b| b.is_ascii_lowercase())
                }
                Self::Hex => body.bytes().all(|byte| byte.is_ascii_hexdigit()),
                Self::Random => body
                    .split(['-', '_'])
                    .any(|part| part.len() >= 12 && values::looks_random(part)),
                Self::Dotted => body.trim_end_matches('.').contains('.') || body.len() > 200,
                Self::Plain | Self::Url | Self::Base64 | Self::Crypt | Self::Path => true,
            }
    }
}

pub(super) fn find(line: &str, found: &mut Vec<Range<usize>>) {
    let bytes = line.as_bytes();
    let mut position = 0;
    let mut follows_aws_id = false;
    while position < bytes.len() {
        let token = if bytes[position].is_ascii() && starts_word(&bytes[..position]) {
            let rest = &line[position..];
            at_start(rest).or_else(|| follows_aws_id.then(|| aws_secret(rest)).flatten())
        } else {
            None
        };
        match token {
            Some(token) => {
                follows_aws_id = bytes[position..].starts_with(b"AKIA");
                found.push(position + token.start..position + token.end);
                position += token.end;
            }
            None => position += 1,
        }
    }
}

/// A word also starts after `\n` in a JSON string and after `%3D` in a URL.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', b'0'..=b'3', _] => true,
        [.., b'/', b'b', b'o', b't'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// The token with which `text` begins.
pub(super) fn at_start(text: &str) -> Option<Range<usize>> {
    prefixed(text).or_else(|| unprefixed(text))
}

fn prefixed(text: &str) -> Option<Range<usize>> {
    forms(*text.as_bytes().first()?)
        .iter()
        .find_map(|&(prefix, body, least)| {
            let sample = values::sample(text.strip_prefix(prefix)?);
            if !body.accepts(
                &sample[..run_end(sample, 0, |byte| body.allows(byte))],
                least,
            ) {
                return None;
            }
            let end = run_end(text, prefix.len(), |byte| body.allows(byte));
            let start = if matches!(body, Body::Path) {
                prefix.len()
            } else {
                0
            };
            Some(start..text[..end].trim_end_matches('.').len())
        })
}

/// Telegram's, Discord's and Terraform's tokens, whose mark is not at the start.
fn unprefixed(text: &str) -> Option<Range<usize>> {
    let sample = values::sample(text);
    let (head, rest) = sample.split_at(run_end(sample, 0, |byte| byte.is_ascii_alphanumeric()));
    let tail = rest.get(1..).filter(|_| head.len() >= 8)?;
    let tail = &tail[..run_end(tail, 0, |byte| Body::Dotted.allows(byte))];
    let is_token = match (head.len(), rest.as_bytes()[0]) {
        (8..=10, b':') => {
            tail.starts_with("AA") && tail.len() >= 33 && head.bytes().all(|b| b.is_ascii_digit())
        }
        (14, b'.') => tail.starts_with("atlasv1.") && tail.len() >= 60,
        (24..=26, b'.') => {
            head.starts_with(['M', 'N', 'O'])
                && tail.find('.') == Some(6)
                && tail.len() >= 34
                && values::looks_random(head)
        }
        _ => false,
    };
    is_token.then_some(0..head.len() + 1 + tail.len())
}

/// The 40 characters that follow a key's id in the console's CSV file.
fn aws_secret(text: &str) -> Option<Range<usize>> {
    let sample = values::sample(text);
    let end = run_end(sample, 0, |byte| {
        byte.is_ascii_alphanumeric() || b"+/".contains(&byte)
    });
    (end == 40 && sample[..end].bytes().any(|byte| byte.is_ascii_uppercase())).then_some(0..end)
}
