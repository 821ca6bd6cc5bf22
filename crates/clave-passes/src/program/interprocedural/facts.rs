//! What one item does with local symbols, and with its own parameters.

use clave_ir::{
    Align, Attr, Attributes, Body, Call, Constant, ConstantKind, Definition, Effects, Flags, Op,
    Opcode, Operator, Symbol, Type, Value, key, name,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::analysis::pointer::{Address, Base};
use crate::{Environment, Note};

/// Through how many steps an address is followed to its base.
const LONGEST_ADDRESS: usize = 6;

/// How many scalars may replace one pointer.
const MOST_LOADS: usize = 2;

/// The numbers of operations up to which a function is small, and medium.
const SIZES: [usize; 2] = [40, 400];

/// The attributes that make more of an argument than its value.
const SPECIAL_ARGUMENTS: [&str; 8] =
    ["byval", "byref", "inalloca", "preallocated", "swiftself", "swifterror", "swiftasync", "nest"];

/// The attributes of a function that rely on its signature, or forbid passes to change it.
const FIXED_FUNCTIONS: [&str; 5] = ["optnone", "naked", "allocsize", "presplitcoroutine", "noipa"];

#[derive(PartialEq, Eq)]
pub(super) struct Facts {
    /// The symbols with which it does more than calling them or loading from them.
    pub escaped: Vec<Symbol>,
    pub calls: Vec<Calls>,
    /// The item itself, if it is a local function whose signature may change.
    pub function: Option<Function>,
}

/// All of one item's calls of one local function.
#[derive(PartialEq, Eq)]
pub(super) struct Calls {
    pub callee: Symbol,
    pub convention: Convention,
    pub arguments: Vec<Argument>,
}

/// What a call and its callee must agree on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Convention {
    signature: Type,
    name: Option<Attr>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Argument {
    Constant(Constant),
    /// The caller's own parameter with this index.
    Parameter(usize),
    Unknown,
}

#[derive(PartialEq, Eq)]
pub(super) struct Function {
    pub convention: Convention,
    pub size: Size,
    pub parameters: Vec<Use>,
}

/// Coarse, so that most edits leave it equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Small,
    Medium,
    Large,
}

/// What a function does with a parameter.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Use {
    None,
    /// It only makes loads that would give the same just before the call.
    Loads(Vec<Load>),
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Load {
    pub offset: i64,
    pub ty: Type,
    pub align: Align,
}

pub(super) fn gather(body: &Body, environment: &dyn Environment) -> Note {
    if !environment.writes_llvm() {
        return Note::new(Facts { escaped: body.symbols(), calls: Vec::new(), function: None });
    }
    let parameters = body.entry().map_or(&[][..], |entry| body.arguments(entry));
    let mut walk = Walk {
        body,
        environment,
        escaped: body.symbols_in_attributes().into_iter().collect(),
        calls: IndexMap::default(),
        uses: vec![Use::None; parameters.len()],
        is_at_start: true,
        has_required_tail_call: false,
    };
    walk.op(body.root());
    for op in body.all_ops() {
        walk.op(op);
        walk.is_at_start &= goes_on_quietly(body, op);
    }
    Note::new(walk.finish())
}

struct Walk<'a> {
    body: &'a Body,
    environment: &'a dyn Environment,
    escaped: IndexSet<Symbol, FxBuildHasher>,
    calls: IndexMap<Symbol, Calls, FxBuildHasher>,
    uses: Vec<Use>,
    /// Whether each call of the function gets to the current operation, with memory as it was.
    is_at_start: bool,
    has_required_tail_call: bool,
}

