//! The current context of a kubeconfig, read from its text: `kubectl` could start a credential plugin.

pub(super) fn current_context(config: &str) -> Option<String> {
    let name = match serde_json::from_str::<serde_json::Value>(config) {
        Ok(json) => json["current-context"].as_str()?.to_owned(),
        Err(_) => {
            let value = config.lines().find_map(|line| {
                line.trim_start_matches('\u{feff}')
                    .strip_prefix("current-context:")
            })?;
            value
                .split(" #")
                .next()?
                .trim()
                .trim_matches(['"', '\''])
                .to_owned()
        }
    };
    (!name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::current_context;

    #[test]
    fn reads_yaml_and_json() {
        assert_eq!(
            current_context("kind: Config\r\ncurrent-context: \"prod\" # live\r\n").as_deref(),
            Some("prod")
        );
        assert_eq!(
            current_context(r#"{"current-context": "dev"}"#).as_deref(),
            Some("dev")
        );
        assert_eq!(current_context("current-context: \"\"\n"), None);
    }
}
