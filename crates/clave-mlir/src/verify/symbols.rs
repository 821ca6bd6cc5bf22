//! Checks functions and globals, and the operations that name them.

use super::Checked;
use crate::file;
use clave_ir::verify::Check;
use clave_ir::{
    Attr, ConstantKind, Declaration, Diagnostic, Linkage, Name, Opcode, Operator, Spelling, Symbol,
    Traits, Type, TypeKind, key, name,
};

impl Checked<'_, '_> {
    pub(super) fn call(&self) -> Check {
        let Some((call, symbol)) =
            self.body.as_call(self.op).and_then(|call| Some((call, call.symbol?)))
        else {
            return Ok(());
        };
        let is_llvm = call.operator.spelling == Spelling::Llvm;
        let callee = self.definition(symbol)?;
        if is_llvm && !callee.opcode.is(Traits::FUNCTION) && callee.opcode != Opcode::Global {
            return Ok(());
        }
        self.expect_function(symbol, &callee, call.operator.subject, is_llvm)
    }

    pub(super) fn address(&self) -> Check {
        let Some(constant) = self.body.as_constant(self.body.operands(self.op)[0]) else {
            return Ok(());
        };
        let ConstantKind::Symbol(symbol) = constant.kind else { return Ok(()) };
        let target = self.definition(symbol)?;
        if !constant.ty.is_pointer() {
            return self.expect_function(symbol, &target, constant.ty, false);
        }
        let space = target.attributes.get(key::ADDRESS_SPACE).and_then(Attr::as_int).unwrap_or(0);
        self.require(
            target.opcode != Opcode::Global || constant.ty == Type::pointer(space as u32),
            "needs the address space of its global",
        )
    }

    fn expect_function(
        &self,
        symbol: Symbol,
        found: &Operator,
        signature: Type,
        is_llvm: bool,
    ) -> Check {
        let name = self.verifier.names.symbol(symbol);
        let at_definition = |fault: Diagnostic, text: String| {
            if file::is_nested(symbol) { fault } else { fault.at(symbol, text) }
        };
        if !found.opcode.is(Traits::FUNCTION)
            || found.opcode == Opcode::Function && (found.spelling == Spelling::Llvm) != is_llvm
        {
            let wanted = if is_llvm { "llvm.func" } else { "func.func" };
            return Err(at_definition(
                self.fault(format!("needs a `{wanted}`, but `{name}` is none")),
                "defined here".into(),
            ));
        }
        // A function whose header could not be read has no signature, and an error of its own.
        if found.subject == signature || found.subject == Type::VOID {
            return Ok(());
        }
        let used = self.verifier.quoted(signature);
        let defined = self.verifier.quoted(found.subject);
        let fault = Diagnostic::error(
            "clave::type",
            format!("`{name}` has the type {defined}, but is used as {used}"),
        );
        Err(at_definition(
            fault.at(self.op, format!("used as {used}")),
            format!("defined as {defined}"),
        ))
    }

    pub(super) fn function(&self) -> Check {
        let operator = self.body.operator(self.op);
        let TypeKind::Function { parameters, results, .. } = operator.subject.kind() else {
            return Ok(());
        };
        for (name, count) in
            [(name!("arg_attrs"), parameters.len()), (name!("res_attrs"), results.len())]
        {
            let Some(dictionaries) = self.property(name).map(Attr::items) else { continue };
            self.require(
                dictionaries.len() == count,
                format_args!("needs {count} dictionaries in `{name}`"),
            )?;
            let mut keys =
                dictionaries.iter().flat_map(|dictionary| dictionary.entries().entries());
            if let Some((key, _)) = keys.find(|entry| !entry.0.bytes().contains(&b'.')) {
                return Err(self.fault(format_args!(
                    "needs a dialect's prefix on the attribute `{key}`, as in `my.{key}`"
                )));
            }
        }
        let is_declaration = self.body.child_blocks(self.op).next().is_none();
        if operator.spelling == Spelling::Llvm {
            let has = |name| self.property(name).is_some();
            let is_never_inlined = has(name!("no_inline"));
            self.require(
                is_never_inlined || !has(name!("optimize_none")),
                "needs `no_inline`, since it has `optimize_none`",
            )?;
            self.require(
                !is_never_inlined || !has(name!("always_inline")),
                "cannot have both `no_inline` and `always_inline`",
            )?;
            self.require(self.linkage() != Linkage::Common, "cannot have `common` linkage")?;
            let is_external = matches!(self.linkage(), Linkage::External | Linkage::ExternWeak);
            return self.require(
                !is_declaration || is_external,
                "needs external linkage, since it has no body",
            );
        }
        let is_public = self.visibility()? == b"public";
        self.require(!is_declaration || !is_public, "cannot be public, since it has no body")
            .map_err(|fault| fault.help("declare it with `func.func private`"))
    }

