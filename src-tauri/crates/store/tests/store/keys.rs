use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use belay_store::{KeyError, Keychain, Keys, Secret};

use crate::{Home, on_disk};

const ADDRESS: &str = "https://api.example.com/v1";

/// A keychain with Windows' size limit, which counts reads.
#[derive(Clone, Default)]
struct Mock(Arc<Mutex<MockState>>);

#[derive(Default)]
struct MockState {
    entries: HashMap<String, Secret>,
    reads: usize,
    denies: bool,
}

impl Keychain for Mock {
    fn probe(&self) -> Result<(), KeyError> {
        Ok(())
    }

    fn read(&self, account: &str) -> Result<Option<Secret>, KeyError> {
        let mut state = self.0.lock().unwrap();
        state.reads += 1;
        if state.denies {
            Err(KeyError::Denied("no".into()))
        } else {
            Ok(state.entries.get(account).cloned())
        }
    }

    fn write(&self, account: &str, secret: &Secret) -> Result<(), KeyError> {
        if secret.expose().len() > 2560 {
            return Err(KeyError::TooLong { limit: 2560 });
        }
        self.0
            .lock()
            .unwrap()
            .entries
            .insert(account.into(), secret.clone());
        Ok(())
    }

    fn remove(&self, account: &str) -> Result<bool, KeyError> {
        Ok(self.0.lock().unwrap().entries.remove(account).is_some())
    }
}

#[test]
fn each_key_has_its_own_entry_and_one_too_long_names_the_limit() {
    let (home, mock) = (Home::new(), Mock::default());
    let keys = Keys::with_keychain(&home.folders, mock.clone());
    for provider in ["a", "b", "c", "d", "e", "f"] {
        keys.set(provider, ADDRESS, &Secret::new("k".repeat(300)))
            .unwrap();
    }
    let error = keys
        .set("long", ADDRESS, &Secret::new("k".repeat(3000)))
        .unwrap_err();
    assert!(error.to_string().contains("2560"));
    assert_eq!(
        (mock.0.lock().unwrap().entries.len(), keys.stored().len()),
        (6, 6)
    );
    assert!(!on_disk(home.dir.path(), "kkkk"));
}

#[test]
fn a_key_is_read_once_a_launch_and_a_denial_is_reported_once() {
    let (home, mock) = (Home::new(), Mock::default());
    let launch = || Keys::with_keychain(&home.folders, mock.clone());
    let reads = || mock.0.lock().unwrap().reads;
    launch()
        .set("first", ADDRESS, &Secret::new(" made-up\n"))
        .unwrap();
    launch()
        .set("second", ADDRESS, &Secret::new("other"))
        .unwrap();

    let keys = launch();
    assert!(keys.has("first", ADDRESS) && keys.status().is_ok());
    assert_eq!((keys.get("absent", ADDRESS), reads()), (Ok(None), 0));
    for _ in 0..10 {
        assert_eq!(
            keys.get("first", ADDRESS).unwrap().unwrap().expose(),
            "made-up"
        );
    }
    assert_eq!(reads(), 1);

    mock.0.lock().unwrap().denies = true;
    let keys = launch();
    let denials = ["first", "second"]
        .repeat(5)
        .into_iter()
        .filter(|name| keys.get(name, ADDRESS).is_err());
    assert_eq!((denials.count(), reads()), (1, 2));
    assert_eq!(keys.status().unwrap_err().code(), "keychain_denied");
}

#[test]
fn a_key_is_bound_to_its_address() {
    let home = Home::new();
    let keys = Keys::with_keychain(&home.folders, Mock::default());
    keys.set("openai", ADDRESS, &Secret::new("made-up"))
        .unwrap();
    assert!(
        keys.get("openai", "https://API.example.com:443/v2/")
            .unwrap()
            .is_some()
    );
    for elsewhere in [
        "http://api.example.com/v1",
        "https://api.example.com:8443",
        "https://api.example.com.other.test",
        "https://api.example.com@other.test",
        "https://other.test\\@api.example.com",
    ] {
        assert_eq!(keys.get("openai", elsewhere), Ok(None), "{elsewhere}");
    }
    assert_eq!(keys.delete("openai", ADDRESS), Ok(true));
    assert_eq!(keys.get("openai", ADDRESS), Ok(None));
}
