//! A program that applies random operations to random types, each in a function of its own.

use super::types::{DOUBLE, SINGLE, Type};
use super::{Machine, Module};

const FUNCTIONS: usize = 40;

const INTEGER_INSTRUCTIONS: [&str; 13] = [
    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem",
];
const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
#[rustfmt::skip]
const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
];
/// Each with its number of operands.
#[rustfmt::skip]
const INTEGER_INTRINSICS: [(&str, usize); 24] = [
    ("smin", 2), ("smax", 2), ("umin", 2), ("umax", 2), ("abs", 1), ("ctpop", 1), ("ctlz", 1), ("cttz", 1),
    ("bswap", 1), ("bitreverse", 1), ("fshl", 3), ("fshr", 3), ("uadd.sat", 2), ("usub.sat", 2), ("sadd.sat", 2),
    ("ssub.sat", 2), ("uadd.with.overflow", 2), ("usub.with.overflow", 2), ("umul.with.overflow", 2),
    ("sadd.with.overflow", 2), ("ssub.with.overflow", 2), ("smul.with.overflow", 2), ("scmp", 2), ("ucmp", 2),
];
#[rustfmt::skip]
const FLOAT_INTRINSICS: [(&str, usize); 13] = [
    ("fabs", 1), ("copysign", 2), ("sqrt", 1), ("floor", 1), ("ceil", 1), ("trunc", 1), ("round", 1),
    ("roundeven", 1), ("minimum", 2), ("maximum", 2), ("minimumnum", 2), ("maximumnum", 2), ("fma", 3),
];
const REDUCTIONS: [&str; 9] = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

/// A result with its type.
type Typed = (Type, String);

/// The program of `seed`.
pub fn operations(seed: u64, machine: Machine) -> String {
    let kinds: [fn(&mut Module) -> Typed; 9] = [
        integer_instruction,
        integer_intrinsic,
        float_instruction,
        float_intrinsic,
        comparison,
        resize,
        conversion,
        bitcast,
        lanes,
    ];
    let mut module = Module::new(seed, machine);
    for index in 0..FUNCTIONS {
        module.line(format!("define void @f{index}() {{"));
        let (ty, mut value) = module.pick(&kinds)(&mut module);
        if !matches!(ty, Type::Aggregate { .. }) && module.rng.bool() {
            let slot = module.value(format!("alloca {ty}"));
            module.line(format!("  store volatile {ty} {value}, ptr {slot}"));
            value = module.value(format!("load volatile {ty}, ptr {slot}"));
        }
        module.show(index, &ty, &value);
        module.line("  ret void\n}");
    }
    module.line("define i32 @main() {");
    for index in 0..FUNCTIONS {
        module.line(format!("  call void @f{index}()"));
    }
    module.line("  ret i32 0\n}");
    module.finish()
}

fn vector(module: &mut Module, lane: Type) -> Type {
    Type::Vector(module.pick(&[1, 2, 2, 3, 4, 4, 5, 8, 8, 16, 32]), lane.into())
}

fn integers(module: &mut Module, widest: u32) -> Type {
    if module.rng.bool() {
        return Type::integer(&mut module.rng, widest);
    }
    let lane = Type::Int(module.pick(&[1, 8, 16, 32, 64]));
    vector(module, lane)
}

fn floats(module: &mut Module) -> Type {
    if module.rng.bool() {
        return Type::float(&mut module.rng, module.machine);
    }
    let lane = if module.rng.bool() { SINGLE } else { DOUBLE };
    vector(module, lane)
}

/// An unknown value, or now and then a constant.
fn operand(module: &mut Module, ty: &Type) -> String {
    match module.rng.u32(..8) {
        0 => ty.constant(&mut module.rng),
        1 => ty.splat(ty.lane().constant(&mut module.rng)),
        _ => module.unknown(ty),
    }
}

fn call(module: &mut Module, name: &str, result: Type, arguments: &[Typed]) -> Typed {
    let types: Vec<_> = arguments.iter().map(|(ty, _)| ty.to_string()).collect();
    module.head.insert(format!("declare {result} @llvm.{name}({})", types.join(", ")));
    let list: Vec<_> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
    let value = module.value(format!("call {result} @llvm.{name}({})", list.join(", ")));
    (result, value)
}

