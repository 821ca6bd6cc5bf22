//! Where arguments and results go, exactly as LLVM has it for the C convention and `fastcc`.
//!
//! Cranelift's own conventions differ from LLVM's for 128-bit integers, arrays, `byval` and more.
//! So each part gets its place here, and Cranelift sees only a [signature](Convention::signature)
//! that names all registers in order, and then plain words of the stack.

use clave_ir::{Attr, Attributes, DataLayout, FloatKind, Name, Type, TypeKind, key, name};
use cranelift_codegen::ir::{self, AbiParam, ArgumentPurpose, Signature, types};
use cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;

use crate::Machine;
use crate::parts::{Packed, Part, parts, width};
use crate::unsupported::{Result, refuse};

/// How many floats and vectors are passed in registers.
pub(crate) const FLOAT_REGISTERS: usize = 8;

/// The attributes that move an argument to where no other goes.
const SPECIAL_ARGUMENTS: [&str; 7] =
    ["inalloca", "preallocated", "nest", "swiftself", "swifterror", "swiftasync", "inreg"];

/// Where a part goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// The nth integer register, and for 128 bits also the next.
    Integer(usize),
    /// The nth vector register.
    Float(usize),
    /// This many bytes above the stack pointer at the call.
    Stack(u32),
    /// The stack of the x87.
    X87,
    /// AArch64's register for the address of a result.
    ResultAddress,
}

/// What the bits of a register above a narrow integer hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extension {
    Anything,
    Zero,
    Sign,
}

/// A part with its place.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub part: Part,
    pub place: Place,
    pub extension: Extension,
}

/// How one argument is passed.
pub(crate) enum Passing {
    Parts(SmallVec<[Placed; 2]>),
    /// As a copy on the stack of what it points at.
    Copied {
        offset: u32,
        size: u32,
    },
}

/// How the result is returned.
pub(crate) enum Returning {
    Parts(SmallVec<[Placed; 2]>),
    /// In memory of the caller, whose address is a hidden argument at this place.
    Memory(Place),
}

/// The registers and the stack that some values take.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub integers: usize,
    /// The type that each vector register holds.
    pub floats: SmallVec<[ir::Type; FLOAT_REGISTERS]>,
    pub stack: u32,
    pub has_result_address: bool,
}

/// The places of all that one call passes and returns.
pub(crate) struct Convention {
    pub machine: Machine,
    pub arguments: SmallVec<[Passing; 4]>,
    pub result: Returning,
    pub passed: Usage,
    pub returned: Usage,
    /// The argument that x86-64 also returns, since it is the address of the result.
    pub echoed: Option<usize>,
    /// What LLVM would place otherwise. Such a call may only reach code of this back end.
    pub deviation: Option<&'static str>,
}

/// The attributes of a call and of its callee. Either may say how a value is passed.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub attributes: [Attributes; 2],
    /// Whether LLVM would pass wide vectors in AVX's registers.
    pub has_wide_registers: bool,
}

impl Site {
    fn convention(self) -> Option<Name> {
        self.attributes[0].get(key::CONVENTION).and_then(Attr::as_name)
    }

    fn of_argument(self, index: usize, key: Name) -> Option<Attr> {
        self.attributes.iter().find_map(|attributes| attributes.of_argument(index).get(key))
    }
}

impl Machine {
    /// How many integers are passed in registers.
    pub(crate) fn integer_registers(self) -> usize {
        match self {
            Self::X86_64 => 6,
            Self::Aarch64 => 8,
        }
    }

    /// The type as which `part` lies in a vector register, if it goes into one.
    pub(crate) fn float_register(self, part: Part) -> Option<ir::Type> {
        match part.of.float_kind() {
            Some(FloatKind::Half | FloatKind::BFloat) => Some(types::F32),
            Some(FloatKind::Quad) => Some(types::I64X2),
            _ if part.ty.is_int() => None,
            _ if self == Self::Aarch64 && part.ty.is_vector() && part.bits == 64 => {
                Some(types::F64)
            }
            _ => Some(part.ty),
        }
    }
}

impl Convention {
    /// The convention of a call with these arguments and results.
    pub fn new(
        machine: Machine,
        layout: DataLayout,
        arguments: impl Iterator<Item = Type>,
        results: &[Type],
        site: Site,
    ) -> Result<Self> {
        if let Some(word) = site.convention()
            && !matches!(word.bytes(), b"fastcc" | b"ccc")
        {
            return refuse(format!("the calling convention `{word}`"));
        }
        let mut convention = Self {
            machine,
            arguments: SmallVec::new(),
            result: Returning::Parts(SmallVec::new()),
            passed: Usage::default(),
            returned: Usage::default(),
            echoed: None,
            deviation: None,
        };
        match *results {
            [] => {}
            [result] => convention.add_result(result, layout, site)?,
            _ => return refuse("a function with several results"),
        }
        for (index, ty) in arguments.enumerate() {
            let passing = convention.add_argument(index, ty, layout, site)?;
            convention.arguments.push(passing);
        }
        Ok(convention)
    }

