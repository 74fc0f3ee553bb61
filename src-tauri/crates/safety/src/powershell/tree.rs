//! PowerShell's syntax tree, read from the lines that its parser process writes.
//!
//! Every node of the original is here, so nothing can be skipped by accident: a kind that is not
//! modelled is [`Kind::Other`], and keeps its children.

use crate::{Facts, Span, arg, limits};

/// Levels of the tree. One level of braces makes about five.
pub(super) const DEEPEST: usize = 5 * limits::NESTING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Statements or expressions whose outputs follow one another.
    Sequence,
    /// `@(…)` and `a, b`.
    List,
    /// Any of its children may run, or not.
    Branches,
    /// Its children may run any number of times.
    Loop,
    ForEach,
    Switch,
    Pipeline,
    Command,
    /// `-Name`, or `-Name:value` with a child.
    Parameter,
    Redirection,
    /// `2>&1`.
    Merge,
    Assignment,
    Function,
    /// A function's or block's own parameter.
    Declaration,
    Attribute,
    /// `{ … }` as a value.
    Block,
    Text,
    /// A string with `{0}`, `{1}` for its children.
    Template,
    Number,
    Variable,
    Table,
    Type,
    Cast,
    Member,
    Call,
    Index,
    Unary,
    Binary,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// The operator, the sort of quotes, or the like. For [`Kind::Other`], the kind's name.
    pub(crate) form: String,
    pub(crate) value: String,
    pub(crate) span: Span,
    pub(crate) children: Vec<Node>,
}

/// Why there is no tree.
#[derive(Debug)]
pub(crate) enum Unparsed {
    NoParser,
    Syntax(String, Span),
    TooDeep,
}

/// Parses `script`. If it is not the command itself, all its spans are `within`.
pub(crate) fn parse(
    script: &str,
    within: Option<Span>,
    facts: &dyn Facts,
) -> Result<Node, Unparsed> {
    if bracket_depth(script) > limits::NESTING {
        return Err(Unparsed::TooDeep);
    }
    let has_markers = script.contains(arg::is_marker);
    let lines = facts.powershell_tree(script).ok_or(Unparsed::NoParser)?;
    let offsets: Vec<usize> = script
        .char_indices()
        .flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16()))
        .collect();
    let byte = |unit: usize| offsets.get(unit).copied().unwrap_or(script.len());
    let mut open: Vec<Node> = Vec::new();
    for line in lines.split_terminator('\n') {
        let (depth, mut node) = read_line(line).ok_or(Unparsed::NoParser)?;
        let end = node.span.end.max(node.span.start);
        node.span = within.unwrap_or(Span::new(byte(node.span.start), byte(end)));
        // An escape such as `u{10FF2A} must not pose as a glob or a hole.
        if !has_markers {
            node.value = arg::foreign(&node.value);
        }
        if node.kind == Kind::Other && node.form == "Error" {
            return Err(Unparsed::Syntax(node.value, node.span));
        } else if depth > DEEPEST {
            return Err(Unparsed::TooDeep);
        } else if depth > open.len() || (depth == 0 && !open.is_empty()) {
            return Err(Unparsed::NoParser);
        }
        close_down_to(&mut open, depth);
        open.push(node);
    }
    close_down_to(&mut open, 1);
    open.pop().ok_or(Unparsed::NoParser)
}

/// PowerShell's parser recurses, so it is spared what would be refused anyway.
fn bracket_depth(script: &str) -> usize {
    let depths = script.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'(' | b'{' | b'[' => *depth += 1,
            b')' | b'}' | b']' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn close_down_to(open: &mut Vec<Node>, depth: usize) {
    while open.len() > depth
        && let Some(child) = open.pop()
        && let Some(parent) = open.last_mut()
    {
        parent.children.push(child);
    }
}

fn read_line(line: &str) -> Option<(usize, Node)> {
    let mut fields = line.splitn(6, ' ');
    let depth = fields.next()?.parse().ok()?;
    let name = fields.next()?;
    let span = Span::new(fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let form = fields.next()?;
    let kind = if form == "Requires" {
        Kind::Other
    } else {
        kind_named(name)
    };
    let form = if kind == Kind::Other && form != "Requires" {
        name
    } else {
        form
    };
    let value = unescape(fields.next().unwrap_or_default());
    Some((
        depth,
        Node {
            kind,
            form: form.to_owned(),
            value,
            span,
            children: Vec::new(),
        },
    ))
}

fn kind_named(name: &str) -> Kind {
    match name {
        "ScriptBlock"
        | "NamedBlock"
        | "StatementBlock"
        | "ParamBlock"
        | "Expression"
        | "Paren"
        | "Sub"
        | "Using"
        | "Return"
        | "Throw"
        | "Exit"
        | "Break"
        | "Continue"
        | "NamedAttributeArgument" => Kind::Sequence,
        "Array" | "ArrayLiteral" => Kind::List,
        "If" | "Try" | "CatchClause" | "PipelineChain" | "Ternary" => Kind::Branches,
        "For" | "While" | "DoWhile" | "DoUntil" => Kind::Loop,
        "ForEach" => Kind::ForEach,
        "Switch" => Kind::Switch,
        "Pipeline" => Kind::Pipeline,
        "Command" => Kind::Command,
        "CommandParameter" => Kind::Parameter,
        "FileRedirection" => Kind::Redirection,
        "MergingRedirection" => Kind::Merge,
        "Assignment" => Kind::Assignment,
        "FunctionDefinition" => Kind::Function,
        "Parameter" => Kind::Declaration,
        "Attribute" => Kind::Attribute,
        "Block" => Kind::Block,
        "StringConstant" => Kind::Text,
        "ExpandableString" => Kind::Template,
        "Constant" => Kind::Number,
        "Variable" => Kind::Variable,
        "Hashtable" => Kind::Table,
        "Type" | "TypeConstraint" => Kind::Type,
        "Convert" => Kind::Cast,
        "Member" => Kind::Member,
        "InvokeMember" => Kind::Call,
        "Index" => Kind::Index,
        "Unary" => Kind::Unary,
        "Binary" => Kind::Binary,
        _ => Kind::Other,
    }
}

fn unescape(text: &str) -> String {
    let parts = text
        .split(r"\\")
        .map(|part| part.replace(r"\r", "\r").replace(r"\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}
