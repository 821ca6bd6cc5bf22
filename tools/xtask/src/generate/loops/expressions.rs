//! Subscripts, numbers and conditions. A float never becomes an integer, which might overflow.

use super::Writer;

/// None is below -256 or above 1,100.
#[rustfmt::skip]
const SUBSCRIPTS: [&str; 20] = [
    "i", "i", "i", "i", "i", "i", "i", "i", "i + 1", "(long)i - 1", "i + 4", "(long)i - 8", "i + k",
    "i + (unsigned)k", "n - (long)i", "2 * i", "2 * i + 1", "3 * i + 2", "(uint8_t)(i + m)", "k",
];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const CASTS: [&str; 6] = ["uint8_t", "int8_t", "uint16_t", "int16_t", "int32_t", "uint64_t"];

impl Writer {
    pub(super) fn subscript(&mut self) -> &'static str {
        self.choose(&SUBSCRIPTS)
    }

    /// A value that can be stored into `a`.
    pub(super) fn value(&mut self) -> String {
        let depth = self.random.u32(..3);
        if self.arrays[0].is_float() { self.float(depth) } else { self.integer(depth) }
    }

    /// An element of one of the arrays that hold floats, or of those that do not.
    fn element(&mut self, is_float: bool) -> Option<String> {
        let arrays = ["a", "b", "c"].into_iter().zip(self.arrays);
        let fitting: Vec<_> = arrays.filter(|array| array.1.is_float() == is_float).collect();
        let (name, _) = self.random.choice(fitting)?;
        Some(format!("{name}[{}]", self.subscript()))
    }

    pub(super) fn integer(&mut self, depth: u32) -> String {
        if depth == 0 {
            if !self.one_in(4)
                && let Some(element) = self.element(false)
            {
                return element;
            }
            return self.choose(&["i", "i", "k", "m", "1", "3", "100", "255", "-1"]).to_owned();
        }
        let left = self.integer(depth - 1);
        let right_depth = self.random.u32(..depth);
        let right = self.integer(right_depth);
        let cast = self.choose(&CASTS);
        let small = self.choose(&CASTS[..4]);
        let unsigned = self.choose(&["uint32_t", "uint32_t", "uint64_t"]);
        let amount = self.random.u32(1..16);
        match self.random.u32(..14) {
            0..3 => format!("(({unsigned}){left} {} {right})", self.choose(&["+", "-", "*"])),
            3 => format!("({left} {} {right})", self.choose(&["&", "|", "^"])),
            4 => format!("(({small}){left} {} (uint8_t){right})", self.choose(&["+", "-", "*"])),
            5 => format!("((({small}){left} * (uint8_t){right}) >> {amount})"),
            6 => format!("(({cast}){left} >> {amount})"),
            7 => format!("(({unsigned}){left} {} ({right} & 7))", self.choose(&["<<", ">>"])),
            8 => format!("(({cast}){left} {} {amount})", self.choose(&["/", "%"])),
            9 => format!("({left} {} {right} ? {left} : {right})", self.choose(&COMPARISONS[..4])),
            10 => format!("__builtin_abs(({small}){left} - ({small}){right})"),
            11 => format!("({} ? {left} : {right})", self.condition()),
            12 => self.condition(),
            _ => format!("(({cast}){left})"),
        }
    }

    pub(super) fn float(&mut self, depth: u32) -> String {
        if depth == 0 {
            if !self.one_in(4)
                && let Some(element) = self.element(true)
            {
                return element;
            }
            return format!("({}){}", self.choose(&["float", "double"]), self.integer(0));
        }
        let left = self.float(depth - 1);
        let right = self.float(0);
        match self.random.u32(..6) {
            0 => format!("({} ? {left} : {right})", self.condition()),
            1 => format!("({left} / 3)"),
            _ => format!("({left} {} {right})", self.choose(&["+", "-", "*"])),
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let comparison = self.choose(&COMPARISONS);
        match self.random.u32(..10) {
            0 => format!(
                "({} {} {})",
                self.condition(),
                self.choose(&["&&", "||"]),
                self.condition()
            ),
            1 => format!("({} {comparison} {})", self.float(0), self.float(0)),
            2 => self.choose(&["(k & 1)", "(m > n)", "(i == 0)", "(i != k)"]).to_owned(),
            3 => {
                format!("(i {comparison} {})", self.choose(&["n", "m", "k", "n + 1", "n - 1", "0"]))
            }
            _ => format!("({} {comparison} {})", self.integer(0), self.integer(0)),
        }
    }
}
