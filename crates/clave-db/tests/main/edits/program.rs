//! A program of a few files that is written anew after each edit, as a compiler would write it.

use clave_db::Language;
use fastrand::Rng;

pub const FILES: usize = 3;
pub const FUNCTIONS: usize = 12;
pub const TABLES: usize = 3;

pub struct Program {
    /// In the order of the text.
    pub functions: Vec<Function>,
    pub tables: [i32; TABLES],
    /// The number of fields in the one structure type.
    pub fields: usize,
    /// Where the numbers of metadata, attribute groups, strings and lines start.
    pub numbering: usize,
    pub debug: bool,
    present: [bool; FILES],
    /// A file, and the position in it of a byte that is cut out, in thousandths.
    damage: Option<(usize, usize)>,
}

pub struct Function {
    pub id: usize,
    pub file: usize,
    pub private: bool,
    pub parameters: usize,
    pub attribute: &'static str,
    pub statements: Vec<Statement>,
}

/// Each statement updates the function's one variable.
#[derive(Clone, Copy)]
pub enum Statement {
    Add(i32),
    Dead(i32),
    Loop(i32),
    /// Calls the function with this id if the variable is positive, so recursion is common.
    Call(usize),
    Table(usize),
    Field,
    Print(u8),
    /// Calls a generic with the witness of this table.
    Generic(usize),
    /// Passes the variable through a counted object.
    Object,
}

impl Program {
    pub fn new(random: &mut Rng) -> Self {
        let functions = (0..FUNCTIONS).map(|id| Function::new(id, random)).collect();
        Self {
            functions,
            tables: [1, 2, 3],
            fields: 2,
            numbering: 0,
            debug: true,
            present: [true; FILES],
            damage: None,
        }
    }

    pub fn edit(&mut self, random: &mut Rng) {
        if self.damage.is_some() && !random.bool() {
            self.damage = None;
        }
        let index = random.usize(..self.functions.len());
        let function = &mut self.functions[index];
        match random.u8(..20) {
            0..=3 => function
                .statements
                .insert(random.usize(..=function.statements.len()), Statement::new(random)),
            4..=5 => _ = function.statements.pop(),
            6 => function.parameters = random.usize(1..3),
            7 => function.private ^= true,
            8 => *function = Function::new(function.id, random),
            9 => random.shuffle(&mut self.functions),
            10 => self.tables[random.usize(..TABLES)] = random.i32(..9),
            11 => self.fields = random.usize(1..4),
            12 => self.numbering = random.usize(..50),
            13 => self.debug ^= true,
            14 => self.present[random.usize(1..FILES)] ^= true,
            15 if self.functions.len() > 4 => _ = self.functions.remove(index),
            15..=17 => {
                let missing = (0..FUNCTIONS)
                    .find(|&id| self.functions.iter().all(|function| function.id != id));
                self.functions.extend(missing.map(|id| Function::new(id, random)));
            }
            _ => self.damage = Some((random.usize(..FILES), random.usize(..1000))),
        }
    }

    pub fn is_damaged(&self) -> bool {
        self.damage.is_some()
    }

    /// The function with this id, if `file` can call it.
    pub fn callee(&self, id: usize, file: usize) -> Option<&Function> {
        self.functions
            .iter()
            .find(|function| function.id == id && (function.file == file || !function.private))
    }

    pub fn files(&self, language: Language) -> Vec<(String, String)> {
        let write = |file| {
            let mut text = match language {
                Language::Llvm => super::llvm::write(self, file),
                _ => super::mlir::write(self, file),
            };
            if let Some((_, position)) = self.damage.filter(|damage| damage.0 == file) {
                text.remove(text.len() * position / 1000);
            }
            (format!("file{file}.{}", language.extension()), text)
        };
        (0..FILES).filter(|&file| self.present[file]).map(write).collect()
    }
}

impl Function {
    fn new(id: usize, random: &mut Rng) -> Self {
        Self {
            id,
            file: random.usize(..FILES),
            private: random.u8(..3) == 0,
            parameters: random.usize(1..3),
            attribute: ["nounwind", "inlinehint", "noinline", "alwaysinline"][random.usize(..4)],
            statements: (0..random.u8(1..5)).map(|_| Statement::new(random)).collect(),
        }
    }
}

impl Statement {
    fn new(random: &mut Rng) -> Self {
        match random.u8(..12) {
            0 => Self::Add(random.i32(0..9)),
            1 => Self::Dead(random.i32(0..9)),
            2 => Self::Loop(random.i32(1..9)),
            3 => Self::Table(random.usize(..TABLES)),
            4 => Self::Field,
            5 => Self::Print(random.u8(b'a'..b'd')),
            6 | 7 => Self::Generic(random.usize(..TABLES)),
            8 => Self::Object,
            _ => Self::Call(random.usize(..FUNCTIONS)),
        }
    }
}
