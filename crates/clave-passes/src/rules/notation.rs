//! The macros that turn rules into functions. The [parent module](super) describes the notation.

/// A slice of [`Rule`](crate::rules::Rule)s. The first word is the name by which they know their
/// [`Site`](crate::rules::Site).
#[doc(hidden)]
#[macro_export]
macro_rules! __rules {
    ($at:ident; $($pattern:tt $(let $binding:pat = $value:expr,)* $(if $condition:expr)? => $result:tt;)*) => {&[$(
        $crate::rules::Rule {
            roots: $crate::rules::pattern!(@roots $pattern),
            operands: $crate::rules::pattern!(@operand_kinds $pattern),
            apply: |$at| {
                let root = $at.op;
                $crate::rules::pattern!(@op $at root $pattern {
                    if $(let $binding = $value &&)* $($condition &&)? $crate::rules::result!(@allowed $at $result) {
                        let result = $crate::rules::result!($at $result);
                        return Some($at.finish(result));
                    }
                });
                None
            },
            text: (stringify!($pattern), stringify!($result)),
        }
    ),*]};
}

/// Runs a block for each way in which a value matches a pattern, with the pattern's names bound.
#[doc(hidden)]
#[macro_export]
macro_rules! __pattern {
    ($at:ident $value:ident $name:ident $then:block) => {{
        let $name = $value;
        $then
    }};
    ($at:ident $value:ident _ $then:block) => {{
        let _ = $value;
        $then
    }};
    ($at:ident $value:ident {$name:ident} $then:block) => { if $value == $name $then };
    ($at:ident $value:ident [const $name:ident] $then:block) => {
        if let Some($name) = &$at.editor.as_constant($value).cloned() $then
    };
    ($at:ident $value:ident [$name:ident] $then:block) => {
        if let Some($name) = $crate::analysis::Bits::of($at.editor, $value) $then
    };
    ($at:ident $value:ident [$number:literal] $then:block) => {
        if $crate::analysis::Bits::of($at.editor, $value).is_some_and(|bits| bits == $number) $then
    };
    ($at:ident $value:ident ($head:tt $($rest:tt)*) $then:block) => {
        if let Some(op) = $at.definition($value, $crate::rules::pattern!(@opcodes $head)) {
            $crate::rules::pattern!(@details $at op ($($rest)*) $then)
        }
    };

    (@op $at:ident $op:ident ({$head:expr} $($rest:tt)*) $then:block) => {
        if $at.editor.opcode($op) == $crate::rules::Head::opcode($head) {
            $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
        }
    };
    (@op $at:ident $op:ident ($head:tt $($rest:tt)*) $then:block) => {
        $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
    };

    (@details $at:ident $op:ident (! $($rest:tt)*) $then:block) => {
        if $at.editor.single_use($at.editor.result($op)).is_some() {
            $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
        }
    };
    (@details $at:ident $op:ident (: $flags:ident $($rest:tt)*) $then:block) => {
        if $at.editor.operator($op).flags.contains($flags) {
            $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
        }
    };
    (@details $at:ident $op:ident (. $name:ident $($rest:tt)*) $then:block) => {{
        let $name = $at.editor.operator($op).flags;
        $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
    }};
    (@details $at:ident $op:ident (= $name:ident $($rest:tt)*) $then:block) => {{
        let $name = $at.editor.opcode($op);
        $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
    }};
    (@details $at:ident $op:ident (@ $name:ident $($rest:tt)*) $then:block) => {{
        let $name = $at.editor.result($op);
        $crate::rules::pattern!(@details $at $op ($($rest)*) $then)
    }};
    (@details $at:ident $op:ident (<$predicate:tt> $left:tt $right:tt) $then:block) => {
        for (predicate, left, right) in $at.orders($op) {
            if let Some($predicate) = predicate {
                $crate::rules::pattern!($at left $left { $crate::rules::pattern!($at right $right $then) })
            }
        }
    };
    (@details $at:ident $op:ident ($only:tt) $then:block) => {
        if let &[only] = $at.editor.operands($op) {
            $crate::rules::pattern!($at only $only $then)
        }
    };
    (@details $at:ident $op:ident ($left:tt $right:tt) $then:block) => {
        for (_, left, right) in $at.orders($op) {
            $crate::rules::pattern!($at left $left { $crate::rules::pattern!($at right $right $then) })
        }
    };
    (@details $at:ident $op:ident ($first:tt $second:tt $third:tt) $then:block) => {
        if let &[first, second, third] = $at.editor.operands($op) {
            $crate::rules::pattern!($at first $first {
                $crate::rules::pattern!($at second $second { $crate::rules::pattern!($at third $third $then) })
            })
        }
    };

    (@roots ({$head:expr} $($rest:tt)*)) => { &[] };
    (@roots ($head:tt $($rest:tt)*)) => { $crate::rules::pattern!(@opcodes $head) };
    (@opcodes {$head:expr}) => { &[$crate::rules::Head::opcode($head)] };
    (@opcodes [$($opcode:ident)*]) => { &[$($crate::rules::Opcode::$opcode),*] };
    (@opcodes $opcode:ident) => { &[$crate::rules::Opcode::$opcode] };

    (@operand_kinds ($head:tt $($rest:tt)*)) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds ! $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds : $name:ident $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds . $name:ident $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds = $name:ident $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds @ $name:ident $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds <$predicate:tt> $($rest:tt)*) => { $crate::rules::pattern!(@kinds $($rest)*) };
    (@kinds $($operand:tt)*) => { $crate::rules::Kinds::padded(&[$($crate::rules::pattern!(@kind $operand)),*]) };
    (@kind [$($constant:tt)*]) => { $crate::rules::Kinds::CONSTANT };
    (@kind ({$head:expr} $($rest:tt)*)) => { $crate::rules::Kinds::ANY };
    (@kind ($head:tt $($rest:tt)*)) => { $crate::rules::Kinds::of($crate::rules::pattern!(@opcodes $head)) };
    (@kind $other:tt) => { $crate::rules::Kinds::ANY };
}

