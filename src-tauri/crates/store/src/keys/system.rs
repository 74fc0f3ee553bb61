//! The system's keychain: Secret Service, the macOS Keychain, or Windows Credential Manager.

use keyring::{Entry, Error};

use super::{KeyError, Keychain, Secret};

const SERVICE: &str = "belay";

pub(super) struct SystemKeychain;

impl SystemKeychain {
    fn entry(&self, account: &str) -> Result<Entry, KeyError> {
        self.probe()?;
        Entry::new(SERVICE, account).map_err(refusal)
    }
}

impl Keychain for SystemKeychain {
    fn probe(&self) -> Result<(), KeyError> {
        match Entry::store_status() {
            Ok(()) => Ok(()),
            Err(cause) => {
                tracing::debug!(%cause, "no keychain");
                let linux = cfg!(all(unix, not(target_os = "macos")));
                let cause = if linux {
                    "no Secret Service answers".into()
                } else {
                    cause.to_string()
                };
                Err(KeyError::Unavailable(cause))
            }
        }
    }

    fn read(&self, account: &str) -> Result<Option<Secret>, KeyError> {
        match self.entry(account)?.get_secret() {
            Ok(bytes) => Ok(Some(Secret::new(String::from_utf8_lossy(&bytes)))),
            Err(Error::NoEntry) => Ok(None),
            Err(error) => Err(refusal(error)),
        }
    }

    // As bytes, because Windows stores a password as UTF-16, which would halve its limit.
    fn write(&self, account: &str, secret: &Secret) -> Result<(), KeyError> {
        self.entry(account)?
            .set_secret(secret.expose().as_bytes())
            .map_err(refusal)
    }

    fn remove(&self, account: &str) -> Result<bool, KeyError> {
        match self.entry(account)?.delete_credential() {
            Ok(()) => Ok(true),
            Err(Error::NoEntry) => Ok(false),
            Err(error) => Err(refusal(error)),
        }
    }
}

fn refusal(error: Error) -> KeyError {
    match error {
        Error::TooLong(_, limit) => KeyError::TooLong {
            limit: limit as usize,
        },
        other => KeyError::Denied(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_limit_of_windows_is_named() {
        let error = refusal(Error::TooLong("secret".into(), 2560));
        assert!(error.to_string().contains("2560 bytes"), "{error}");
    }
}
