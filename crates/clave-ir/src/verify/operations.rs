//! What each opcode takes and gives.

use super::expect::{is_foreign, lanes};
use super::{Check, Verifier, counted};
use crate::{Diagnostic, Op, Opcode, Shape, Spelling, Traits, Type, TypeKind, Value, key};

pub(super) fn is_int(ty: Type) -> bool {
    ty.scalar().is_int()
}

fn is_float(ty: Type) -> bool {
    ty.scalar().float_kind().is_some()
}

impl Verifier<'_> {
    /// Checks all that can be said of `op` by looking at it, its parent and the heads of its
    /// regions.
    #[inline]
    pub(super) fn check_operation(&self, op: Op) -> Check {
        let operator = self.body.operator(op);
        let info = operator.opcode.info();
        self.check_children(op)?;
        let accepted =
            info.flags.contains(operator.flags) || matches!(operator.opcode, Opcode::Dialect(_));
        self.require(accepted, "clave::flags", op, "has a flag that means nothing on it")?;
        match info.shape {
            Shape::Int(arity) => self.check_uniform(op, arity, "an integer", is_int),
            Shape::Float(arity) => {
                self.check_uniform(op, arity, "a floating-point number", is_float)
            }
            Shape::Compare => self.check_compare(op),
            Shape::Cast => self.check_cast(op),
            Shape::Special if info.traits.contains(Traits::CALL) => self.check_call(op),
            Shape::Special if info.traits.contains(Traits::FUNCTION) => self.check_function(op),
            Shape::Special => self.check_special(op),
        }
    }

    #[inline]
    fn check_special(&self, op: Op) -> Check {
        use Opcode::*;
        match self.body.opcode(op) {
            Alloca | Load | Store | Fence | CompareExchange | AtomicRmw | VaArg => {
                self.check_memory(op)
            }
            GetElementPtr => self.check_address(op),
            MemRefAlloca | MemRefAlloc | MemRefDealloc | MemRefLoad | MemRefStore => {
                self.check_buffer(op)
            }
            If | For | While | ExecuteRegion | IndexSwitch | Yield | Condition => {
                self.check_structured(op)
            }
            Return | Jump | Branch | Switch | IndirectBranch | Unreachable => {
                self.check_control(op)
            }
            LandingPad | Resume | CatchSwitch | CatchPad | CleanupPad | CatchReturn
            | CleanupReturn => self.check_exception(op),
            ExtractValue | InsertValue => self.check_member(op),
            ExtractElement | InsertElement | ShuffleVector => self.check_lanes(op),
            Select => self.check_select(op),
            Freeze => {
                let [value] = self.operands(op)?;
                self.expect_results(op, &[self.body.type_of(value)])
            }
            Constant => {
                let [value] = self.operands(op)?;
                self.require(
                    self.body.as_constant(value).is_some(),
                    "clave::constant",
                    op,
                    "needs a constant",
                )?;
                self.expect_results(op, &[self.body.type_of(value)])
            }
            Module => {
                self.operands::<0>(op)?;
                self.expect_results(op, &[])
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn check_uniform(&self, op: Op, arity: u8, wanted: &str, test: fn(Type) -> bool) -> Check {
        let operands = self.body.operands(op);
        self.expect_count(op, "operand", operands.len(), arity.into())?;
        let Some((&first, rest)) = operands.split_first() else { return Ok(()) };
        let ty = self.body.type_of(first);
        self.expect_kind(op, first, wanted, test)?;
        self.expect_types(op, rest, ty)?;
        self.expect_results(op, &[ty])
    }

    fn check_compare(&self, op: Op) -> Check {
        let operator = self.body.operator(op);
        let [left, right] = self.operands(op)?;
        let compares_floats = match operator.opcode {
            Opcode::IntCompare => {
                self.expect_kind(op, left, "an integer or a pointer", |ty| {
                    is_int(ty) || ty.scalar().is_pointer()
                })?;
                Some(false)
            }
            Opcode::FloatCompare => {
                self.expect_kind(op, left, "a floating-point number", is_float)?;
                Some(true)
            }
            _ => None,
        };
        let fits = compares_floats.is_none()
            || operator.predicate.map(|found| found.is_float()) == compares_floats;
        self.require(fits, "clave::predicate", op, "needs a predicate for its kind of operand")?;
        let ty = self.body.type_of(left);
        self.expect_type(op, right, ty)?;
        if is_foreign(ty) {
            self.result_type(op).map(drop)
        } else {
            self.expect_results(op, &[ty.with_scalar(Type::I1)])
        }
    }

    fn check_select(&self, op: Op) -> Check {
        let [condition, chosen, other] = self.operands(op)?;
        let ty = self.body.type_of(chosen);
        let fits = |found: Type| found == Type::I1 || found == ty.with_scalar(Type::I1);
        self.expect_kind(op, condition, "a condition of `i1`", fits)?;
        self.expect_type(op, other, ty)?;
        self.expect_results(op, &[ty])
    }

    fn check_member(&self, op: Op) -> Check {
        let operator = self.body.operator(op);
        let (aggregate, inserted) = match operator.opcode {
            Opcode::InsertValue => {
                self.operands(op).map(|[aggregate, member]| (aggregate, Some(member)))?
            }
            _ => self.operands(op).map(|[aggregate]| (aggregate, None))?,
        };
        let whole = self.body.type_of(aggregate);
        let mut member = whole;
        self.expect_kind(op, aggregate, "a structure or an array", Type::is_aggregate)?;
        for index in operator.attributes.get(key::INDICES).iter().flat_map(|list| list.items()) {
            if is_foreign(member) {
                return self.result_type(op).map(drop);
            }
            let index = index.as_int().unwrap_or(-1);
            let exists = member.is_aggregate()
                && member.member_count().is_some_and(|count| (index as u64) < count);
            match member.member(index as u64) {
                Some(inner) if exists => member = inner,
                _ => return Err(self.no_member(op, member, index)),
            }
        }
        let Some(inserted) = inserted else { return self.expect_results(op, &[member]) };
        self.expect_type(op, inserted, member)?;
        self.expect_results(op, &[whole])
    }

    #[cold]
    pub(super) fn no_member(&self, op: Op, ty: Type, index: impl std::fmt::Display) -> Diagnostic {
        self.fault(
            "clave::index",
            op,
            format_args!("asks for member {index} of {}, which has none", self.quoted(ty)),
        )
    }

    fn check_lanes(&self, op: Op) -> Check {
        let ([vector], _) = self.leading_operands(op)?;
        let ty = self.body.type_of(vector);
        self.expect_kind(op, vector, "a vector", Type::is_vector)?;
        match self.body.opcode(op) {
            _ if !ty.is_vector() => self.result_type(op).map(drop),
            Opcode::ExtractElement => {
                let [_, index] = self.operands(op)?;
                self.expect_kind(op, index, "an integer", Type::is_int)?;
                self.expect_results(op, &[ty.scalar()])
            }
            Opcode::InsertElement => {
                let [_, lane, index] = self.operands(op)?;
                self.expect_type(op, lane, ty.scalar())?;
                self.expect_kind(op, index, "an integer", Type::is_int)?;
                self.expect_results(op, &[ty])
            }
            _ => {
                let [_, second, mask] = self.operands(op)?;
                self.expect_type(op, second, ty)?;
                self.check_mask(op, mask, ty)?;
                self.expect_results(op, &[self.body.type_of(mask).with_scalar(ty.scalar())])
            }
        }
    }

    fn check_mask(&self, op: Op, mask: Value, source: Type) -> Check {
        let (length, scalable) = lanes(source).unwrap_or_default();
        let fits = |ty: Type| {
            ty.scalar() == Type::I32 && lanes(ty).is_some_and(|lanes| lanes.1 == scalable)
        };
        self.expect_kind(op, mask, "a vector of `i32` that scales like the operands", fits)?;
        let mask = self
            .body
            .as_constant(mask)
            .ok_or_else(|| self.fault("clave::constant", op, "needs a constant mask"))?;
        if mask.is_zero() || mask.is_undefined() {
            return Ok(());
        }
        let is_valid = |lane: &crate::Constant| {
            lane.is_undefined()
                || lane
                    .as_int()
                    .and_then(|int| int.to_u64())
                    .is_some_and(|at| at < 2 * u64::from(length))
        };
        let all_valid = match &mask.kind {
            crate::ConstantKind::Splat(lane) => is_valid(lane) && (!scalable || lane.is_zero()),
            crate::ConstantKind::Aggregate(members) => members.iter().all(is_valid),
            _ => false,
        };
        self.require(
            all_valid,
            "clave::index",
            op,
            "has a mask that picks a lane which its operands lack",
        )
    }

    fn check_call(&self, op: Op) -> Check {
        let call = self
            .body
            .as_call(op)
            .ok_or_else(|| self.fault("clave::arity", op, "has too few operands"))?;
        let signature = call.operator.subject;
        let TypeKind::Function { parameters, results, variadic } = signature.kind() else {
            return Err(self.fault("clave::type", op, "needs a function's type"));
        };
        let is_callable = |ty: Type| ty.is_pointer() || ty == signature;
        self.expect_kind(op, call.callee, "a function of the call's type", is_callable)?;
        if call.arguments.len() < parameters.len()
            || call.arguments.len() > parameters.len() && !variadic
        {
            let given = counted(call.arguments.len(), "argument");
            let ty = self.quoted(signature);
            return Err(self.fault(
                "clave::arity",
                op,
                format_args!("passes {given}, but {ty} takes {}", parameters.len()),
            ));
        }
        for (&argument, &ty) in call.arguments.iter().zip(parameters) {
            // Any value can be wrapped as metadata.
            if ty != Type::METADATA {
                self.expect_type(op, argument, ty)?;
            }
        }
        self.expect_results(op, results)
    }

    fn check_function(&self, op: Op) -> Check {
        let signature = self.body.operator(op).subject;
        self.require(
            matches!(signature.kind(), TypeKind::Function { .. }),
            "clave::type",
            op,
            "needs a function's type",
        )?;
        match self.body.regions(op).first().and_then(|region| self.body.first_block(region)) {
            Some(entry) => self.expect_arguments(op, entry, signature.parameters().iter().copied()),
            None => Ok(()),
        }
    }

    #[inline]
    fn check_control(&self, op: Op) -> Check {
        self.expect_results(op, &[])?;
        match self.body.opcode(op) {
            Opcode::Return => self.check_return(op),
            Opcode::Branch => self.expect_type(op, self.operands::<1>(op)?[0], Type::I1),
            Opcode::Switch => self.check_cases(op),
            Opcode::IndirectBranch => {
                self.expect_kind(op, self.operands::<1>(op)?[0], "a pointer", Type::is_pointer)
            }
            _ => self.operands::<0>(op).map(drop),
        }
    }

    fn check_return(&self, op: Op) -> Check {
        match self.body.parent_op(op).map(|parent| (parent, self.body.operator(parent))) {
            Some((function, operator)) if operator.opcode.is(Traits::FUNCTION) => self
                .expect_handed(
                    op,
                    self.body.operands(op),
                    function,
                    operator.subject.results().iter().copied(),
                ),
            // `llvm.return` also ends the initializers of globals.
            _ if self.body.operator(op).spelling == Spelling::Llvm => Ok(()),
            _ => Err(self.fault("clave::parent", op, "must stand directly in a function")),
        }
    }

    fn check_cases(&self, op: Op) -> Check {
        let ([value], cases) = self.leading_operands(op)?;
        self.expect_kind(op, value, "an integer", Type::is_int)?;
        for &case in cases {
            self.expect_type(op, case, self.body.type_of(value))?;
            let is_number = self.body.as_int(case).is_some() || is_foreign(self.body.type_of(case));
            self.require(
                is_number,
                "clave::constant",
                op,
                "needs a constant integer for each case",
            )?;
        }
        Ok(())
    }

    /// Checks that no two cases of a switch are equal. Not every format asks for that.
    pub fn expect_distinct_cases(&self, op: Op) -> Check {
        // A body has one value for each constant.
        let mut seen = rustc_hash::FxHashSet::default();
        match self.body.operands(op).iter().skip(1).find(|&&case| !seen.insert(case)) {
            Some(&case) => Err(self.fault(
                "clave::switch",
                op,
                format_args!("has two cases for {}", self.describe(case)),
            )),
            None => Ok(()),
        }
    }

    fn check_exception(&self, op: Op) -> Check {
        let opcode = self.body.opcode(op);
        match opcode {
            Opcode::LandingPad => return self.result_type(op).map(drop),
            Opcode::Resume => {
                self.operands::<1>(op)?;
                return self.expect_results(op, &[]);
            }
            Opcode::CatchPad | Opcode::CleanupPad => self.leading_operands::<1>(op).map(drop)?,
            _ => self.operands::<1>(op).map(drop)?,
        }
        self.expect_type(op, self.body.operands(op)[0], Type::TOKEN)?;
        self.expect_results(op, if opcode.is(Traits::PAD) { &[Type::TOKEN] } else { &[] })
    }
}