fn operands(module: &mut Module, ty: &Type, count: usize) -> Vec<Typed> {
    let mut list = vec![(ty.clone(), module.unknown(ty))];
    while list.len() < count {
        list.push((ty.clone(), operand(module, ty)));
    }
    list
}

fn integer_instruction(module: &mut Module) -> Typed {
    let word = module.pick(&INTEGER_INSTRUCTIONS);
    let divides = word.ends_with("div") || word.ends_with("rem");
    let mut ty = integers(module, if divides { 128 } else { 300 });
    if ty.width() < 4 && (divides || word.contains("sh")) {
        ty = ty.with_lane(Type::Int(8));
    }
    let left = module.unknown(&ty);
    let mut right = operand(module, &ty);
    if word.contains("sh") && module.rng.bool() {
        right = ty.splat(module.rng.u32(..ty.width()));
    } else if word.contains("sh") {
        right = module.value(format!("and {ty} {right}, {}", ty.splat(ty.width() - 1)));
    } else if divides && module.rng.u32(..3) == 0 {
        // It is odd, and neither 1 nor -1.
        right = ty.splat(
            (module.rng.u64(..) >> module.rng.u32(..64) >> 64u32.saturating_sub(ty.width())) & !4
                | 3,
        );
    } else if divides && module.rng.bool() {
        right = ty.splat(module.pick(&[1, 2, 3, 4, 5, 7, -2, -3, -4, -7]));
    } else if divides {
        // It is neither 0 nor -1.
        right = module.value(format!("or {ty} {right}, {}", ty.splat(2)));
        right = module.value(format!("and {ty} {right}, {}", ty.splat(-2)));
    }
    let value = module.value(format!("{word} {ty} {left}, {right}"));
    (ty, value)
}

fn integer_intrinsic(module: &mut Module) -> Typed {
    let (word, count) = module.pick(&INTEGER_INTRINSICS);
    let mut ty = integers(module, if count == 3 || word == "bitreverse" { 128 } else { 300 });
    if word == "bswap" || (ty.width() == 1 && word.ends_with("cmp")) {
        ty = ty.with_lane(Type::Int(ty.width().next_multiple_of(16)));
    }
    let mut arguments = operands(module, &ty, count);
    let mut name = format!("{word}.{}", ty.suffix());
    let mut result = ty.clone();
    match word {
        "abs" | "ctlz" | "cttz" => arguments.push((Type::Int(1), "false".to_owned())),
        "fshl" | "fshr" if module.rng.bool() => arguments[1] = arguments[0].clone(),
        "scmp" | "ucmp" => {
            result = ty.with_lane(Type::Int(8));
            name = format!("{word}.{}.{}", result.suffix(), ty.suffix());
        }
        _ if word.ends_with("overflow") => {
            result = Type::Aggregate {
                members: vec![ty.clone(), ty.with_lane(Type::Int(1))],
                is_array: false,
            };
        }
        _ => {}
    }
    call(module, &name, result, &arguments)
}

fn float_instruction(module: &mut Module) -> Typed {
    let ty = floats(module);
    let left = module.unknown(&ty);
    let right = operand(module, &ty);
    let value = match module.pick(&["fadd", "fsub", "fmul", "fdiv", "frem", "fneg"]) {
        "fneg" => module.value(format!("fneg {ty} {left}")),
        word => module.value(format!("{word} {ty} {left}, {right}")),
    };
    (ty, value)
}

fn float_intrinsic(module: &mut Module) -> Typed {
    let (word, count) = module.pick(&FLOAT_INTRINSICS);
    let mut ty = floats(module);
    // LLVM needs library functions for these that the C library lacks, or rounds twice.
    if count > 1 && word != "copysign" && !matches!(ty.width(), 32 | 64) {
        ty = DOUBLE;
    }
    let mut arguments = operands(module, &ty, count);
    if module.rng.u32(..8) == 0 {
        arguments.truncate(1);
        arguments.push((Type::Int(32), module.rng.u32(..1024).to_string()));
        return call(
            module,
            &format!("is.fpclass.{}", ty.suffix()),
            ty.with_lane(Type::Int(1)),
            &arguments,
        );
    }
    call(module, &format!("{word}.{}", ty.suffix()), ty, &arguments)
}