/// Builds the right side of a rule, as an `Operand`.
#[doc(hidden)]
#[macro_export]
macro_rules! __result {
    ($at:ident $name:ident) => { $crate::rules::Operand::Value($name) };
    ($at:ident {$value:expr}) => { $crate::rules::Operand::Value($value) };
    ($at:ident [$constant:expr]) => { $crate::rules::Operand::from($constant) };
    ($at:ident ($head:tt : $flags:tt $($rest:tt)*)) => {
        $crate::rules::result!(@build $at { $crate::rules::result!(@operator $head).with_flags($flags) } $($rest)*)
    };
    ($at:ident ($head:tt $($rest:tt)*)) => {
        $crate::rules::result!(@build $at { $crate::rules::result!(@operator $head) } $($rest)*)
    };

    (@build $at:ident $operator:block <$like:ident> $operand:tt) => {{
        let operand = $crate::rules::result!($at $operand);
        $at.resize($operator, operand, $at.editor.type_of($like))
    }};
    (@build $at:ident $operator:block <$predicate:tt> $($operand:tt)*) => {
        $crate::rules::result!(
            @build $at { $crate::rules::Operator { predicate: Some($predicate), ..$operator } } $($operand)*
        )
    };
    (@build $at:ident $operator:block $($operand:tt)*) => {{
        let operands = [$($crate::rules::result!($at $operand)),*];
        $at.build($operator, &operands)
    }};

    (@operator {$opcode:expr}) => { $crate::rules::Operator::new($crate::rules::Head::opcode($opcode)) };
    (@operator $opcode:ident) => { $crate::rules::Operator::new($crate::rules::Opcode::$opcode) };

    // Flags and predicates that are expressions stand in braces, so whatever is in parentheses is
    // an operation.
    (@allowed $at:ident ($head:tt $($rest:tt)*)) => {
        $at.can_build($crate::rules::result!(@operator $head).opcode) $(&& $crate::rules::result!(@allowed $at $rest))*
    };
    (@allowed $at:ident $other:tt) => { true };
}

pub use {__pattern as pattern, __result as result, __rules as rules};
