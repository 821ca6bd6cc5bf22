//! The statements of a loop's body.

use std::fmt::Write;

use super::Writer;

const ACCUMULATORS: [&str; 5] = ["uint8_t", "uint16_t", "uint32_t", "uint32_t", "uint64_t"];
const RANGES: [(&str, i32, i32); 4] = [
    ("uint8_t", 0, 255),
    ("int8_t", -128, 127),
    ("uint16_t", 0, 65535),
    ("int16_t", -32768, 32767),
];

impl Writer {
    pub(super) fn statement(&mut self) -> String {
        match self.random.u32(..29) {
            0..7 => self.store(),
            7 => self.strided_stores(),
            8 => format!("a[{}] = {};", self.subscript(), self.choose(&["0", "0", "-1", "k"])),
            9 => self.copy(),
            10..15 => self.reduction(),
            15 => self.recurrence(),
            16 | 17 => format!("if ({}) {{ {} }}", self.condition(), self.statement()),
            18 => {
                let condition = self.condition();
                format!(
                    "if ({condition}) {{ {} }} else {{ {} }}",
                    self.statement(),
                    self.statement()
                )
            }
            19 | 20 => self.exit(),
            21 => self.inner_loop(),
            22 => self.neighbouring_stores(),
            23 | 24 => self.saturating_store(),
            25 => {
                let subscript = self.subscript();
                let [first, second] = [self.value(), self.value()];
                let condition = self.condition();
                format!(
                    "if ({condition}) a[{subscript}] = {first}; else a[{subscript}] = {second};"
                )
            }
            26 => self.checksum(),
            27 => format!("a[i * (k & 3)] = {};", self.value().replace("[i]", "[i * (m & 1)]")),
            _ => self.float_sum(),
        }
    }

    /// Declares a variable whose last value counts.
    fn variable(&mut self, kind: &str) -> String {
        let name = format!("v{}", self.results.len());
        let start = self.choose(&["0", "1", "k", "m"]);
        _ = writeln!(self.variables, "  {kind} {name} = {start};");
        let is_float = matches!(kind, "float" | "double");
        self.results.push(if is_float { format!("bits({name})") } else { name.clone() });
        name
    }

    fn store(&mut self) -> String {
        format!("a[{}] = {};", self.subscript(), self.value())
    }

    /// Its bounds are often those of a narrow type, or next to them.
    fn saturating_store(&mut self) -> String {
        let (kind, least, greatest) = self.choose(&RANGES);
        let least = least + self.choose(&[0, 0, 0, 1]);
        let greatest = greatest + self.choose(&[0, 0, 0, 1]);
        let [left, right] = [self.integer(0), self.integer(0)];
        let sum = format!("({kind}){left} {} ({kind}){right}", self.choose(&["+", "-"]));
        let ceiling = format!("sum > {greatest} ? {greatest} :");
        let floor = format!("sum < {least} ? {least} :");
        let limits = [format!("{ceiling} {floor}"), format!("{floor} {ceiling}"), ceiling, floor];
        format!("{{ int sum = {sum}; a[i] = {} sum; }}", limits[self.random.usize(..limits.len())])
    }

    /// A bitwise cyclic redundancy check, or something much like one.
    fn checksum(&mut self) -> String {
        let (kind, top) =
            self.choose(&[("uint8_t", 7), ("uint16_t", 15), ("uint32_t", 31), ("uint64_t", 63)]);
        let crc = self.variable(kind);
        let polynomial = format!("({kind}){}u", self.random.u64(..));
        let steps = [
            format!("{crc} & 1 ? {crc} >> 1 ^ {polynomial} : {crc} >> 1"),
            format!("{crc} >> 1 ^ (-({crc} & 1) & {polynomial})"),
            format!("{crc} >> {top} ? {crc} << 1 ^ {polynomial} : {crc} << 1"),
            format!("({crc} ^ byte) & 1 ? {crc} >> 1 ^ {polynomial} : {crc} >> 1"),
            format!("{crc} & 2 ? {crc} >> 1 ^ {polynomial} : {crc} >> 1"),
        ];
        let step = &steps[self.random.usize(..steps.len())];
        let byte = self.integer(0);
        format!(
            "{{ uint8_t byte = {byte}; {crc} += byte; \
             for (int bit = 0; bit < 8; bit++, byte >>= 1) {crc} = {step}; }}"
        )
    }

