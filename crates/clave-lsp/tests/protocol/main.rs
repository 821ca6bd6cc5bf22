//! The server as an editor sees it, over a connection in memory.

mod diagnostics;
mod editor;
mod hover;
mod listing;
mod navigation;

mod random;
mod renaming;
mod session;

/// Values, blocks and a type that share names, and numbers that are written nowhere.
const LLVM: &str = r#"%node = type { i32, ptr }
$_Z4areai = comdat any
@"größe" = global i32 0

define i32 @_Z4areai(i32 %0, i32) #3 comdat {
  %node = alloca %node
  add i32 %0, %1
  br label %loop
loop:
  %sum = phi i32 [ %3, %2 ], [ %next, %loop ]
  %next = add i32 %sum, %sum
  store %node zeroinitializer, ptr %node, !note !7
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %"the end"
"the end":
  ret i32 %next
}

define ptr @other() {
  %next = load i32, ptr @"gr\C3\B6\C3\9Fe"
  %result = call i32 @_Z4areai(i32 %next, i32 1)
  ret ptr blockaddress(@_Z4areai, %loop)
}

attributes #3 = { nounwind }
!7 = !{!"``` *stars*"}
"#;

/// Regions that reuse names, several results under one name, and symbols inside symbols.
const MLIR: &str = r#"#place = loc("sum.c":3:9)
!word = i32
module @inner {
  func.func private @leaf(!word)
}
func.func private @leaf()
func.func @pick(%flag: i1, %start: !word, %end: index) -> !word {
  %pair:2 = scf.if %flag -> (i32, f32) {
    %x = arith.constant 1.0 : f32
    scf.yield %start, %x : i32, f32
  } else {
    %x = arith.constant 2 : i32
    %y = arith.sitofp %x : i32 to f32
    scf.yield %x, %y : i32, f32
  } loc("if.c":1:2)
  %total = scf.for %i = %end to %end step %end iter_args(%acc = %pair#0) -> i32 {
    %more = arith.addi %acc, %acc : i32 loc(#place)
    scf.yield %more : i32
  }
  "test.use"(%pair#1) {callee = @inner::@leaf} : (f32) -> ()
  func.call @leaf() : () -> ()
  cf.br ^exit(%total : i32)
^exit(%result: i32):
  return %result : i32
}
"#;
