//! A program, and the environment in which its functions are optimized.

use clave_ir::verify::{Verifier, Vocabulary};
use clave_ir::{
    Body, Cfg, Constant, DataLayout, Declaration, Declarations, Dialect, DominatorTree, Editor,
    Flags, Stage, Symbol, Target,
};
use clave_passes::analysis::{Summary, edges_agree};
use clave_passes::{Environment, Level, Note, Pass};

use crate::listing::Listing;

/// Globals and functions, each after those that it uses. The last is where the program starts.
#[derive(Clone)]
pub struct Module {
    pub items: Vec<(Symbol, Body)>,
    pub layout: DataLayout,
    /// The number of bytes behind each pointer that a function takes.
    pub object_size: u64,
    /// Whether it has MLIR's operations with regions.
    pub is_structured: bool,
}

impl Module {
    pub fn item(&self, symbol: Symbol) -> Option<&Body> {
        self.items.iter().find(|item| item.0 == symbol).map(|item| &item.1)
    }

    /// The module after `passes`, which must each leave valid code.
    pub fn optimized(&self, passes: &[&Pass]) -> Self {
        let mut view = View {
            original: self,
            done: Self { items: Vec::new(), ..*self },
            summaries: Vec::new(),
            current: self.items[0].0,
        };
        for (symbol, body) in &self.items {
            view.current = *symbol;
            let body =
                if body.entry().is_some() { view.optimize(body, passes) } else { body.clone() };
            view.done.items.push((*symbol, body));
        }
        view.done
    }
}

struct View<'a> {
    original: &'a Module,
    done: Module,
    summaries: Vec<(Symbol, Summary)>,
    current: Symbol,
}

impl View<'_> {
    fn optimize(&mut self, body: &Body, passes: &[&Pass]) -> Body {
        let mut editor = Editor::new(body.clone());
        let mut before = body.clone();
        for pass in passes {
            let revision = editor.revision();
            (pass.run)(&mut editor, self);
            if editor.revision() != revision {
                let after = editor.snapshot().0;
                if let Some(fault) = self.fault(&after) {
                    panic!(
                        "BEFORE\n{}\nAFTER\n{}\n{pass:?} leaves invalid code: {fault}",
                        Listing(&before),
                        Listing(&after)
                    );
                }
                before = after;
            }
        }
        for made in editor.take_made_items() {
            if self.done.item(made.symbol).is_none() {
                self.done.items.push((made.symbol, made.body));
            }
        }
        let (body, trace) = editor.finish();
        self.summaries.push((self.current, Summary::of(&body, &trace.frames, self)));
        body
    }

    fn fault(&self, body: &Body) -> Option<String> {
        let dominators = DominatorTree::new(Cfg::new(body));
        if let Some(fault) = Verifier::new(body, &dominators, self, self).run(|_| {}).first() {
            return Some(format!("{fault:?}"));
        }
        for edges in body.all_ops().map(|op| body.edges(op)) {
            for first in edges {
                let clashes = |second| {
                    body.edge_target(first) == body.edge_target(second)
                        && !edges_agree(body, first, second)
                };
                if edges.iter().any(clashes) {
                    return Some(format!("{first} disagrees with a parallel edge"));
                }
            }
        }
        None
    }
}

impl Vocabulary for View<'_> {}

impl Declarations for View<'_> {
    fn layout(&self) -> DataLayout {
        self.original.layout
    }

    fn target(&self) -> Target {
        Target::parse("x86_64-unknown-linux-gnu")
    }

    fn dialects(&self) -> &[&'static Dialect] {
        &[]
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        self.original.item(symbol).or(self.done.item(symbol)).map(Declaration::of)
    }
}

impl Environment for View<'_> {
    fn current(&self) -> Symbol {
        self.current
    }

    fn initializer(&self, symbol: Symbol) -> Option<&Constant> {
        let global = self.done.item(symbol)?;
        if !global.operator(global.root()).flags.contains(Flags::CONSTANT) {
            return None;
        }
        global.as_constant(*global.operands(global.root()).first()?)
    }

    fn source(&self, symbol: Symbol) -> Option<&Body> {
        self.original.item(symbol).filter(|body| body.entry().is_some())
    }

    fn summary(&self, symbol: Symbol) -> Option<&Summary> {
        self.summaries.iter().find(|entry| entry.0 == symbol).map(|entry| &entry.1)
    }

    fn callee(&self, symbol: Symbol) -> Option<(Stage, &Body)> {
        Some((Stage::Optimized, self.done.item(symbol).filter(|body| body.entry().is_some())?))
    }

    fn has_one_user(&self, _: Symbol) -> bool {
        // It is only a reason to inline more.
        self.original.items.len().is_multiple_of(2)
    }

    fn decision(&self, _: Symbol) -> Option<&Note> {
        None
    }

    fn level(&self) -> Level {
        Level::O2
    }

    fn writes_llvm(&self) -> bool {
        !self.original.is_structured
    }

    fn poll(&self) {}
}