    fn add_result(&mut self, ty: Type, layout: DataLayout, site: Site) -> Result<()> {
        self.check_type(ty, site);
        let extension = extension(site.attributes.map(|attributes| attributes.of_result(0)));
        let is_x86 = self.machine == Machine::X86_64;
        // Further floats are returned on the stack of the x87.
        let scalar_registers = if site.convention() == Some(name!("fastcc")) { 3 } else { 2 };
        let mut used = Usage::default();
        let mut on_x87 = 0;
        let mut placed = SmallVec::new();
        for part in parts(ty, layout)? {
            let kind = part.of.float_kind();
            let overflows = is_x86 && used.floats.len() >= scalar_registers;
            let place = if kind == Some(FloatKind::X87) || (overflows && part.ty.is_float()) {
                on_x87 += 1;
                Place::X87
            } else if let Some(register) = self.machine.float_register(part) {
                used.floats.push(register);
                Place::Float(used.floats.len() - 1)
            } else {
                if !is_x86 && part.ty == types::I128 {
                    used.integers = used.integers.next_multiple_of(2);
                }
                let first = used.integers;
                used.integers += part.bits.div_ceil(64) as usize;
                Place::Integer(first)
            };
            placed.push(Placed { part, place, extension });
        }
        let (most_integers, most_floats) = if is_x86 { (3, 2) } else { (8, FLOAT_REGISTERS) };
        let others_fit = used.integers <= most_integers && on_x87 <= 2;
        if others_fit && used.floats.len() <= most_floats {
            self.result = Returning::Parts(placed);
            self.returned = used;
            return Ok(());
        }
        if is_x86 && others_fit && used.floats.len() <= 4 {
            self.deviation = Some("a result in more than two vector registers");
        }
        self.result = Returning::Memory(self.place_result_address());
        Ok(())
    }

    fn place_result_address(&mut self) -> Place {
        if self.machine == Machine::Aarch64 {
            self.passed.has_result_address = true;
            return Place::ResultAddress;
        }
        self.returned.integers = 1;
        self.passed.integers += 1;
        Place::Integer(self.passed.integers - 1)
    }

    fn add_argument(
        &mut self,
        index: usize,
        ty: Type,
        layout: DataLayout,
        site: Site,
    ) -> Result<Passing> {
        let attributes = site.attributes.map(|attributes| attributes.of_argument(index));
        for &(key, _) in attributes[0].entries() {
            if SPECIAL_ARGUMENTS.iter().any(|word| word.as_bytes() == key.bytes()) {
                return refuse(format!("an argument that is `{key}`"));
            }
        }
        let alignment = |key| site.of_argument(index, key).and_then(Attr::as_int);
        if let Some(pointee) = site.of_argument(index, name!("byval")).and_then(Attr::as_type) {
            let stated = alignment(name!("alignstack")).or(alignment(name!("align")));
            return self.add_copy(pointee, stated, layout);
        }
        self.check_type(ty, site);
        let parts = parts(ty, layout)?;
        let extension = extension(attributes);
        let is_result = site.of_argument(index, name!("sret")).is_some();
        if let (true, &[part]) = (is_result, &parts[..]) {
            if self.machine == Machine::X86_64 {
                self.echoed = Some(index);
            }
            let place = self.place_result_address();
            return Ok(Passing::Parts([Placed { part, place, extension }].into_iter().collect()));
        }
        let places = if self.machine == Machine::Aarch64 && is_block(ty, &parts) {
            let natural = layout.align(ty).map_or(8, |align| align.bytes() as i64);
            self.place_block(&parts, alignment(name!("alignstack")).unwrap_or(natural))
        } else {
            parts.iter().map(|&part| self.place(part, ty)).collect()
        };
        let placed = parts.iter().zip(places);
        Ok(Passing::Parts(placed.map(|(&part, place)| Placed { part, place, extension }).collect()))
    }

    fn add_copy(&mut self, ty: Type, stated: Option<i64>, layout: DataLayout) -> Result<Passing> {
        const LARGEST: u64 = 1 << 24;
        let size = layout.allocation_size(ty).unwrap_or(u64::MAX);
        let natural = layout.align(ty).map_or(8, |align| align.bytes() as i64);
        let align = stated.unwrap_or(natural).max(8) as u32;
        if size > LARGEST || align > 16 {
            return refuse("a `byval` argument of more than 16 MiB, or aligned beyond 16 bytes");
        }
        let offset = self.reserve((size as u32).max(8), align);
        Ok(Passing::Copied { offset, size: size as u32 })
    }

    fn reserve(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.passed.stack.next_multiple_of(align);
        self.passed.stack = (offset + size).next_multiple_of(8);
        offset
    }