impl Walk<'_> {
    fn op(&mut self, op: Op) {
        let body = self.body;
        let mut inputs = body.inputs(op);
        let is_first_accounted_for = match body.opcode(op) {
            Opcode::Call | Opcode::Invoke => body.as_call(op).is_some_and(|call| self.call(&call)),
            Opcode::Load => self.load(op),
            // Its users account for it, unless it is too far from its base for them to see that.
            Opcode::GetElementPtr => steps(body, body.result(op)).1 < LONGEST_ADDRESS,
            _ => false,
        };
        if is_first_accounted_for {
            inputs.next();
        }
        for input in inputs {
            self.escape(input);
        }
    }

    fn escape(&mut self, value: Value) {
        let base = steps(self.body, value).0;
        if let Some(index) = parameter_index(self.body, base) {
            self.uses[index] = Use::Other;
        } else if let Some(constant) = self.body.as_constant(base) {
            match constant.kind {
                ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Zero => {}
                ConstantKind::Symbol(symbol) => _ = self.escaped.insert(symbol),
                _ => self.escaped.extend(constant.symbols()),
            }
        }
    }

    /// Notes a call, and says whether that is all there is to know of its callee.
    fn call(&mut self, call: &Call<'_>) -> bool {
        let is_required_tail_call = call.operator.flags.contains(Flags::MUST_TAIL);
        self.has_required_tail_call |= is_required_tail_call;
        let Some(callee) = call.symbol else { return false };
        let Some(header) = self.environment.declaration(callee) else { return true };
        if !header.linkage().is_local() {
            return true;
        }
        let convention = Convention::of(call.operator);
        let is_plain = header.is_function()
            && !is_required_tail_call
            && !call.operator.flags.contains(Flags::BUNDLES)
            && !is_fixed(call.operator);
        if !is_plain {
            return false;
        }
        let arguments: Vec<_> = call.arguments.iter().map(|&value| self.argument(value)).collect();
        let Some(earlier) = self.calls.get_mut(&callee) else {
            self.calls.insert(callee, Calls { callee, convention, arguments });
            return true;
        };
        for (merged, argument) in earlier.arguments.iter_mut().zip(arguments) {
            if *merged != argument {
                *merged = Argument::Unknown;
            }
        }
        earlier.convention == convention
    }

    fn argument(&self, value: Value) -> Argument {
        if let Some(index) = parameter_index(self.body, value) {
            return Argument::Parameter(index);
        }
        let Some(constant) = self.body.as_constant(value) else { return Argument::Unknown };
        let is_same_everywhere = match constant.kind {
            ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Zero => true,
            // The address of a private constant tends to differ with the lines of its user.
            ConstantKind::Symbol(symbol) => {
                self.environment.declaration(symbol).is_some_and(|it| {
                    let is_anonymous = it.operator.flags.contains(Flags::CONSTANT)
                        && it.linkage() == clave_ir::Linkage::Private;
                    !is_anonymous && !it.operator.attributes.has(key::THREAD_LOCAL)
                })
            }
            _ => false,
        };
        if is_same_everywhere { Argument::Constant(constant.clone()) } else { Argument::Unknown }
    }

    /// Notes a load, and says whether that is all there is to know of its address.
    fn load(&mut self, op: Op) -> bool {
        let body = self.body;
        let Some(access) = body.as_access(op).filter(|access| access.plain) else { return false };
        let base = steps(body, access.address).0;
        let Some(index) = parameter_index(body, base) else {
            return body.as_constant(base).is_none_or(|address| self.is_within_a_variable(address));
        };
        if self.uses[index] == Use::None {
            self.uses[index] = Use::Loads(Vec::new());
        }
        let load = self.movable_load(op, index);
        let (Use::Loads(loads), Some(load)) = (&mut self.uses[index], load) else { return false };
        if !loads.iter().any(|other| (other.offset, other.ty) == (load.offset, load.ty)) {
            loads.push(load);
        }
        loads.len() <= MOST_LOADS
    }

    fn is_within_a_variable(&self, address: &Constant) -> bool {
        match &address.kind {
            ConstantKind::Symbol(symbol) => {
                self.environment.declaration(*symbol).is_some_and(|header| !header.is_function())
            }
            ConstantKind::Expression(step) if step.operator.opcode == Opcode::GetElementPtr => {
                let (base, indices) = step.operands.split_first().expect("an address has a base");
                indices.iter().all(|index| index.as_int().is_some())
                    && self.is_within_a_variable(base)
            }
            _ => false,
        }
    }

    /// The load `op` from the parameter at `index`, if the caller can make it instead.
    fn movable_load(&self, op: Op, index: usize) -> Option<Load> {
        let body = self.body;
        let layout = self.environment.layout();
        let ty = body.type_of(body.result(op));
        let size = layout.store_size(ty)?;
        let address = Address::of(body, body.operands(op)[0], layout);
        let parameter = body.arguments(body.entry()?)[index];
        if address.base != Base::Value(parameter) || ty.is_aggregate() || ty.is_vector() || size > 8
        {
            return None;
        }
        let offset = address.constant()?;
        if self.is_at_start {
            return Some(Load { offset, ty, align: body.operator(op).align? });
        }
        // Such memory stays as it is for the whole call, and can be read whether or not `op` runs.
        let attributes = body.operator(body.root()).attributes.of_argument(index);
        let readable = attributes.get(name!("dereferenceable"))?.as_int()?;
        let is_within = offset >= 0 && offset.checked_add_unsigned(size)? <= readable;
        let is_frozen = attributes.has(name!("noalias")) && attributes.has(name!("readonly"));
        let stated = attributes.get(name!("align")).and_then(Attr::as_int).unwrap_or(1);
        let align = Align::new(stated as u64)?.at_offset(offset as u64);
        (is_within && is_frozen).then_some(Load { offset, ty, align })
    }

    fn finish(self) -> Facts {
        let body = self.body;
        let root = body.operator(body.root());
        let is_local = |symbol: Symbol| {
            self.environment.declaration(symbol).is_some_and(|header| header.linkage().is_local())
        };
        let may_change = root.opcode == Opcode::Function
            && body.entry().is_some()
            && !self.has_required_tail_call
            && is_local(self.environment.current())
            && !is_fixed(root);
        let size = match body.op_count() {
            _ if root.attributes.of_function().has(name!("noinline")) => Size::Large,
            count if count <= SIZES[0] => Size::Small,
            count if count <= SIZES[1] => Size::Medium,
            _ => Size::Large,
        };
        let function = Function { convention: Convention::of(root), size, parameters: self.uses };
        Facts {
            escaped: self.escaped.into_iter().collect(),
            calls: self.calls.into_values().collect(),
            function: may_change.then_some(function),
        }
    }
}

