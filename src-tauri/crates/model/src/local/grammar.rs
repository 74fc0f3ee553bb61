//! A GBNF grammar under which the local model can write only a reply that parses.

use serde_json::{Value, json};

use crate::ToolSpec;
use crate::json_mode::{offers_commands, other_tools};

const RULES: &str = include_str!("reply.gbnf");
/// The JSON types that have a rule of their name.
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

pub(super) fn grammar(tools: &[ToolSpec]) -> String {
    let mut forms = vec!["answer".to_owned()];
    if offers_commands(tools) {
        forms.push("command".to_owned());
    }
    forms.extend(other_tools(tools).map(|tool| {
        let opening = literal(&format!(
            "{{\"action\": {}, \"arguments\": ",
            json!(tool.name)
        ));
        format!("{opening} {} \"}}\"", arguments(&tool.parameters))
    }));
    format!("root ::= {}\n{RULES}", forms.join(" | "))
}

/// The required fields, then any of the others.
fn arguments(schema: &Value) -> String {
    let is_required = |name: &str| {
        schema["required"]
            .as_array()
            .is_some_and(|all| all.contains(&json!(name)))
    };
    let fields = schema["properties"].as_object().into_iter().flatten();
    let (required, optional): (Vec<_>, Vec<_>) = fields.partition(|(name, _)| is_required(name));
    let field = |&(name, schema): &(&String, &Value)| {
        format!(
            "{} {}",
            literal(&format!("{}: ", json!(name))),
            value(schema)
        )
    };
    let required: Vec<_> = required.iter().map(field).collect();
    let optional: Vec<_> = optional.iter().map(field).collect();
    let after = |fields: &[String]| -> String {
        fields
            .iter()
            .map(|field| format!(" (\", \" {field})?"))
            .collect()
    };
    let inside = if !required.is_empty() {
        required.join(" \", \" ") + &after(&optional)
    } else if !optional.is_empty() {
        let starts =
            (0..optional.len()).map(|at| optional[at].clone() + &after(&optional[at + 1..]));
        format!("({})?", starts.collect::<Vec<_>>().join(" | "))
    } else {
        String::new()
    };
    format!("\"{{\" {inside} \"}}\"")
}

fn value(schema: &Value) -> String {
    if let Some(choices) = schema["enum"]
        .as_array()
        .filter(|choices| !choices.is_empty())
    {
        let choices: Vec<_> = choices
            .iter()
            .map(|choice| literal(&choice.to_string()))
            .collect();
        return format!("({})", choices.join(" | "));
    }
    let rule = schema["type"].as_str().filter(|name| TYPES.contains(name));
    rule.unwrap_or("value").to_owned()
}

fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
