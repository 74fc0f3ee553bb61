//! Checks the provider, its key and its model with one real request, and lays a fault at the door
//! of the one that caused it.

use super::Check;
use crate::{ActiveProvider, Belay, Error, KeySource, ProviderInfo};

pub(super) async fn check(belay: &Belay) -> Vec<Check> {
    let chooser = belay.clone();
    let active = match tokio::task::spawn_blocking(move || chooser.active_provider()).await {
        Ok(Ok(active)) => active,
        Ok(Err(error)) => return blame(&error, &belay.config().ai.provider),
        Err(error) => return blame(&Error::new("doctor", error.to_string()), ""),
    };
    let ActiveProvider {
        name,
        label,
        asks_first,
        ..
    } = &active;
    if name == "builtin" {
        let model = Check {
            remedy: Some("For any other request, start Ollama, or run `belay models pull` or `belay key set PROVIDER`.".into()),
            ..Check::ok("model", "None. The recipes answer everyday requests.")
        };
        return vec![
            Check::ok("provider", label),
            Check::ok("key", "None is needed."),
            model,
        ];
    }
    let info = belay
        .providers()
        .into_iter()
        .find(|info| info.name == *name);
    let key = Check::ok(
        "key",
        info.as_ref()
            .map_or_else(|| "None is needed.".into(), key_source),
    );
    if *asks_first {
        let detail =
            "It was not tried, since you have not yet agreed that requests may leave this machine.";
        let model = Check::warning(
            "model",
            detail,
            format!("Run `belay doctor --provider {name}` to try it."),
        );
        return vec![Check::ok("provider", label), key, model];
    }
    match belay.test_provider(name).await {
        Ok(test) => {
            let model = Check::ok(
                "model",
                format!("{} answered in {} ms.", test.model, test.milliseconds),
            );
            vec![Check::ok("provider", label), key, model]
        }
        Err(error) => blame(&error, label),
    }
}

fn key_source(info: &ProviderInfo) -> String {
    match info.key {
        KeySource::None => "None is needed.".into(),
        KeySource::Variable => format!(
            "From {}.",
            info.key_variable.as_deref().unwrap_or("the environment")
        ),
        KeySource::Keychain => "From the keychain.".into(),
    }
}

/// The three checks, when one of them has failed.
fn blame(error: &Error, provider: &str) -> Vec<Check> {
    let culprit = ["key", "model"]
        .into_iter()
        .find(|part| error.code.contains(part))
        .unwrap_or("provider");
    let check = |name| match name {
        _ if name == culprit => Check::failed(name, error),
        "provider" => Check::ok(name, provider),
        _ => Check::warning(
            name,
            "It could not be checked.",
            format!("Mend the {culprit} first."),
        ),
    };
    ["provider", "key", "model"].map(check).into()
}
