//! Strings, operators and other expressions. None has an effect of its own but a conversion, which
//! can run a constructor.

use super::Walk;
use super::tree::{Kind, Node};
use super::value::{Sort, Value};
use crate::arg;

impl Walk<'_, '_> {
    /// The format is .NET's: `{0}` for a child, and braces doubled.
    pub(super) fn template(&mut self, node: &Node) -> Value {
        let values: Vec<String> = node
            .children
            .iter()
            .map(|child| self.walk(child).joined())
            .collect();
        if node.form == "Unknown" {
            return Value::text(self.holes().derived(&values.concat()));
        }
        let mut text = String::new();
        let mut rest = node.value.as_str();
        while let Some(at) = rest.find(['{', '}']) {
            text.push_str(&rest[..at]);
            let slot = rest[at + 1..]
                .split_once('}')
                .filter(|_| rest[at..].starts_with('{') && !rest[at..].starts_with("{{"));
            match slot
                .and_then(|(index, after)| Some((values.get(index.parse::<usize>().ok()?)?, after)))
            {
                Some((value, after)) => (text, rest) = (text + value, after),
                None => {
                    text.push_str(&rest[at..=at]);
                    rest = rest.get(at + 2..).unwrap_or_default();
                }
            }
        }
        Value::text(text + rest)
    }

    pub(super) fn table(&mut self, node: &Node) -> Value {
        let entries = self.sequence(&node.children);
        let taint = entries.taint(self.holes());
        Value {
            is_code: entries.is_code,
            ..Value::tainted(Sort::Table, taint, self.holes())
        }
    }

    pub(super) fn cast(&mut self, node: &Node) -> Value {
        let [kind, operand] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let value = self.walk(operand);
        self.convert_to(&kind.value, kind.span);
        self.converted(&kind.value, value)
    }

    pub(super) fn member(&mut self, node: &Node) -> Value {
        let [owner, name] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let (value, name) = (self.walk(owner), self.walk(name).joined());
        if node.form == "Static" {
            self.static_property(owner, &name)
        } else {
            value.member(&name, self.holes())
        }
    }

    pub(super) fn index(&mut self, node: &Node) -> Value {
        let [owner, index] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let value = self.walk(owner);
        self.walk(index);
        match value.sort {
            Sort::Files | Sort::Processes => value.filtered(self.holes()),
            Sort::Text | Sort::Objects => self.derived(&value, &Value::default()),
            Sort::Table | Sort::Unknown => value.member("", self.holes()),
        }
    }

    pub(super) fn unary(&mut self, node: &Node) -> Value {
        let [operand] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let value = self.walk(operand);
        if node.form == "Join" || node.form.ends_with("split") {
            return Value {
                sort: Sort::Text,
                ..self.derived(&value, &Value::default())
            };
        }
        let number = Value::number(self.holes());
        if node.form.ends_with("PlusPlus") || node.form.ends_with("MinusMinus") {
            self.assign(operand, number.clone());
        }
        number
    }

    pub(super) fn binary(&mut self, node: &Node) -> Value {
        let [first, second] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let left = self.walk(first);
        let right = self.perhaps(|this| this.walk(second));
        let are_numbers = [&left, &right].iter().all(|value| {
            self.analysis.found.holes.is_number(&value.joined()) && !value.joined().is_empty()
        });
        match node.form.as_str() {
            "Plus" if !are_numbers || first.kind != Kind::Number => self.plus(left, right),
            "And" | "Or" | "Xor" | "Is" | "IsNot" | "DotDot" | "Minus" | "Divide" | "Rem"
            | "Plus" => Value::number(self.holes()),
            "Multiply" if are_numbers => Value::number(self.holes()),
            "As" => {
                let name = right.joined();
                self.convert_to(&name, second.span);
                self.converted(&name, left)
            }
            "Format" | "Join" | "Ireplace" | "Creplace" | "Isplit" | "Csplit" => Value {
                sort: Sort::Text,
                is_code: false,
                ..self.derived(&left, &right)
            },
            _ => self.derived(&left, &right),
        }
    }

    pub(super) fn plus(&mut self, left: Value, right: Value) -> Value {
        if left.is_list || left.items.is_empty() || left.sort == Sort::Files {
            left.then(right, self.holes())
        } else if left.sort != Sort::Text
            || (arg::has_hole(&left.joined()) && self.holes().is_opaque(&left.joined()))
        {
            self.derived(&left, &right)
        } else if !left.joined().is_empty()
            && [&left, &right]
                .iter()
                .all(|value| self.analysis.found.holes.is_number(&value.joined()))
        {
            Value::number(self.holes())
        } else {
            Value::text(left.joined() + &right.joined())
        }
    }

    /// An unknown value that was worked out from these two.
    pub(super) fn derived(&mut self, first: &Value, second: &Value) -> Value {
        let taint = first.taint(self.holes()).with(second.taint(self.holes()));
        let is_plain = |value: &Value| matches!(value.sort, Sort::Text | Sort::Objects);
        let sort = if is_plain(first) && is_plain(second) {
            first.sort
        } else {
            Sort::Unknown
        };
        Value {
            is_code: first.is_code || second.is_code,
            ..Value::tainted(sort, taint, self.holes())
        }
    }
}
