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
    scalars: Vec<(u8, u64, Align)>,
    pointers: Vec<PointerRule>,
    aggregate: Align,
    native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    /// The preferred alignment of each kind (`i`, `f`, `v`, `a` or `p`) and width or address space.
    /// Later entries win.
    preferred: Vec<(u8, u64, Align)>,
    /// The address spaces `A`, `G` and `P`. Later entries win.
    spaces: Vec<(u8, u32)>,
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
            scalars: Vec::new(),
            pointers: Vec::new(),
            aggregate: Align::ONE,
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            preferred: Vec::new(),
            spaces: Vec::new(),
        };
        for component in DEFAULTS.split('-').chain(text.split('-').filter(|_| !text.is_empty())) {
            rules.apply(component).ok_or(component)?;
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
        *find(space).or_else(|| find(0)).expect("the defaults describe address space 0")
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
        let of_kind = |kind| rules.scalars.iter().rev().filter(move |rule| rule.0 == kind);
        let exact_or_natural = |kind, bits: u64| match of_kind(kind).find(|rule| rule.1 == bits) {
            Some(rule) => Some(rule.2),
            None => Align::new(bits.div_ceil(8).checked_next_power_of_two()?),
        };
        match ty.structural_kind() {
            TypeKind::Int(_) | TypeKind::Index => {
                let width = self.bit_size(ty)?;
                let wider = of_kind(b'i').filter(|rule| rule.1 >= width).min_by_key(|rule| rule.1);
                wider
                    .or_else(|| of_kind(b'i').min_by_key(|rule| u64::MAX - rule.1))
                    .map(|rule| rule.2)
            }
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
        let of_kind = |kind| self.rules().preferred.iter().rev().filter(move |rule| rule.0 == kind);
        let exact = |kind, key| of_kind(kind).find(|rule| rule.1 == key);
        let rule = match ty.structural_kind() {
            TypeKind::Array { element, .. } => return self.preferred_align(element),
            TypeKind::Struct { .. } => of_kind(b'a').next(),
            TypeKind::Pointer(space) => exact(b'p', self.pointer(space).space.into()),
            TypeKind::Float(kind) => exact(b'f', kind.width().into()),
            TypeKind::Vector { element, length, .. } => {
                exact(b'v', self.bit_size(element)? * u64::from(length))
            }
            _ => {
                let width = self.bit_size(ty)?;
                let wider = of_kind(b'i').filter(|rule| rule.1 >= width).min_by_key(|rule| rule.1);
                wider.or_else(|| of_kind(b'i').min_by_key(|rule| u64::MAX - rule.1))
            }
        };
        Some(self.align(ty)?.max(rule.map_or(Align::ONE, |rule| rule.2)))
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

impl Rules {
    fn apply(&mut self, component: &str) -> Option<()> {
        let (word, rest) = component.split_at(
            component.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(component.len()),
        );
        let numbers = || -> Option<Vec<u32>> {
            rest.split(':')
                .map(|number| if number.is_empty() { Some(0) } else { number.parse().ok() })
                .collect()
        };
        let align = |bits: u32| {
            Align::new(u64::from(bits / 8)).filter(|_| bits.is_multiple_of(8) && bits < 1 << 16)
        };
        if let kind @ (b'i' | b'f' | b'v' | b'a' | b'p') = *word.as_bytes().first()? {
            let abi = 1 + usize::from(kind == b'p');
            let numbers =
                numbers().filter(|numbers| numbers.len() <= 2 * abi + 1 && numbers[0] < 1 << 24)?;
            let is_possible = match kind {
                b'a' => numbers[0] == 0,
                b'i' => numbers[0] != 8 || numbers.get(abi) == Some(&8),
                _ => true,
            };
            let preferred = *numbers.get(abi + 1).or(numbers.get(abi))?;
            let preferred =
                Some(preferred).filter(|&preferred| is_possible && preferred >= numbers[abi])?;
            self.preferred.push((kind, numbers[0].into(), align(preferred.max(8))?));
        }
        match word {
            "e" | "E" if rest.is_empty() => self.big_endian = word == "E",
            "i" | "f" | "v" => {
                let &[width @ (1..), abi, ..] = &numbers()?[..] else { return None };
                self.scalars.push((word.as_bytes()[0], width.into(), align(abi)?));
            }
            "p" | "pu" | "pe" | "pue" | "peu" => {
                let numbers = numbers()?;
                let &[space, width @ 1..0x100_0000, abi, ..] = &numbers[..] else { return None };
                let index_width = Some(*numbers.get(4).unwrap_or(&width))
                    .filter(|index| (1..=width).contains(index))?;
                self.pointers.push(PointerRule { space, width, align: align(abi)?, index_width });
                self.non_integral.extend((word != "p").then_some(space));
            }
            "a" => self.aggregate = align((*numbers()?.get(1)?).max(8))?,
            "n" => self.native_widths = numbers().filter(|widths| !widths.contains(&0))?,
            "ni" => self
                .non_integral
                .extend(&numbers().filter(|spaces| !spaces[1..].contains(&0))?[1..]),
            "P" | "G" | "A" => self
                .spaces
                .push((word.as_bytes()[0], rest.parse().ok().filter(|&space| space < 1 << 24)?)),
            "S" | "Fi" | "Fn" => {
                align(rest.parse().ok()?).or((rest == "0").then_some(Align::ONE))?;
            }
            "s" => drop(numbers()?),
            "m" if matches!(rest, ":e" | ":l" | ":o" | ":m" | ":x" | ":w" | ":a") => {}
            _ => return None,
        }
        Some(())
    }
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
    fn a_senseless_component_is_named() {
        assert_eq!(DataLayout::parse("e-i64:63"), Err("i64:63"));
    }
}
