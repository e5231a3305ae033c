//! The grammar of expressions, and errors that point into their text.

use std::fmt::Display;
use std::ops::Range;

use gibbsquad_core::split_at_outer_commas;
use gibbsquad_eval::Operation;

use crate::{Error, Result};

/// The parser recurses, and so does all work on its tree.
const MOST_CHARACTERS: usize = 4000;
const MOST_NESTING: usize = 32;
const MOST_OPERATORS: usize = 200;

/// The characters that are shown on either side of an error.
const CONTEXT: usize = 60;

#[derive(Debug, Clone)]
pub(super) struct Node {
    /// Its bytes in the text.
    pub place: Range<usize>,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Number(f64),
    /// A category's level.
    Text(String),
    /// With any labels in brackets.
    Name(String, Vec<String>),
    /// Items that become the elements of an array.
    List(Vec<Node>),
    Operation(Operation, Vec<Node>),
    /// A function, its arguments, and the axis that it works along.
    Call(String, Vec<Node>, Option<String>),
}

impl Node {
    fn binary(operation: Operation, first: Self, second: Self) -> Self {
        let place = first.place.start.min(second.place.start)..first.place.end.max(second.place.end);
        Self { place, kind: Kind::Operation(operation, vec![first, second]) }
    }

    fn opposite(start: usize, of: Self) -> Self {
        Self { place: start..of.place.end, kind: Kind::Operation(Operation::Not, vec![of]) }
    }

    fn negative(start: usize, of: Self) -> Self {
        Self::binary(Operation::Product, Self { place: start..start + 1, kind: Kind::Number(-1.0) }, of)
    }

