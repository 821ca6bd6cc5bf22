//! Writes one file of a program as MLIR, with locations behind numbered aliases.

use super::program::{Function, Program, Statement};

pub fn write(program: &Program, file: usize) -> String {
    let mut lines =
        vec!["module {".to_owned(), "func.func private @putchar(i32) -> i32".to_owned()];
    let mut aliases = Vec::new();
    for (index, value) in program.tables.iter().enumerate() {
        lines.push(format!(
            "memref.global \"private\" constant @table{index} : memref<i32> = dense<{value}>"
        ));
    }
    if file == 0 {
        library(program, &mut lines);
    }
    for function in &program.functions {
        if function.file == file {
            definition(program, function, &mut lines, &mut aliases);
        } else if !function.private {
            lines.push(format!("func.func private @f{}{}", function.id, signature(function)));
        }
    }
    lines.push("}".to_owned());
    [lines, aliases].concat().join("\n") + "\n"
}

/// Generics and their witnesses. The tables pick each witness's entry, and the number of fields
/// which targets `@step0` has.
fn library(program: &Program, lines: &mut Vec<String>) {
    lines.push(include_str!("library.mlir").to_owned());
    let step = |index: usize, amount: usize, decoration: &str| {
        format!(
            "func.func @step{index}(%x: i32) -> i32 {{\n  %k = arith.constant {amount} : i32\n  \
             %y = arith.addi %x, %k : i32\n  return %y : i32\n}}{decoration}"
        )
    };
    for (index, value) in program.tables.iter().enumerate() {
        lines.push(format!(
            "gen.witness @W{index} : @Step<i32> {{step = @step{}}}",
            value.rem_euclid(2)
        ));
    }
    lines.extend([step(0, 1, ""), step(1, program.fields, "")]);
    for (pattern, amount) in
        [std::env::consts::ARCH, "other"].into_iter().zip(2..).skip(program.fields - 1)
    {
        lines.push(step(0, amount, &format!(" decorated [deco.target(\"{pattern}\")]")));
    }
}

fn signature(function: &Function) -> String {
    format!("({}) -> i32", vec!["i32"; function.parameters].join(", "))
}

fn definition(
    program: &Program,
    function: &Function,
    lines: &mut Vec<String>,
    aliases: &mut Vec<String>,
) {
    let visibility = if function.private { "private " } else { "" };
    let parameters = ["%x0: i32", "%second: i32"][..function.parameters].join(", ");
    lines.push(format!("func.func {visibility}@f{}({parameters}) -> i32 {{", function.id));
    lines.push("  %zero = arith.constant 0 : i32\n  %one = arith.constant 1 : i32".to_owned());
    for (n, &statement) in function.statements.iter().enumerate() {
        let number = program.numbering + aliases.len();
        aliases
            .push(format!("#loc{number} = loc(\"source\":{}:1)", program.numbering + lines.len()));
        let at = if program.debug { format!(" loc(#loc{number})") } else { String::new() };
        lines.push(operand(program, function.file, statement, n));
        lines.push(format!("  %x{} = arith.addi %x{n}, %y{n} : i32{at}", n + 1));
    }
    lines.push(format!("  return %x{} : i32\n}}", function.statements.len()));
}

/// Code that defines `%y{n}`.
fn operand(program: &Program, file: usize, statement: Statement, n: usize) -> String {
    let constant =
        |name: &str, value: i32| format!("  %{name}{n} = arith.constant {value} : i32\n");
    match statement {
        Statement::Add(amount) => constant("y", amount),
        Statement::Dead(amount) => constant("k", amount) + &format!("  %y{n} = arith.muli %k{n}, %zero : i32"),
        Statement::Print(letter) => {
            constant("k", letter.into()) + &format!("  %y{n} = func.call @putchar(%k{n}) : (i32) -> i32")
        }
        Statement::Table(index) => {
            format!(
                "  %t{n} = memref.get_global @table{index} : memref<i32>\n  %y{n} = memref.load %t{n}[] : memref<i32>"
            )
        }
        Statement::Generic(index) => format!("  %y{n} = gen.call @twice<i32, @W{index}>(%x{n}) : (i32) -> i32"),
        Statement::Object => format!(
            "  %o{n} = own.alloc(%x{n}) : i32\n  %c{n} = own.copy %o{n} : !own.ref\n  own.destroy %o{n} : !own.ref\n  \
             %y{n} = gen.call @unbox<i32>(%c{n}) : (!own.ref) -> i32"
        ),
        Statement::Field => {
            let ty = format!("memref<{}xi32>", program.fields);
            format!(
                "  %m{n} = memref.alloca() : {ty}\n  %i{n} = arith.constant 0 : index\n  \
                 memref.store %x{n}, %m{n}[%i{n}] : {ty}\n  %y{n} = memref.load %m{n}[%i{n}] : {ty}"
            )
        }
        Statement::Loop(count) => {
            constant("k", count)
                + &format!(
                    "  %y{n} = scf.for %i = %zero to %k{n} step %one iter_args(%sum = %x{n}) -> (i32) : i32 {{\n    \
                     %next = arith.addi %sum, %i : i32\n    scf.yield %next : i32\n  }}"
                )
        }
        Statement::Call(id) => program.callee(id, file).map_or_else(
            || constant("y", 0),
            |callee| {
                let arguments = [format!("%x{n}"), "%one".to_owned()][..callee.parameters].join(", ");
                format!(
                    "  %go{n} = arith.cmpi sgt, %x{n}, %zero : i32\n  %y{n} = scf.if %go{n} -> (i32) {{\n    \
                     %got = func.call @f{id}({arguments}) : {}\n    scf.yield %got : i32\n  }} else {{\n    \
                     scf.yield %zero : i32\n  }}",
                    signature(callee)
                )
            },
        ),
    }
}
