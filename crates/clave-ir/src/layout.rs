//! Sizes, alignments and field offsets, from LLVM's data layout string.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::intern::{Store, leak};
use crate::{Align, Type, TypeKind};

static LAYOUTS: Store<Rules> = Store::new();

thread_local! {
    static STRUCTURES: RefCell<FxHashMap<(DataLayout, Type), Option<Structure>>> = RefCell::default();
}

/// A target's rules for laying out types. Types with no fixed size, or one that overflows, have no
/// answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct DataLayout(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Rules {
    big_endian: bool,
    /// The alignment of each kind (`i`, `f` or `v`) and width. Later entries win.
    required: Vec<AlignRule>,
    pointers: Vec<PointerRule>,
    aggregate: Align,
    native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    /// The preferred alignment of each kind (`i`, `f`, `v`, `a` or `p`) and width or address space.
    /// Later entries win.
    preferred: Vec<AlignRule>,
    /// The address spaces `A`, `G` and `P`. Later entries win.
    spaces: Vec<(u8, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct AlignRule {
    kind: u8,
    /// The width, or a pointer's address space.
    key: u64,
    align: Align,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PointerRule {
    space: u32,
    width: u32,
    align: Align,
    index_width: u32,
}

#[derive(Clone, Copy)]
struct Structure {
    offsets: &'static [u64],
    size: u64,
    align: Align,
}

/// What LLVM assumes where the string is silent.
const DEFAULTS: &str = "p:64:64-a:0:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";

impl DataLayout {
    /// Reads a data layout string. The error is the component that makes no sense.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let mut rules = Rules {
            big_endian: false,
            required: Vec::new(),
            pointers: Vec::new(),
            aggregate: Align::ONE,
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            preferred: Vec::new(),
            spaces: Vec::new(),
        };
        for component in DEFAULTS.split('-') {
            rules.apply(component).expect("the defaults are well formed");
        }
        if !text.is_empty() {
            for component in text.split('-') {
                rules.apply(component).ok_or(component)?;
            }
        }
        Ok(Self(LAYOUTS.intern(&rules, |stored| *stored == rules, || rules.clone())))
    }

    /// A hash of the rules, which unlike the handle is the same in every run.
    pub fn fingerprint(self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, self.rules())
    }

    fn rules(self) -> &'static Rules {
        LAYOUTS.get(self.0)
    }

    fn pointer(self, space: u32) -> PointerRule {
        let find = |space| self.rules().pointers.iter().rfind(|rule| rule.space == space);
        match find(space) {
            Some(rule) => *rule,
            None => *find(0).expect("the defaults describe address space 0"),
        }
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(self) -> bool {
        self.rules().big_endian
    }

    /// The width in bits of a pointer.
    pub fn pointer_width(self, space: u32) -> u32 {
        self.pointer(space).width
    }

    /// The width in bits in which offsets from a pointer are computed.
    pub fn index_width(self, space: u32) -> u32 {
        self.pointer(space).index_width
    }

    /// The address space of allocas (`A`), globals (`G`) or code (`P`).
    pub fn default_space(self, letter: u8) -> u32 {
        self.rules().spaces.iter().rfind(|rule| rule.0 == letter).map_or(0, |rule| rule.1)
    }

    /// Whether a pointer is no more than its bits.
    pub fn is_integral(self, space: u32) -> bool {
        !self.rules().non_integral.contains(&space)
    }

    /// Whether the target has registers of this width.
    pub fn is_native_width(self, width: u32) -> bool {
        self.rules().native_widths.contains(&width)
    }

    /// The number of bits in a value, without padding at its end.
    pub fn bit_size(self, ty: Type) -> Option<u64> {
        match ty.structural_kind() {
            TypeKind::Int(_) | TypeKind::Index => ty.int_width().map(u64::from),
            TypeKind::Float(kind) => Some(kind.width().into()),
            TypeKind::Pointer(space) => Some(self.pointer_width(space).into()),
            TypeKind::Vector { element, length, scalable: false } => {
                self.bit_size(element)?.checked_mul(length.into())
            }
            TypeKind::Array { element, length } => {
                self.allocation_size(element)?.checked_mul(length)?.checked_mul(8)
            }
            TypeKind::Struct { .. } => self.structure(ty)?.size.checked_mul(8),
            _ => None,
        }
    }

    /// The number of bytes that a store writes.
    pub fn store_size(self, ty: Type) -> Option<u64> {
        Some(self.bit_size(ty)?.div_ceil(8))
    }

    /// The distance in bytes between the elements of an array.
    pub fn allocation_size(self, ty: Type) -> Option<u64> {
        self.store_size(ty)?.checked_next_multiple_of(self.align(ty)?.bytes())
    }

    /// The alignment that the ABI requires.
    pub fn align(self, ty: Type) -> Option<Align> {
        let rules = self.rules();
        let exact_or_natural = |kind, bits: u64| match exact(&rules.required, kind, bits) {
            Some(align) => Some(align),
            None => Align::new(bits.div_ceil(8).checked_next_power_of_two()?),
        };
        match ty.structural_kind() {
            TypeKind::Int(_) | TypeKind::Index => of_integer(&rules.required, self.bit_size(ty)?),
            TypeKind::Float(kind) => exact_or_natural(b'f', kind.width().into()),
            TypeKind::Pointer(space) => Some(self.pointer(space).align),
            TypeKind::Vector { element, length, .. } => {
                exact_or_natural(b'v', self.bit_size(element)? * u64::from(length))
            }
            TypeKind::Array { element, .. } => self.align(element),
            TypeKind::Struct { packed: true, .. } => Some(Align::ONE),
            TypeKind::Struct { .. } => Some(self.structure(ty)?.align.max(rules.aggregate)),
            _ => None,
        }
    }

    /// The alignment that LLVM gives a stack slot that states none.
    pub fn preferred_align(self, ty: Type) -> Option<Align> {
        let rules = &self.rules().preferred;
        let preferred = match ty.structural_kind() {
            TypeKind::Array { element, .. } => return self.preferred_align(element),
            TypeKind::Struct { .. } => exact(rules, b'a', 0),
            TypeKind::Pointer(space) => exact(rules, b'p', self.pointer(space).space.into()),
            TypeKind::Float(kind) => exact(rules, b'f', kind.width().into()),
            TypeKind::Vector { element, length, .. } => {
                exact(rules, b'v', self.bit_size(element)? * u64::from(length))
            }
            _ => of_integer(rules, self.bit_size(ty)?),
        };
        Some(self.align(ty)?.max(preferred.unwrap_or(Align::ONE)))
    }

    /// The byte offset of each field of a structure.
    pub fn field_offsets(self, ty: Type) -> Option<&'static [u64]> {
        Some(self.structure(ty)?.offsets)
    }

    fn structure(self, ty: Type) -> Option<Structure> {
        if let Some(known) = STRUCTURES.with_borrow(|known| known.get(&(self, ty)).copied()) {
            return known;
        }
        let structure = self.lay_out(ty);
        STRUCTURES.with_borrow_mut(|known| known.insert((self, ty), structure));
        structure
    }

    fn lay_out(self, ty: Type) -> Option<Structure> {
        let TypeKind::Struct { fields, packed } = ty.structural_kind() else { return None };
        let mut offsets = Vec::with_capacity(fields.len());
        let mut end = 0u64;
        let mut align = Align::ONE;
        for &field in fields {
            let field_align = if packed { Align::ONE } else { self.align(field)? };
            let offset = end.checked_next_multiple_of(field_align.bytes())?;
            offsets.push(offset);
            end = offset.checked_add(self.allocation_size(field)?)?;
            align = align.max(field_align);
        }
        Some(Structure {
            offsets: leak(&offsets),
            size: end.checked_next_multiple_of(align.bytes())?,
            align,
        })
    }
}