    fn strided_stores(&mut self) -> String {
        let stride = self.random.u32(2..5);
        let mut members: Vec<u32> = (0..stride).collect();
        self.random.shuffle(&mut members);
        let fills = self.one_in(4);
        let mut store = |member| {
            let value = if fills { "0".to_owned() } else { self.value() };
            format!("a[{stride} * i + {member}] = {value}; ")
        };
        members.into_iter().map(&mut store).collect()
    }

    /// The same expression at the next few subscripts, as for the fields of a structure.
    fn neighbouring_stores(&mut self) -> String {
        let value = self.value();
        let store =
            |at| format!("a[4 * i + {at}] = {}; ", value.replace(']', &format!(" + {at}]")));
        (0..self.choose(&[2, 4, 4, 8])).map(store).collect()
    }

    fn copy(&mut self) -> String {
        let source = if self.arrays[1] == self.arrays[0] && self.random.bool() { "b" } else { "a" };
        format!("a[{}] = {source}[{}];", self.subscript(), self.subscript())
    }

    fn reduction(&mut self) -> String {
        let depth = self.random.u32(..3);
        let value = self.integer(depth);
        let kind = self.choose(&ACCUMULATORS);
        match self.random.u32(..8) {
            0 => {
                let kind = self.choose(&["int8_t", "uint16_t", "int32_t", "uint32_t", "int64_t"]);
                let name = self.variable(kind);
                let order = self.choose(&["<", ">"]);
                format!("if (({kind}){value} {order} {name}) {name} = {value};")
            }
            1 => {
                let picked = self.choose(&["7", "i", "2 * i + k", "n - i"]);
                format!("if ({}) {} = {picked};", self.condition(), self.variable(kind))
            }
            3 => format!("{} += {};", self.variable(kind), self.condition()),
            2 => format!("{} = {value};", self.variable(kind)),
            _ => {
                let operator = self.choose(&["+", "+", "+", "-", "*", "^", "|", "&"]);
                format!("{} {operator}= (uint32_t){value};", self.variable(kind))
            }
        }
    }

    /// Uses what the round before has left.
    fn recurrence(&mut self) -> String {
        let name = self.variable(self.arrays[0].name);
        let value = self.value();
        format!(
            "{{ __typeof__({name}) old = {name}; {name} = {value}; a[{}] = old; }}",
            self.subscript()
        )
    }

    /// A sum of bytes is exact in any order. Any other must keep its order.
    fn float_sum(&mut self) -> String {
        let kind = self.choose(&["float", "double"]);
        let name = self.variable(kind);
        if self.random.bool() {
            return format!("{name} += {} * 0.1f;", self.float(0));
        }
        let byte = self.integer(0);
        format!("{{ _Pragma(\"clang fp reassociate(on)\") {name} += (uint8_t){byte}; }}")
    }

    fn exit(&mut self) -> String {
        let checks = ["(size_t)i >= m", "i + k > m", "(unsigned)(n - i) >= m", "i == m", "i > n"];
        let condition =
            if self.one_in(3) { self.condition() } else { self.choose(&checks).to_owned() };
        format!(
            "if ({condition}) {}",
            self.choose(&["break;", "return i;", "return 5;", "continue;"])
        )
    }

    fn inner_loop(&mut self) -> String {
        let bound = self.choose(&["2", "3", "4", "8", "k", "(i & 15)"]);
        let inner = if self.random.bool() { self.store() } else { self.reduction() };
        format!("for (int at = 0; at < {bound}; at++) {{ {} }}", inner.replace(']', " + at]"))
    }
}
