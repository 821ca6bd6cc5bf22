//! The keywords of debug information.

use std::sync::OnceLock;

use clave_ir::{Attr, AttrKind, name};
use rustc_hash::FxHashMap;

use crate::syntax::{Parse, Scanner};

/// A set of keywords that stand for numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Tag,
    Encoding,
    Language,
    LanguageName,
    Dialect,
    Convention,
    Virtuality,
    Macro,
    EnumKind,
    Emission,
    NameTable,
    FixedPoint,
    Checksum,
    Flag,
    SubprogramFlag,
    Operator,
}

/// For each family in order: the prefix, the largest number that may stand in place of a keyword,
/// and the keywords. Each stands for one more than the one before, or for the hexadecimal number
/// after its `=`.
const FAMILIES: [(&str, u32, &str); 16] = [
    (
        "DW_TAG_",
        0xffff,
        "null array_type class_type entry_point enumeration_type formal_parameter \
         imported_declaration=8 label=a lexical_block member=d pointer_type=f reference_type \
         compile_unit string_type structure_type subroutine_type=15 typedef union_type \
         unspecified_parameters variant common_block common_inclusion inheritance \
         inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt \
         access_declaration base_type catch_block const_type constant enumerator file_type \
         friend namelist namelist_item packed_type subprogram template_type_parameter \
         template_value_parameter thrown_type try_block variant_part variable volatile_type \
         dwarf_procedure restrict_type interface_type namespace imported_module \
         unspecified_type partial_unit imported_unit condition=3f shared_type type_unit \
         rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type \
         atomic_type call_site call_site_parameter skeleton_unit immutable_type MIPS_loop=4081 \
         format_label=4101 function_template class_template GNU_BINCL GNU_EINCL \
         GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack \
         GNU_call_site GNU_call_site_parameter APPLE_property=4200 SUN_function_template \
         SUN_class_template SUN_struct_template SUN_union_template SUN_indirect_inheritance \
         SUN_codeflags SUN_memop_info SUN_omp_child_func SUN_rtti_descriptor SUN_dtor_info \
         SUN_dtor SUN_f90_interface SUN_fortran_vax_structure SUN_hi=42ff LLVM_ptrauth_type \
         ALTIUM_circ_type=5101 ALTIUM_mwa_circ_type ALTIUM_rev_carry_type ALTIUM_rom=5111 \
         LLVM_annotation=6000 GHS_namespace=8004 GHS_using_namespace GHS_using_declaration \
         GHS_template_templ_param UPC_shared_type=8765 UPC_strict_type UPC_relaxed \
         PGI_kanji_type=a000 PGI_interface_block=a020 BORLAND_property=b000 \
         BORLAND_Delphi_string BORLAND_Delphi_dynamic_array BORLAND_Delphi_set \
         BORLAND_Delphi_variant",
    ),
    (
        "DW_ATE_",
        0xff,
        "address=1 boolean complex_float float signed signed_char unsigned unsigned_char \
         imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed \
         decimal_float UTF UCS ASCII HP_complex_float=81 HP_float128 HP_complex_float128 \
         HP_floathpintel HP_imaginary_float90 HP_imaginary_float128",
    ),
    (
        "DW_LANG_",
        0xffff,
        "C89=1 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java \
         C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell \
         C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 \
         Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal C_plus_plus_17=2a \
         C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES \
         HLSL OpenCL_CPP CPP_for_OpenCL SYCL Metal=3d Ruby=40 Move Hylo Mips_Assembler=8001 \
         GOOGLE_RenderScript=8e57 BORLAND_Delphi=b000",
    ),
    (
        "DW_LNAME_",
        u32::MAX,
        "Ada=1 BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin \
         Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust \
         Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL \
         Ruby Move Hylo Metal=2c",
    ),
    ("DW_LLVM_LANG_DIALECT_", 2, "simt=1 tile"),
    (
        "DW_CC_",
        0xff,
        "normal=1 program nocall pass_by_reference pass_by_value GNU_renesas_sh=40 \
         GNU_borland_fastcall_i386 BORLAND_safecall=b0 BORLAND_stdcall BORLAND_pascal \
         BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall \
         LLVM_vectorcall=c0 LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP \
         LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost \
         LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall \
         LLVM_SwiftTail LLVM_RISCVVLSCall GDB_IBM_OpenCL=ff",
    ),
    ("DW_VIRTUALITY_", 2, "none virtual pure_virtual"),
    ("DW_MACINFO_", 0xff, "define=1 undef start_file end_file vendor_ext=ff"),
    ("DW_APPLE_ENUM_KIND_", 1, "Closed Open"),
    ("", 3, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly"),
    ("", 3, "Default GNU None Apple"),
    ("", 2, "Binary Decimal Rational"),
    ("CSK_", 3, "MD5=1 SHA1 SHA256"),
    (
        "DIFlag",
        u32::MAX,
        "Zero Private Protected Public FwdDecl AppleBlock=8 ReservedBit4=10 Virtual=20 \
         Artificial=40 Explicit=80 Prototyped=100 ObjcClassComplete=200 ObjectPointer=400 \
         Vector=800 StaticMember=1000 LValueReference=2000 RValueReference=4000 \
         ExportSymbols=8000 SingleInheritance=10000 MultipleInheritance=20000 \
         VirtualInheritance=30000 IntroducedVirtual=40000 BitField=80000 NoReturn=100000 \
         TypePassByValue=400000 TypePassByReference=800000 EnumClass=1000000 Thunk=2000000 \
         NonTrivial=4000000 BigEndian=8000000 LittleEndian=10000000 AllCallsDescribed=20000000 \
         NameIsSimplified=40000000 IndirectVirtualBase=24",
    ),
    (
        "DISPFlag",
        u32::MAX,
        "Zero Virtual PureVirtual LocalToUnit=4 Definition=8 Optimized=10 Pure=20 Elemental=40 \
         Recursive=80 MainSubprogram=100 Deleted=200 ObjCDirect=800",
    ),
    (
        "DW_OP_",
        0,
        "addr=3 deref=6 const1u=8 const1s const2u const2s const4u const4s const8u const8s \
         constu consts dup drop over pick swap rot xderef abs and div minus mod mul neg not or \
         plus plus_uconst shl shr shra xor bra eq ge gt le lt ne skip regx=90 fbreg bregx piece \
         deref_size xderef_size nop push_object_address call2 call4 call_ref form_tls_address \
         call_frame_cfa bit_piece implicit_value stack_value implicit_pointer addrx constx \
         entry_value const_type regval_type deref_type xderef_type convert reinterpret \
         GNU_push_tls_address=e0 HP_is_value HP_fltconst4 HP_fltconst8 HP_mod_range \
         HP_unmod_range HP_tls INTEL_bit_piece=e8 WASM_location=ed WASM_location_int \
         APPLE_uninit=f0 GNU_implicit_pointer=f2 GNU_entry_value PGI_omp_thread_num=f8 \
         GNU_addr_index=fb GNU_const_index LLVM_user=e9 LLVM_fragment=1000 LLVM_convert \
         LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg LLVM_extract_bits_sext \
         LLVM_extract_bits_zext",
    ),
];

/// The operators that come in 32 numbered forms, each with the number of the first.
const NUMBERED_OPERATORS: [(&str, u64); 3] = [("lit", 0x30), ("reg", 0x50), ("breg", 0x70)];

/// The flags that are a number in some bits, and not one bit each.
const FLAG_FIELDS: [u64; 2] = [0b11, 0b11 << 16];

/// The keywords of one family.
struct Keywords {
    in_order: Vec<(String, u64)>,
    numbers: FxHashMap<Box<[u8]>, u64>,
    positions: FxHashMap<u64, usize>,
}

impl Keywords {
    fn of(family: usize) -> Self {
        let (prefix, _, words) = FAMILIES[family];
        let mut in_order = Vec::new();
        let mut number = 0;
        for entry in words.split(' ') {
            let (word, digits) = entry.split_once('=').unwrap_or((entry, ""));
            number = u64::from_str_radix(digits, 16).unwrap_or(number);
            in_order.push((format!("{prefix}{word}"), number));
            number += 1;
        }
        if family == Family::Operator as usize {
            for (stem, first) in NUMBERED_OPERATORS {
                in_order.extend((0..32).map(|nth| (format!("{prefix}{stem}{nth}"), first + nth)));
            }
        }
        Self {
            numbers: in_order.iter().map(|row| (row.0.as_bytes().into(), row.1)).collect(),
            positions: in_order.iter().map(|row| row.1).zip(0..).collect(),
            in_order,
        }
    }
}

impl Family {
    #[inline]
    fn keywords(self) -> &'static Keywords {
        static ALL: [OnceLock<Keywords>; FAMILIES.len()] = [const { OnceLock::new() }; _];
        ALL[self as usize].get_or_init(|| Keywords::of(self as usize))
    }

    /// The number that `word` stands for.
    #[inline]
    pub fn number(self, word: &[u8]) -> Option<u64> {
        self.keywords().numbers.get(word).copied()
    }

    /// The keyword for `number`.
    pub fn word(self, number: u64) -> Option<&'static str> {
        let keywords = self.keywords();
        Some(&keywords.in_order[*keywords.positions.get(&number)?].0)
    }

    /// The flags that `set` is made of, lowest first.
    pub fn split(self, mut set: u64) -> impl Iterator<Item = u64> {
        let fields: &[u64] = if self == Self::Flag { &FLAG_FIELDS } else { &[] };
        std::iter::from_fn(move || {
            if set == 0 {
                return None;
            }
            let lowest = 1 << set.trailing_zeros();
            let flag = set & fields.iter().find(|&field| field & lowest != 0).unwrap_or(&lowest);
            set &= !flag;
            Some(flag)
        })
    }

    /// Takes one of the family's keywords, or a number in its place.
    pub fn expect(self, scanner: &mut Scanner<'_>) -> Parse<u64> {
        if scanner.peek().is_ascii_digit() {
            return scanner.unsigned(FAMILIES[self as usize].1.into());
        }
        scanner.eat_known(|word| self.number(word)).ok_or_else(|| self.unknown(scanner))
    }

    #[cold]
    fn unknown(self, scanner: &Scanner<'_>) -> Box<clave_ir::Diagnostic> {
        let known = &self.keywords().in_order;
        let what = format!("a keyword such as `{}`", known[1].0);
        scanner.expected_among(&what, known.iter().map(|row| row.0.as_str()))
    }

    /// The family of a word in a `DIExpression`.
    fn in_expression(word: &[u8]) -> Self {
        if word.starts_with(b"DW_ATE_") { Self::Encoding } else { Self::Operator }
    }
}