impl Default for DataLayout {
    fn default() -> Self {
        Self::parse("").expect("the defaults are well formed")
    }
}

/// The alignment that the last rule for this kind and key gives.
fn exact(rules: &[AlignRule], kind: u8, key: u64) -> Option<Align> {
    Some(rules.iter().rfind(|rule| rule.kind == kind && rule.key == key)?.align)
}

/// The alignment of the narrowest integer that holds `width` bits, or else of the widest.
fn of_integer(rules: &[AlignRule], width: u64) -> Option<Align> {
    let widths = rules.iter().filter(|rule| rule.kind == b'i').map(|rule| rule.key);
    let widest = widths.clone().max()?;
    let fitting = widths.filter(|&other| other >= width).min();
    exact(rules, b'i', fitting.unwrap_or(widest))
}

/// Widths and address spaces are below this.
const KEY_LIMIT: u32 = 1 << 24;

impl Rules {
    /// Adds one component of the string, unless it makes no sense.
    fn apply(&mut self, component: &str) -> Option<()> {
        let letters = component.find(|letter: char| !letter.is_ascii_alphabetic());
        let (word, rest) = component.split_at(letters.unwrap_or(component.len()));
        let kind = *word.as_bytes().first()?;
        match word {
            "e" | "E" if rest.is_empty() => self.big_endian = word == "E",
            "i" | "f" | "v" => {
                let numbers = numbers(rest)?;
                let &[width @ 1..KEY_LIMIT, required, ..] = &numbers[..] else { return None };
                let is_padded_byte = kind == b'i' && width == 8 && required != 8;
                if is_padded_byte || numbers.len() > 3 {
                    return None;
                }
                self.prefer(kind, width, required, numbers.get(2))?;
                self.required.push(AlignRule { kind, key: width.into(), align: align(required)? });
            }
            "p" | "pu" | "pe" | "pue" | "peu" => self.add_pointer(&numbers(rest)?, word == "p")?,
            "a" => {
                let numbers = numbers(rest)?;
                let (&[0, required] | &[0, required, _]) = &numbers[..] else { return None };
                self.prefer(kind, 0, required, numbers.get(2))?;
                self.aggregate = align(required.max(8))?;
            }
            "n" => self.native_widths = numbers(rest).filter(|widths| !widths.contains(&0))?,
            "ni" => {
                let spaces = &numbers(rest)?[1..];
                if spaces.contains(&0) {
                    return None;
                }
                self.non_integral.extend(spaces);
            }
            "P" | "G" | "A" => {
                let space = rest.parse().ok().filter(|&space| space < KEY_LIMIT)?;
                self.spaces.push((kind, space));
            }
            "S" | "Fi" | "Fn" if rest == "0" || align(rest.parse().ok()?).is_some() => {}
            "s" if numbers(rest).is_some() => {}
            "m" if matches!(rest, ":e" | ":l" | ":o" | ":m" | ":x" | ":w" | ":a") => {}
            _ => return None,
        }
        Some(())
    }