    /// The place of the next part of an argument of type `whole`.
    fn place(&mut self, part: Part, whole: Type) -> Place {
        if part.of.float_kind() == Some(FloatKind::X87) {
            return Place::Stack(self.reserve(16, 16));
        }
        if let Some(register) = self.machine.float_register(part) {
            if self.passed.floats.len() == FLOAT_REGISTERS {
                let size = register.bytes().max(8);
                return Place::Stack(self.reserve(size, size));
            }
            self.passed.floats.push(register);
            return Place::Float(self.passed.floats.len() - 1);
        }
        let count = part.bits.div_ceil(64) as usize;
        let is_arm = self.machine == Machine::Aarch64;
        if is_arm {
            self.passed.integers = self.passed.integers.next_multiple_of(count);
        }
        let first = self.passed.integers;
        if first + count <= self.machine.integer_registers() {
            self.passed.integers += count;
            return Place::Integer(first);
        }
        if width(part.of) > 64 && whole != Type::int(128) {
            self.deviation = Some("a wide integer that is passed on the stack");
        }
        let size = 8 * count as u32;
        Place::Stack(self.reserve(size, size))
    }

    /// On AArch64, an array goes into registers as a whole, or else lies on the stack as in memory.
    fn place_block(&mut self, parts: &[Part], align: i64) -> SmallVec<[Place; 2]> {
        let register = self.machine.float_register(parts[0]);
        let used = if register.is_some() { self.passed.floats.len() } else { self.passed.integers };
        if used + parts.len() <= 8 {
            return parts.iter().map(|&part| self.place(part, part.of)).collect();
        }
        match register {
            Some(register) => self.passed.floats.resize(FLOAT_REGISTERS, register),
            None => self.passed.integers = self.machine.integer_registers(),
        }
        let size = parts[0].bits / 8;
        let start = self.reserve(size * parts.len() as u32, align.clamp(8, 16) as u32);
        (0..parts.len() as u32).map(|index| Place::Stack(start + index * size)).collect()
    }

    /// Notes a type that LLVM takes apart in another way.
    fn check_type(&mut self, ty: Type, site: Site) {
        let is_arm = self.machine == Machine::Aarch64;
        match ty.structural_kind() {
            TypeKind::Struct { fields, .. } => {
                for &field in fields {
                    self.check_type(field, site);
                }
            }
            TypeKind::Array { element, .. }
                if is_arm && width(element) > 64 && element.is_int() =>
            {
                self.deviation = Some("an array of wide integers as an argument or a result");
            }
            TypeKind::Array { element, .. } => self.check_type(element, site),
            TypeKind::Int(129..) if is_arm => {
                self.deviation = Some("an argument or a result of more than 128 bits");
            }
            TypeKind::Vector { length, element, .. } => {
                let bits = u64::from(length) * u64::from(width(element));
                let is_usual = match self.machine {
                    _ if Packed::of(ty).is_none_or(|packed| packed.is_mask) => false,
                    Machine::X86_64 if bits <= 128 => true,
                    Machine::X86_64 => bits.is_power_of_two() && !site.has_wide_registers,
                    Machine::Aarch64 => bits.is_power_of_two() && bits >= 64,
                };
                if !is_usual {
                    self.deviation = Some("an argument or a result that is an unusual vector");
                }
            }
            _ => {}
        }
    }

    /// What Cranelift is told of a call that passes `passed` in registers, and then `stack`.
    pub fn signature(&self, passed: &Usage, stack: &[AbiParam]) -> Signature {
        let mut signature = Signature::new(CallConv::SystemV);
        if passed.has_result_address {
            signature.params.push(AbiParam::special(types::I64, ArgumentPurpose::StructReturn));
        }
        add_registers(&mut signature.params, passed);
        signature.params.extend(stack);
        add_registers(&mut signature.returns, &self.returned);
        signature
    }
}

fn add_registers(list: &mut Vec<AbiParam>, usage: &Usage) {
    list.extend(std::iter::repeat_n(AbiParam::new(types::I64), usage.integers));
    list.extend(usage.floats.iter().map(|&ty| AbiParam::new(ty)));
}

fn extension(attributes: [Attributes; 2]) -> Extension {
    if attributes.iter().any(|attributes| attributes.has(name!("signext"))) {
        Extension::Sign
    } else if attributes.iter().any(|attributes| attributes.has(name!("zeroext"))) {
        Extension::Zero
    } else {
        Extension::Anything
    }
}

/// Whether `ty` is an array of floats, vectors or words that are all alike.
fn is_block(ty: Type, parts: &[Part]) -> bool {
    let Some(first) = parts.first() else { return false };
    let is_alike = |part: &Part| part.ty == first.ty && part.bits == first.bits;
    let is_member = !first.of.is_int() || first.of == Type::I64;
    matches!(ty.kind(), TypeKind::Array { .. }) && is_member && parts.iter().all(is_alike)
}
