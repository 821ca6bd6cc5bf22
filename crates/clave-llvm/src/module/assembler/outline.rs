//! What some assembly code defines and changes, as far as its statements show without a target.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{assembly_words, is_name_byte};

/// What a directive does to the rest of its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It gives the name after it a value.
    Assigns,
    /// It defines a variable of its file's own.
    Reserves,
    Exports,
    /// It exports a definition that another may replace, or makes a reference optional.
    Weakens,
    /// It says something else about a definition.
    Describes,
    /// It changes what each mention of a name in its file means.
    Binds,
    StartsMacro,
    EndsMacro,
    ForgetsMacro,
    SwitchesSection,
    /// It changes how the code after it is read.
    SwitchesMode,
    /// It takes in a file, or may spell a directive that does.
    MayReadFile,
}

#[rustfmt::skip]
const DIRECTIVES: [(Effect, &[&str]); 12] = [
    (Effect::Assigns, &[".set", ".equ", ".equiv", ".eqv", ".thumb_set"]),
    (Effect::Reserves, &[".lcomm", ".local"]),
    (Effect::Exports, &[".globl", ".global", ".comm"]),
    (Effect::Weakens, &[".weak", ".weak_definition"]),
    (Effect::Describes, &[".type", ".size", ".hidden", ".protected", ".internal"]),
    (Effect::Binds, &[".symver", ".weakref", ".weak_reference"]),
    (Effect::StartsMacro, &[".macro"]),
    (Effect::EndsMacro, &[".endm", ".endmacro"]),
    (Effect::ForgetsMacro, &[".purgem"]),
    (Effect::SwitchesSection, &[
        ".section", ".pushsection", ".previous", ".subsection", ".data", ".bss", ".rodata",
        ".tdata", ".tbss", ".const", ".cstring", ".text",
    ]),
    (Effect::SwitchesMode, &[
        ".intel_syntax", ".code16", ".code32", ".arch", ".arch_extension", ".cpu", ".fpu",
        ".option", ".machine", ".syntax", ".thumb", ".arm", ".altmacro",
    ]),
    (Effect::MayReadFile, &[".incbin", ".include", ".irp", ".irpc"]),
];

/// One statement, taken apart.
pub(super) struct Statement<'a> {
    /// The labels before it.
    pub labels: Vec<&'a [u8]>,
    /// What follows them.
    pub rest: &'a [u8],
    pub effect: Option<Effect>,
    /// The names that the effect is on.
    pub subjects: Vec<&'a [u8]>,
}

/// The statements of `code`, each with the line feed or semicolon that ends it.
pub(super) fn statements(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut in_string = false;
    let mut is_escaped = false;
    code.split_inclusive(move |&byte| {
        in_string = (in_string ^ (byte == b'"' && !is_escaped)) && byte != b'\n';
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b'\n' || byte == b';' && !in_string
    })
}

impl<'a> Statement<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        let mut labels = Vec::new();
        let mut rest = text.trim_ascii_start();
        let (word, after) = loop {
            let length =
                rest.iter().take_while(|&&byte| is_name_byte(byte) && byte != b'-').count();
            let (word, after) = rest.split_at(length);
            let after = after.trim_ascii_start();
            let [b':', next @ ..] = after else { break (word, after) };
            // A label that is a number belongs to the code around it.
            if word.first().is_some_and(|first| !first.is_ascii_digit()) {
                labels.push(word);
            }
            rest = next.trim_ascii_start();
        };
        if matches!(after, [b'=', next, ..] if *next != b'=') {
            return Self { labels, rest, effect: Some(Effect::Assigns), subjects: vec![word] };
        }
        let is_named = |name: &&str| name.as_bytes().eq_ignore_ascii_case(word);
        let effect = DIRECTIVES.iter().find(|row| row.1.iter().any(is_named)).map(|row| row.0);
        let count = match effect {
            Some(Effect::Exports | Effect::Weakens) => usize::MAX,
            // MIPS has options such as `.set noreorder`.
            Some(Effect::Assigns) if !after.contains(&b',') => {
                return Self {
                    labels,
                    rest,
                    effect: Some(Effect::SwitchesMode),
                    subjects: Vec::new(),
                };
            }
            Some(_) => 1,
            None => 0,
        };
        Self { labels, rest, effect, subjects: assembly_words(after).take(count).collect() }
    }
}

type Names = FxHashSet<Vec<u8>>;

#[derive(Default)]
pub(crate) struct Outline {
    /// Its labels and other definitions. For one that is assigned, the statement.
    pub(super) defined: FxHashMap<Vec<u8>, Vec<u8>>,
    pub(super) exported: Names,
    pub(super) weak: Names,
    /// The names that mean something else than in other files, though it does not define them.
    bound: Names,
    /// The text of each macro that is defined at its end.
    pub(super) macros: FxHashMap<Vec<u8>, Vec<u8>>,
    pub(super) switches_section: bool,
    pub switches_mode: bool,
    pub may_read_files: bool,
}

impl Outline {
    pub fn of(code: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.add(code);
        outline
    }

    /// Adds what `code` defines and changes.
    pub fn add(&mut self, code: &[u8]) {
        let mut open_macro = None::<&[u8]>;
        for text in statements(code) {
            let Statement { labels, rest, effect, subjects } = Statement::of(text);
            self.defined.extend(labels.iter().map(|label| (label.to_vec(), Vec::new())));
            if effect == Some(Effect::StartsMacro) {
                open_macro = open_macro.or(subjects.first().copied());
                self.may_read_files = true;
            }
            if let Some(name) = open_macro {
                self.macros.entry(name.to_vec()).or_default().extend_from_slice(text.trim_ascii());
            }
            let names = subjects.iter().map(|name| name.to_vec());
            match effect {
                Some(Effect::Assigns | Effect::Reserves) => {
                    self.defined.extend(names.map(|name| (name, rest.trim_ascii().to_vec())));
                }
                Some(Effect::Exports) => self.exported.extend(names),
                Some(Effect::Weakens) => {
                    self.exported.extend(names.clone());
                    self.weak.extend(names);
                }
                Some(Effect::Binds) => self.bound.extend(names),
                Some(Effect::EndsMacro) => open_macro = None,
                Some(Effect::ForgetsMacro) => {
                    self.macros.retain(|name, _| !subjects.contains(&&name[..]))
                }
                Some(Effect::SwitchesSection) => self.switches_section = true,
                Some(Effect::SwitchesMode) => self.switches_mode = true,
                Some(Effect::MayReadFile) => self.may_read_files = true,
                Some(Effect::Describes | Effect::StartsMacro) | None => {}
            }
        }
    }

    /// Whether it defines any name.
    pub fn defines_names(&self) -> bool {
        !self.defined.is_empty() || !self.macros.is_empty()
    }

    /// Whether it defines `name`, as a macro or otherwise.
    pub fn defines(&self, name: &[u8]) -> bool {
        self.defined.contains_key(name) || self.macros.contains_key(name)
    }

    /// Whether it changes what a mention of `name` means, without defining it.
    pub fn binds(&self, name: &[u8]) -> bool {
        self.bound.contains(name) || self.weak.contains(name)
    }

    /// The names that mean something else to the code that is assembled with it than to any other.
    pub fn private_names(&self) -> impl Iterator<Item = &[u8]> {
        let local = self.defined.keys().filter(|&name| !self.exported.contains(name));
        let optional = self.weak.iter().filter(|&name| !self.defined.contains_key(name));
        local.chain(optional).chain(&self.bound).map(|name| &name[..])
    }
}