    fn has_comparison(&self) -> bool {
        match &self.kind {
            Kind::Operation(Operation::Less | Operation::AtMost | Operation::Equal, _) => true,
            Kind::Operation(_, parts) | Kind::List(parts) | Kind::Call(_, parts, _) => {
                parts.iter().any(Self::has_comparison)
            }
            Kind::Number(_) | Kind::Text(_) | Kind::Name(..) => false,
        }
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparisons(first: Self, others: Vec<(&str, Self)>) -> Self {
        let mut left = first;
        let mut all = Vec::new();
        for (sign, right) in others {
            let (a, b) = (std::mem::replace(&mut left, right.clone()), right);
            all.push(match sign {
                "<" => Self::binary(Operation::Less, a, b),
                ">" => Self::binary(Operation::Less, b, a),
                "<=" | "≤" => Self::binary(Operation::AtMost, a, b),
                ">=" | "≥" => Self::binary(Operation::AtMost, b, a),
                "==" => Self::binary(Operation::Equal, a, b),
                _ => Self::opposite(a.place.start, Self::binary(Operation::Equal, a, b)),
            });
        }
        all.into_iter().reduce(|a, b| Self::binary(Operation::All, a, b)).unwrap_or(left)
    }
}

peg::parser! {
    grammar expressions() for str {
        pub rule whole() -> Node
            = _ start:position!() items:(expression() ++ comma()) end:position!() _ {
                <[Node; 1]>::try_from(items).map_or_else(|items| Node { place: start..end, kind: Kind::List(items) }, |[only]| only)
            }

        rule expression() -> Node = precedence! {
            a:(@) _ word("given") _ b:@ { Node::binary(Operation::Given, a, b) }
            --
            a:(@) _ (word("or") / "||" / "|") _ b:@ { Node::binary(Operation::Any, a, b) }
            --
            a:(@) _ (word("and") / "&&" / "&") _ b:@ { Node::binary(Operation::All, a, b) }
            --
            start:position!() (word("not") / "!") _ a:(@) { Node::opposite(start, a) }
            --
            a:comparison() { a }
        }

        // The middle of a chain is used twice, so nested chains would double again and again.
        rule comparison() -> Node = first:arithmetic() others:(_ sign:sign() _ next:arithmetic() { (sign, next) })* {?
            let is_plain = others.iter().rev().skip(1).all(|(_, middle)| !middle.has_comparison());
            is_plain.then(|| Node::comparisons(first, others)).ok_or("a plain middle")
        }

        rule arithmetic() -> Node = precedence! {
            a:(@) _ "+" _ b:@ { Node::binary(Operation::Sum, a, b) }
            a:(@) _ minus() _ b:@ { Node::binary(Operation::Difference, a, b) }
            --
            a:(@) _ ("*" / "×" / "·") _ b:@ { Node::binary(Operation::Product, a, b) }
            a:(@) _ "/" _ b:@ { Node::binary(Operation::Quotient, a, b) }
            --
            a:signed() { a }
        }

        rule signed() -> Node
            = start:position!() minus() _ a:signed() { Node::negative(start, a) }
            / "+" _ a:signed() { a }
            / base:atom() exponent:(_ ("^" / "**") _ exponent:signed() { exponent })? {
                exponent.into_iter().fold(base, |base, exponent| Node::binary(Operation::Power, base, exponent))
            }

        rule atom() -> Node = start:position!() kind:kind() end:position!() { Node { place: start..end, kind } }

        rule kind() -> Kind
            = "(" _ inner:expression() _ ")" { inner.kind }
            / "[" _ items:(expression() ++ comma()) _ "]" { Kind::List(items) }
            / value:number() { Kind::Number(value) }
            / text:quoted() { Kind::Text(text.into()) }
            / name:plain_name() _ "(" _ arguments:((!along() a:expression() { a }) ++ comma())
                axis:(comma() along() axis:(quoted() / $(letter()+)) { axis.into() })? _ ")" {
                Kind::Call(name.into(), arguments, axis)
            }
            / name:(plain_name() / "`" name:$([^ '`']+) "`" { name }) labels:("[" labels:$(label()+) "]" { labels })* {
                let labels = labels.into_iter().flat_map(split_at_outer_commas);
                Kind::Name(name.into(), labels.map(|label| label.trim_matches(['"', '\'']).into()).collect())
            }

        rule label() = quiet!{ quoted() / "[" [^ ']']* "]" / [^ '[' | ']'] }
        rule along() = word("along") _ "=" !"=" _
        rule sign() -> &'input str = $("<=" / ">=" / "==" / "!=" / ['<' | '>' | '≤' | '≥' | '≠'])
        rule minus() = "-" / "−"
        rule comma() = _ "," _
        rule quoted() -> &'input str = "\"" text:$([^ '"']*) "\"" { text } / "'" text:$([^ '\'']*) "'" { text }
        rule digits() = ['0'..='9']+ ("_" ['0'..='9']+)*
        rule number() -> f64
            = text:$(quiet!{ (digits() ("." digits()?)? / "." digits()) (['e' | 'E'] ['+' | '-']? digits())? }) {?
                text.replace('_', "").parse().ok().filter(|value: &f64| value.is_finite()).ok_or("a smaller number")
            }
        rule letter() = quiet!{ [c if c.is_alphanumeric() || c == '_' || c == '.'] }
        rule plain_name() -> &'input str
            = !(word("and") / word("or") / word("not") / word("given")) name:$(!['0'..='9'] letter()+) { name }
        rule word(word: &str) = text:$(letter()+) {? text.eq_ignore_ascii_case(word).then_some(()).ok_or("a word") }
        rule _ = quiet!{ [c if c.is_whitespace()]* }
    }
}

pub(super) fn parse(text: &str) -> Result<Node> {
    check_size(text)?;
    let tree = expressions::whole(text).map_err(|error| {
        let (at, cause) = explain(text, &error);
        error_at(text, at..at, cause)
    })?;
    check_commas(text, &tree, !text.starts_with('['))?;
    Ok(tree)
}

/// Otherwise `1,500*a` would be a list of 1 and 500·a. Within brackets, only digits such as `000` give that away.
fn check_commas(text: &str, node: &Node, is_bare: bool) -> Result<()> {
    let (Kind::List(items) | Kind::Operation(_, items) | Kind::Call(_, items, _)) = &node.kind else { return Ok(()) };
    for item in items {
        let at = item.place.start;
        let is_between_digits = matches!(text.as_bytes()[..=at], [.., b'0'..=b'9', b',', b'0'..=b'9']);
        if is_between_digits && ((is_bare && matches!(node.kind, Kind::List(_))) || is_thousands(text, item)) {
            let cause = "write a number with a decimal point and no commas, and a space after a comma between two";
            return Err(error_at(text, at - 1..at, cause));
        }
        check_commas(text, item, false)?;
    }
    Ok(())
}

/// Whether a node begins with digits that no number by itself would, as the `000` of `1,000` does.
fn is_thousands(text: &str, node: &Node) -> bool {
    matches!(text.as_bytes()[node.place.start..], [b'0', b'0'..=b'9', ..])
}

fn check_size(text: &str) -> Result<()> {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for character in text.chars() {
        depth = (depth + usize::from("([".contains(character))).saturating_sub(usize::from(")]".contains(character)));
        deepest = deepest.max(depth);
    }
    let words = text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    let operators = text.matches(|c| "+-−*×·/^<>=≤≥≠!&|".contains(c)).count()
        + words.filter(|word| ["and", "or", "not", "given"].contains(&word.as_str())).count();
    if text.chars().count() > MOST_CHARACTERS || deepest > MOST_NESTING || operators > MOST_OPERATORS {
        return Err(Error::Input(format!(
            "an expression may have {MOST_CHARACTERS} characters, {MOST_OPERATORS} operators and brackets \
             {MOST_NESTING} deep; split it into several definitions"
        )));
    }
    Ok(())
}

/// The place of a syntax error, and its cause in words.
fn explain(text: &str, error: &peg::error::ParseError<peg::str::LineCol>) -> (usize, &'static str) {
    let expects = |token: &str| error.expected.tokens().any(|expected| expected == token);
    let mut at = error.location.offset;
    // A word that is none of the keywords has been read to its end.
    if error.expected.tokens().all(|expected| expected == "a word") {
        at = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).len();
    }
    let rest = &text[at..];
    let cause = match rest.chars().next() {
        _ if expects("a smaller number") => "this number is too large",
        _ if expects("a plain middle") => "the middle of a < b < c must hold no comparison; use `and`",
        Some('=') if text[..at].trim_end().ends_with("axis") => "give an axis as along=1 or along=day, counting from 1",
        Some(';') => "put commas between arguments",
        Some('=') => "to compare, write ==, <= or >=",
        Some('%') => "write a share as a number, such as 0.05",
        _ if expects("\"[\"") && expects("\"!\"") | expects("\"`\"") => "a number, a name or ( must come here",
        None if expects("\")\"") => "a ) is missing",
        None if expects("\"]\"") => "a ] is missing",
        None => "a closing quote is missing",
        Some(')' | ']') => "this bracket closes nothing, or too soon",
        Some(_) if rest.starts_with("if ") => "write this as if(test, a, b)",
        Some(_) => "an operator must come here; a name with spaces or signs goes in backticks, as in `net-cost`",
    };
    (at, cause)
}

/// The `cause`, then the text, and then marks under this `place` in it.
pub(super) fn error_at(text: &str, place: Range<usize>, cause: impl Display) -> Error {
    let before: Vec<char> = text[..place.start].chars().collect();
    let skipped = before.len().saturating_sub(CONTEXT);
    let shown: String = text.chars().skip(skipped).take(before.len() - skipped + 2 * CONTEXT).collect();
    let marks = "^".repeat(text[place].chars().count().clamp(1, 2 * CONTEXT));
    Error::Input(format!("{cause}\n    {shown}\n    {}{marks}", " ".repeat(before.len() - skipped)))
}
