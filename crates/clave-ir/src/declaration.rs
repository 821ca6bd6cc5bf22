//! What other items may know about a symbol without reading its body.

use crate::{
    Attr, AttrKind, Attributes, Body, DataLayout, Name, Opcode, Operator, Symbol, Target, Traits,
    key,
};

/// The header of a function or global.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Declaration {
    /// The root operation as its decorations leave it, without its opaque metadata. Its subject is
    /// the signature or the variable's type. A function with code has no metadata at all here,
    /// since bitcode keeps that behind the code.
    pub operator: Operator,
    /// Whether the item has code or an initializer.
    pub defined: bool,
    /// The root's decorations: for each, its name and a `List` of its constant operands. A name may
    /// repeat.
    pub decorations: Attributes,
}

/// The questions that checking or changing one item may ask about the rest of its module.
///
/// Each call may record a dependency, so ask only what is needed.
pub trait Declarations {
    /// The sizes and alignments of types.
    fn layout(&self) -> DataLayout;

    /// The machine that the item is for.
    fn target(&self) -> Target;

    /// The header of `symbol`, if the module has it.
    fn declaration(&self, symbol: Symbol) -> Option<Declaration>;

    /// The dialects that the user has added.
    fn dialects(&self) -> &[&'static crate::Dialect];
}

impl Declaration {
    /// The header of an item.
    pub fn of(body: &Body) -> Self {
        let root = body.root();
        let mut kinds: Vec<_> = body.decorations(root).collect();
        kinds.sort_by_key(|&decoration| body.opcode(decoration).name().bytes());
        let mut operator = kinds
            .iter()
            .fold(*body.operator(root), |host, &decoration| body.decorated(host, decoration));
        let has_code = body.entry().is_some();
        let is_hidden = |name, value: Attr| value.is_opaque() || has_code && key::is_metadata(name);
        operator.attributes = operator.attributes.filter(|name, value| !is_hidden(name, value));
        let defined =
            has_code || !body.operands(root).is_empty() || !Self::can_declare(operator.opcode);
        let describe = |decoration| {
            let constants =
                body.operands(decoration).iter().filter_map(|&operand| body.as_constant(operand));
            let operands: Vec<_> = constants.map(Attr::from).collect();
            (body.opcode(decoration).name(), Attr::new(AttrKind::List(&operands)))
        };
        let decorations: Vec<_> = kinds.into_iter().map(describe).collect();
        Self { operator, defined, decorations: Attributes::new(&decorations) }
    }

    fn can_declare(opcode: Opcode) -> bool {
        opcode == Opcode::Global || opcode.is(Traits::FUNCTION)
    }

    /// Whether this is a function.
    pub fn is_function(&self) -> bool {
        self.operator.opcode.is(Traits::FUNCTION)
    }

    /// Whether this is a function with code.
    pub fn is_defined_function(&self) -> bool {
        self.defined && self.is_function()
    }

    /// Whether this is a definition, and not of a variable or of another name for something.
    pub fn has_code(&self) -> bool {
        self.defined
            && !matches!(
                self.operator.opcode,
                Opcode::Global | Opcode::Alias | Opcode::IndirectFunction
            )
    }

    /// Whether this is a definition that must stay even if nothing in its module uses it.
    pub fn is_exported(&self) -> bool {
        self.defined && !self.linkage().is_discardable()
    }

    /// Whether the function has an attribute such as `noinline`.
    pub fn has(&self, attribute: Name) -> bool {
        self.operator.attributes.of_function().has(attribute)
    }

    /// How the symbol links.
    pub fn linkage(&self) -> Linkage {
        let word = self.operator.attributes.get(key::LINKAGE).and_then(Attr::as_name);
        word.and_then(|word| Linkage::from_word(word.bytes())).unwrap_or(Linkage::External)
    }
}

/// How a symbol links. MLIR's private definitions are `Internal`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "the variants are LLVM's own words")]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Each linkage with LLVM's word for it.
    pub const WORDS: [(Self, &str); 11] = [
        (Self::External, "external"),
        (Self::Private, "private"),
        (Self::Internal, "internal"),
        (Self::AvailableExternally, "available_externally"),
        (Self::LinkOnce, "linkonce"),
        (Self::LinkOnceOdr, "linkonce_odr"),
        (Self::Weak, "weak"),
        (Self::WeakOdr, "weak_odr"),
        (Self::Common, "common"),
        (Self::Appending, "appending"),
        (Self::ExternWeak, "extern_weak"),
    ];

    /// The linkage that LLVM spells `word`.
    pub fn from_word(word: &[u8]) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.1.as_bytes() == word).map(|entry| entry.0)
    }

    /// LLVM's word for it.
    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].1
    }

    /// Whether other files cannot name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether a definition may be dropped when nothing in its module uses it.
    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(self, Self::AvailableExternally | Self::LinkOnce | Self::LinkOnceOdr)
    }

    /// Whether the linker may pick a definition that means something else, so that this one says
    /// nothing.
    pub fn is_replaceable(self) -> bool {
        matches!(
            self,
            Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak | Self::Appending
        )
    }

    /// Whether this very definition is the one that runs, and not an equivalent that was optimized
    /// differently.
    pub fn is_exact(self) -> bool {
        self.is_local() || self == Self::External
    }
}
