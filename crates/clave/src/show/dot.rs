//! Graphs of a function's blocks, for Graphviz.

use std::fmt::Write;

use clave_db::Source;
use clave_ir::{Block, Op, Opcode};

use crate::messages::printable;

/// How much of a line, and how many lines of a block, a node shows.
const WIDTH: usize = 90;
const HEIGHT: usize = 60;

/// Each block with its code. A dashed edge leads into a nested region.
pub fn control_flow(name: &str, source: &Source<'_>) -> String {
    let body = source.body;
    graph(name, source, |text, block| {
        let phis = body.arguments(block).iter().filter_map(|argument| source.map.arguments.get(argument));
        let spans = phis.map(|site| site.span).chain(body.ops(block).map(|op| source.map.ops[op].span));
        let mut lines = vec![block_name(source, block) + ":"];
        for code in spans.map(|span| String::from_utf8_lossy(&source.text[span.range()])) {
            let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
            let cut = words.char_indices().nth(WIDTH).map(|(end, _)| format!("{}…", &words[..end]));
            lines.extend((!words.is_empty()).then(|| format!("  {}", cut.unwrap_or(words))));
        }
        if lines.len() > HEIGHT {
            lines.splice(HEIGHT / 2..lines.len() - HEIGHT / 2, ["  ⋮".to_owned()]);
        }
        let label: String = lines.iter().map(|line| escape(line) + "\\l").collect();
        _ = writeln!(text, "  {block} [label=\"{label}\"];");
        for op in body.ops(block) {
            for (index, edge) in body.edges(op).iter().enumerate() {
                _ = writeln!(
                    text,
                    "  {block} -> {} [label=\"{}\"];",
                    body.edge_target(edge),
                    edge_name(source, op, index)
                );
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
        let style = if source.dominators.is_reachable(block) { "solid" } else { "dotted" };
        _ = writeln!(text, "  {block} [label=\"{}\", style={style}];", escape(&block_name(source, block)));
        source.dominators.parent(block).into_iter().for_each(|parent| _ = writeln!(text, "  {parent} -> {block};"));
    })
}

fn graph(name: &str, source: &Source<'_>, mut describe: impl FnMut(&mut String, Block)) -> String {
    let name = escape(name);
    let mut text = format!(
        "digraph \"{name}\" {{\n  label=\"@{name}\"; labelloc=t; fontname=monospace;\n  \
         node [shape=box, fontname=monospace, fontsize=10];\n  edge [fontname=monospace, fontsize=9];\n"
    );
    source.body.all_blocks().into_iter().for_each(|block| describe(&mut text, block));
    text + "}\n"
}

fn block_name(source: &Source<'_>, block: Block) -> String {
    let unnamed = || if source.body.entry() == Some(block) { "entry" } else { "region" }.to_owned();
    source.map.spell(source.map.blocks[block]).unwrap_or_else(unnamed)
}

fn edge_name(source: &Source<'_>, op: Op, index: usize) -> String {
    match (source.body.opcode(op), index) {
        (Opcode::Branch, _) => (index == 0).to_string(),
        (Opcode::Invoke, 1) => "unwind".to_owned(),
        (Opcode::Switch, 0) => "default".to_owned(),
        (Opcode::Switch, _) => {
            source.body.as_int(source.body.operands(op)[index]).map(ToString::to_string).unwrap_or_default()
        }
        _ => String::new(),
    }
}

/// `text` for a quoted string, in which Graphviz would act on backslashes and entities.
fn escape(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