impl Convention {
    fn of(operator: &Operator) -> Self {
        Self { signature: operator.subject, name: operator.attributes.get(key::CONVENTION) }
    }
}

/// Whether a function or a call must keep its signature.
fn is_fixed(operator: &Operator) -> bool {
    let has_any = |attributes: Attributes, words: &[&str]| {
        let mut keys = attributes.entries().iter().map(|entry| entry.0.bytes());
        keys.any(|key| words.iter().any(|word| word.as_bytes() == key))
    };
    let attributes = operator.attributes;
    let arguments = attributes.get(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], Attr::items);
    let convention = attributes.get(key::CONVENTION).and_then(Attr::as_name);
    operator.subject.is_variadic()
        || convention.is_some_and(|name| !matches!(name.bytes(), b"fastcc" | b"coldcc"))
        || attributes.has(name!("$prologue"))
        || attributes.has(name!("!callback"))
        || has_any(attributes.of_function(), &FIXED_FUNCTIONS)
        || arguments.iter().any(|argument| has_any(argument.entries(), &SPECIAL_ARGUMENTS))
}

/// What `value` is an address within, and after how many steps.
pub(super) fn steps(body: &Body, mut value: Value) -> (Value, usize) {
    for count in 0..LONGEST_ADDRESS {
        match body.defining_op(value) {
            Some(op) if body.opcode(op) == Opcode::GetElementPtr => value = body.operands(op)[0],
            _ => return (value, count),
        }
    }
    (value, LONGEST_ADDRESS)
}

fn parameter_index(body: &Body, value: Value) -> Option<usize> {
    match body.definition(value) {
        Definition::Argument(block, index) if Some(block) == body.entry() => Some(index as usize),
        _ => None,
    }
}

/// Whether the operation after `op` runs whenever `op` does, and finds memory as `op` did.
fn goes_on_quietly(body: &Body, op: Op) -> bool {
    let harmless = Effects::READ | Effects::UNDEFINED | Effects::ALLOCATE;
    harmless.contains(body.opcode(op).info().effects)
        && body.next_op(op).is_some()
        && body.as_access(op).is_none_or(|access| access.plain)
}
