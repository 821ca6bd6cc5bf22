//! Graphs of a function's blocks, for Graphviz.

use std::collections::BTreeMap;
use std::fmt::Write;

use clave_db::Source;
use clave_ir::{Block, Op, Opcode, Span};

use crate::messages::printable;

/// How many characters of a line, and how many lines of a block, a node shows.
const WIDTH: usize = 90;
const HEIGHT: usize = 60;
/// How many characters an edge shows.
const EDGE_WIDTH: usize = 30;

const STYLE: &str = r##"  labelloc=t; fontname=monospace; pad=0.2;
  node [shape=box, style="rounded,filled", fillcolor="#f3f6fa", color="#5b6b7f", fontname=monospace, fontsize=10];
  edge [color="#5b6b7f", fontname=monospace, fontsize=9];
"##;
const UNREACHABLE: &str = r#", style="rounded,dotted", fontcolor=gray40"#;
const BACK_EDGE: &str = r##", color="#c2410c", fontcolor="#c2410c""##;

/// Each block with its code. A dashed edge leads into a nested region, and an orange one back to
/// the head of a loop.
pub fn control_flow(name: &str, source: &Source<'_>) -> String {
    let body = source.body;
    graph(name, source, |text, block| {
        node(
            text,
            source,
            block,
            &listing(source, block).iter().map(|line| escape(line) + "\\l").collect::<String>(),
        );
        for op in body.ops(block) {
            for (target, names) in targets(source, op) {
                let label = escape(&shortened(names.join(", "), EDGE_WIDTH));
                let is_back = source.dominators.is_reachable(block)
                    && source.dominators.dominates(target, block);
                let style = if is_back { BACK_EDGE } else { "" };
                _ = writeln!(text, "  {block} -> {target} [label=\" {label} \"{style}];");
            }
            for entry in body.regions(op).iter().filter_map(|region| body.first_block(region)) {
                _ = writeln!(text, "  {block} -> {entry} [style=dashed];");
            }
        }
    })
}

/// Each block under its immediate dominator.
pub fn dominators(name: &str, source: &Source<'_>) -> String {
    graph(name, source, |text, block| {
        node(text, source, block, &escape(&block_name(source, block)));
        if let Some(parent) = source.dominators.parent(block) {
            _ = writeln!(text, "  {parent} -> {block};");
        }
    })
}

fn graph(name: &str, source: &Source<'_>, mut describe: impl FnMut(&mut String, Block)) -> String {
    let name = escape(name);
    let mut text = format!("digraph \"{name}\" {{\n  label=\"@{name}\";\n{STYLE}");
    for block in source.body.all_blocks() {
        describe(&mut text, block);
    }
    text + "}\n"
}

fn node(text: &mut String, source: &Source<'_>, block: Block, label: &str) {
    let style = if source.dominators.is_reachable(block) { "" } else { UNREACHABLE };
    _ = writeln!(text, "  {block} [label=\"{label}\"{style}];");
}

/// The lines of a block: its name, its phis and its operations.
fn listing(source: &Source<'_>, block: Block) -> Vec<String> {
    let body = source.body;
    let map = source.map;
    let phis = body.arguments(block).iter().filter_map(|argument| map.arguments.get(argument));
    let spans = phis.map(|site| site.span).chain(body.ops(block).map(|op| map.ops[op].span));
    let code = spans.map(|span| words(source, span).join(" ")).filter(|line| !line.is_empty());
    let mut lines = vec![shortened(heading(source, block), WIDTH)];
    lines.extend(code.map(|line| format!("  {}", shortened(line, WIDTH))));
    if lines.len() > HEIGHT {
        lines.splice(HEIGHT / 2..lines.len() - HEIGHT / 2, ["  ⋮".to_owned()]);
    }
    lines
}

/// A block's name, with the arguments that neither a phi nor the operation around it defines.
fn heading(source: &Source<'_>, block: Block) -> String {
    let map = source.map;
    let name = block_name(source, block);
    let is_labelled = source.body.entry() != Some(block) && map.spell(map.blocks[block]).is_some();
    let arguments =
        source.body.arguments(block).iter().filter(|value| !map.arguments.contains_key(value));
    let arguments: Vec<_> = arguments.filter_map(|&value| map.spell(map.values[value])).collect();
    if is_labelled && !arguments.is_empty() {
        format!("{name}(%{}):", arguments.join(", %"))
    } else {
        name + ":"
    }
}

/// A block's label. One that has none goes by the operation that it is nested in.
fn block_name(source: &Source<'_>, block: Block) -> String {
    if let Some(label) = source.map.spell(source.map.blocks[block]) {
        return label;
    }
    nested_name(source, block).unwrap_or_else(|| "entry".to_owned())
}

fn nested_name(source: &Source<'_>, block: Block) -> Option<String> {
    let body = source.body;
    if body.entry() == Some(block) {
        return None;
    }
    let region = body.region_of(block)?;
    let owner = body.region_parent(region);
    let regions = body.regions(owner);
    let words = words(source, source.map.ops[owner].span);
    let length = match words.iter().position(|word| word == "=") {
        Some(equals) if words[0].starts_with('%') => equals + 2,
        _ => 1,
    };
    let head = words[..words.len().min(length)].join(" ");
    if regions.len() == 1 {
        return Some(format!("in {head}"));
    }
    let number = regions.iter().position(|other| other == region)? + 1;
    Some(format!("region {number} of {head}"))
}

/// The blocks that `op` leads to, each with the names of its edges.
fn targets(source: &Source<'_>, op: Op) -> BTreeMap<Block, Vec<String>> {
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for (index, edge) in source.body.edges(op).iter().enumerate() {
        targets
            .entry(source.body.edge_target(edge))
            .or_default()
            .extend(edge_name(source, op, index));
    }
    targets
}

fn edge_name(source: &Source<'_>, op: Op, index: usize) -> Option<String> {
    match (source.body.opcode(op), index) {
        (Opcode::Branch, _) => Some((index == 0).to_string()),
        (Opcode::Invoke, 1) => Some("unwind".to_owned()),
        (Opcode::Switch, 0) => Some("default".to_owned()),
        (Opcode::Switch, _) => {
            source.body.as_int(source.body.operands(op)[index]).map(ToString::to_string)
        }
        _ => None,
    }
}

fn words(source: &Source<'_>, span: Span) -> Vec<String> {
    String::from_utf8_lossy(&source.text[span.range()])
        .split_whitespace()
        .map(str::to_owned)
        .collect()
}

fn shortened(text: String, width: usize) -> String {
    text.char_indices().nth(width).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
}

/// `text` for a quoted string, in which Graphviz would act on backslashes and entities.
fn escape(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