    fn linkage(&self) -> Linkage {
        Declaration {
            operator: *self.body.operator(self.op),
            defined: true,
            decorations: Default::default(),
        }
        .linkage()
    }

    pub(super) fn global(&self) -> Check {
        let is_nonzero = self
            .operands()
            .iter()
            .any(|&value| self.body.as_int(value).is_some_and(|int| !int.is_zero()));
        self.require(
            self.linkage() != Linkage::Common || !is_nonzero,
            "must be zero, since it is `common`",
        )?;
        let is_array = matches!(self.body.operator(self.op).subject.kind(), TypeKind::Array { .. });
        self.require(
            self.linkage() != Linkage::Appending || is_array,
            "must be an array, since it is `appending`",
        )?;
        let Some(block) = self.body.child_blocks(self.op).next() else { return Ok(()) };
        self.require(
            self.body.operands(self.op).is_empty(),
            "cannot have both a value and a region",
        )?;
        let last =
            self.body.terminator(block).filter(|&last| self.body.opcode(last) == Opcode::Return);
        let last = last.ok_or_else(|| self.fault("needs its region to end in `llvm.return`"))?;
        self.verifier.expect_handed(
            last,
            self.body.operands(last),
            self.op,
            [self.body.operator(self.op).subject].into_iter(),
        )
    }

    /// The visibility of a symbol.
    pub(crate) fn visibility(&self) -> Result<&'static [u8], Diagnostic> {
        match self
            .property(name!("sym_visibility"))
            .and_then(Attr::as_name)
            .map_or(&b"public"[..], Name::bytes)
        {
            word @ (b"public" | b"private" | b"nested") => Ok(word),
            _ => Err(self.fault("needs the visibility `public`, `private` or `nested`")),
        }
    }

    /// What defines `symbol`.
    pub(crate) fn definition(&self, symbol: Symbol) -> Result<Operator, Diagnostic> {
        let found = if file::is_nested(symbol) {
            let module = self
                .body
                .ancestors(self.op)
                .skip(1)
                .find(|&op| self.body.opcode(op) == Opcode::Module);
            match module.and_then(|module| self.nested.get(&(module, symbol.stem()))) {
                // An unknown operation may have symbols of its own, so nothing can be said about a
                // reference inside it.
                _ if self.is_in_unknown_op() => Some(self.unknown_definition()),
                found => found.map(|&op| *self.body.operator(op)),
            }
        } else {
            self.verifier.declarations.declaration(symbol).map(|declaration| declaration.operator)
        };
        let message = || format!("`{}` is not defined", self.verifier.names.symbol(symbol));
        found.ok_or_else(|| {
            Diagnostic::error("clave::undefined", message()).at(self.op, "used here")
        })
    }

    pub(crate) fn is_in_unknown_op(&self) -> bool {
        let parents = self.body.ancestors(self.op).skip(1).map(|op| self.body.opcode(op));
        parents
            .take_while(|&opcode| opcode != Opcode::Module)
            .any(|opcode| opcode.is(Traits::UNKNOWN))
    }

    fn unknown_definition(&self) -> Operator {
        Operator {
            spelling: self.body.operator(self.op).spelling,
            ..Operator::new(Opcode::Function)
        }
    }
}