/// A comparison, and perhaps a select by it.
fn comparison(module: &mut Module) -> Typed {
    let (ty, word) = if module.rng.bool() {
        (integers(module, 300), format!("icmp {}", module.pick(&INTEGER_PREDICATES)))
    } else {
        (floats(module), format!("fcmp {}", module.pick(&FLOAT_PREDICATES)))
    };
    let left = module.unknown(&ty);
    let right = if module.rng.u32(..6) == 0 { left.clone() } else { operand(module, &ty) };
    let mask = ty.with_lane(Type::Int(1));
    let holds = module.value(format!("{word} {ty} {left}, {right}"));
    if module.rng.bool() {
        return (mask, holds);
    }
    let chosen = ty.with_lane(Type::integer(&mut module.rng, 64));
    let first = module.unknown(&chosen);
    let second = operand(module, &chosen);
    let value = module.value(format!("select {mask} {holds}, {chosen} {first}, {chosen} {second}"));
    (chosen, value)
}

fn cast(module: &mut Module, word: &str, from: &Type, to: Type) -> Typed {
    let mut value = module.unknown(from);
    if *from != to {
        value = module.value(format!("{word} {from} {value} to {to}"));
    }
    (to, value)
}

fn resize(module: &mut Module) -> Typed {
    if module.rng.u32(..4) == 0 {
        let from = floats(module);
        let to = from.with_lane(Type::float(&mut module.rng, module.machine));
        return cast(
            module,
            if to.width() < from.width() { "fptrunc" } else { "fpext" },
            &from,
            to,
        );
    }
    let from = integers(module, 300);
    let lane = integers(module, if from.lane() == &from { 300 } else { 64 }).lane().clone();
    let to = from.with_lane(lane);
    let word = if to.width() < from.width() { "trunc" } else { module.pick(&["zext", "sext"]) };
    cast(module, word, &from, to)
}

fn conversion(module: &mut Module) -> Typed {
    let float = floats(module);
    let integer = float.with_lane(Type::Int(module.pick(&[8, 13, 16, 32, 32, 47, 64, 64, 128])));
    let signedness = module.pick(&["s", "u"]);
    if module.rng.bool() {
        return cast(module, &format!("{signedness}itofp"), &integer, float);
    }
    let name = format!("fpto{signedness}i.sat.{}.{}", integer.suffix(), float.suffix());
    let arguments = operands(module, &float, 1);
    call(module, &name, integer, &arguments)
}

fn bitcast(module: &mut Module) -> Typed {
    let bits = module.pick(&[8, 16, 24, 32, 64, 96, 128, 256]);
    let [from, to] = [(); 2].map(|()| {
        let lane = module.pick(&[1, 4, 8, 16, 32, 64, bits]);
        if lane >= bits || !u32::is_multiple_of(bits, lane) || bits / lane > 64 {
            return Type::Int(bits);
        }
        Type::Vector(bits / lane, Type::Int(lane).into())
    });
    cast(module, "bitcast", &from, to)
}

fn lanes(module: &mut Module) -> Typed {
    let lane = Type::Int(module.pick(&[1, 8, 16, 32, 64]));
    let ty = vector(module, lane.clone());
    let Type::Vector(length, _) = ty else { unreachable!("it has just been made one") };
    let first = module.unknown(&ty);
    match module.rng.u32(..4) {
        0 => {
            let name = format!("vector.reduce.{}.{}", module.pick(&REDUCTIONS), ty.suffix());
            call(module, &name, lane, &[(ty, first)])
        }
        1 => {
            let index = module.unknown(&Type::Int(32));
            let index = module.value(format!("urem i32 {index}, {length}"));
            let new = module.unknown(&lane);
            let value =
                module.value(format!("insertelement {ty} {first}, {lane} {new}, i32 {index}"));
            (ty, value)
        }
        _ => {
            let second = operand(module, &ty);
            let count = module.pick(&[length, length, 2, 4, 7, 16]);
            let picks: Vec<_> =
                (0..count).map(|_| format!("i32 {}", module.rng.u32(..2 * length))).collect();
            let mask = format!("<{count} x i32> <{}>", picks.join(", "));
            let value = module.value(format!("shufflevector {ty} {first}, {ty} {second}, {mask}"));
            (Type::Vector(count, lane.into()), value)
        }
    }
}
