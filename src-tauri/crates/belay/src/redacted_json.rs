//! JSON with each string redacted by itself, since JSON's escapes would hide a secret's form.

use belay_safety::Redactor;
use serde::Serialize;
use serde_json::Value;

pub(crate) fn value(data: &impl Serialize, redactor: &Redactor) -> Value {
    let mut json = serde_json::to_value(data).expect("it is plain data");
    redact(&mut json, redactor);
    json
}

fn redact(json: &mut Value, redactor: &Redactor) {
    match json {
        Value::String(text) => *text = redactor.redact(text).into_string(),
        Value::Array(values) => values.iter_mut().for_each(|value| redact(value, redactor)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|value| redact(value, redactor)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