    fn add_pointer(&mut self, numbers: &[u32], is_integral: bool) -> Option<()> {
        let &[space, width @ 1..KEY_LIMIT, required, ..] = numbers else { return None };
        let index_width = *numbers.get(4).unwrap_or(&width);
        if numbers.len() > 5 || !(1..=width).contains(&index_width) {
            return None;
        }
        self.prefer(b'p', space, required, numbers.get(3))?;
        self.pointers.push(PointerRule { space, width, align: align(required)?, index_width });
        if !is_integral {
            self.non_integral.push(space);
        }
        Some(())
    }

    /// Records a preferred alignment, which by default is the required one.
    fn prefer(&mut self, kind: u8, key: u32, required: u32, stated: Option<&u32>) -> Option<()> {
        let preferred = *stated.unwrap_or(&required);
        if key >= KEY_LIMIT || preferred < required {
            return None;
        }
        self.preferred.push(AlignRule { kind, key: key.into(), align: align(preferred.max(8))? });
        Some(())
    }
}

/// The numbers between colons. One that is left out is 0.
fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split(':')
        .map(|number| if number.is_empty() { Some(0) } else { number.parse().ok() })
        .collect()
}

/// An alignment that is given in bits.
fn align(bits: u32) -> Option<Align> {
    if !bits.is_multiple_of(8) || bits >= 1 << 16 {
        return None;
    }
    Align::new(u64::from(bits / 8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_padded_as_the_string_says() {
        let pair = Type::structure(&[Type::I8, Type::I64, Type::I16]);
        let narrow = DataLayout::default();
        let wide = DataLayout::parse("e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128").unwrap();
        assert_eq!(
            (narrow.field_offsets(pair), narrow.allocation_size(pair)),
            (Some(&[0, 4, 12][..]), Some(16))
        );
        assert_eq!(
            (wide.field_offsets(pair), wide.allocation_size(pair)),
            (Some(&[0, 8, 16][..]), Some(24))
        );
        assert_eq!(wide.allocation_size(Type::int(200)), Some(32));
    }

    #[test]
    fn an_index_may_be_narrower_than_its_pointer() {
        let layout = DataLayout::parse("p:128:128:128:64-p3:32:32").unwrap();
        assert_eq!((layout.pointer_width(0), layout.index_width(0)), (128, 64));
        assert_eq!((layout.pointer_width(3), layout.index_width(3)), (32, 32));
    }

    #[test]
    fn a_senseless_component_is_named() {
        assert_eq!(DataLayout::parse("e-i64:63"), Err("i64:63"));
    }
}