/// Takes an operator or encoding in a `DIExpression`. Gives nothing where a number comes next.
pub(crate) fn expression_word<'a>(scanner: &mut Scanner<'a>) -> Parse<Option<&'a [u8]>> {
    let word = scanner.peek_word();
    if !word.starts_with(b"DW_") {
        return Ok(None);
    }
    Family::in_expression(word).expect(scanner)?;
    Ok(Some(word))
}

/// Takes an element of a `DIExpression`, and gives its number.
pub(crate) fn expression_element(scanner: &mut Scanner<'_>) -> Parse<u64> {
    let word = scanner.peek_word();
    if word.starts_with(b"DW_") {
        return Family::in_expression(word).expect(scanner);
    }
    scanner.unsigned(u64::MAX)
}

/// The `DIExpression` with these elements, as a body holds it.
pub(crate) fn expression_content(elements: &[u64]) -> Attr {
    let number = |&element: &u64| Attr::int(element as i64);
    let mut items = Vec::with_capacity(elements.len());
    let mut rest = elements;
    while let [operator, after @ ..] = rest
        && let Some(word) = Family::Operator.word(*operator)
        && let Some((operands, next)) = after.split_at_checked(operand_count(word))
    {
        items.push(Attr::text(word));
        match operands {
            [size, encoding]
                if word == "DW_OP_LLVM_convert"
                    && let Some(encoding) = Family::Encoding.word(*encoding) =>
            {
                items.extend([number(size), Attr::text(encoding)]);
            }
            _ => items.extend(operands.iter().map(number)),
        }
        rest = next;
    }
    items.extend(rest.iter().map(number));
    Attr::new(AttrKind::Tagged(name!("DIExpression"), &items))
}

/// The elements of a `DIExpression` that a body holds.
pub(crate) fn expression_elements(content: Attr) -> impl Iterator<Item = u64> {
    content.items().iter().map(|item| match item.as_name() {
        Some(word) => Family::in_expression(word.bytes()).number(word.bytes()).unwrap_or(0),
        None => item.as_int().unwrap_or(0) as u64,
    })
}

/// How many operands an operator of a `DIExpression` takes.
pub(crate) fn operand_count(operator: &str) -> usize {
    match operator.strip_prefix("DW_OP_").unwrap_or_default() {
        "LLVM_convert" | "LLVM_fragment" | "bregx" => 2,
        "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" => 2,
        "constu" | "consts" | "deref_size" | "plus_uconst" | "regx" => 1,
        "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        other => other.starts_with("breg").into(),
    }
}
