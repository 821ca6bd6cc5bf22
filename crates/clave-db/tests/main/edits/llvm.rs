//! Writes one file of a program as clang would, numbering strings and metadata as it goes.

use super::program::{Function, Program, Statement};

struct Writer<'a> {
    program: &'a Program,
    file: usize,
    globals: Vec<String>,
    code: Vec<String>,
    groups: Vec<String>,
    nodes: Vec<String>,
    /// The static members that the file has, and their constructors.
    members: Vec<usize>,
    constructors: Vec<String>,
}

pub fn write(program: &Program, file: usize) -> String {
    let mut writer = Writer {
        program,
        file,
        globals: Vec::new(),
        code: Vec::new(),
        groups: Vec::new(),
        nodes: Vec::new(),
        members: Vec::new(),
        constructors: Vec::new(),
    };
    writer
        .globals
        .push(format!("%struct.record = type {{ {} }}", vec!["i32"; program.fields].join(", ")));
    for (index, value) in program.tables.iter().enumerate() {
        writer.globals.push(format!("@table{index} = internal constant i32 {value}"));
    }
    let source = writer.node(format!("!DIFile(filename: \"file{file}.c\", directory: \"/\")"));
    let unit = writer.node(format!(
        "distinct !DICompileUnit(language: DW_LANG_C11, file: {source}, emissionKind: FullDebug)"
    ));
    let version = writer.node("!{i32 2, !\"Debug Info Version\", i32 3}".to_owned());
    for function in &program.functions {
        if function.file == file {
            writer.function(function, &source, &unit);
        } else if !function.private {
            let visibility = if program.fields == file { "hidden " } else { "" };
            let parameters = vec!["i32"; function.parameters].join(", ");
            writer.code.push(format!("declare {visibility}i32 @f{}({parameters})", function.id));
        }
    }
    writer.code.push(format!(
        "declare i32 @puts(ptr)\n!llvm.dbg.cu = !{{{unit}}}\n!llvm.module.flags = !{{{version}}}"
    ));
    let entry = |index| {
        format!("{{ i32, ptr, ptr }} {{ i32 1, ptr @initialize{index}, ptr @member{index} }}")
    };
    let entries: Vec<_> = writer.members.iter().map(entry).collect();
    writer.globals.push(format!(
        "@llvm.global_ctors = appending global [{} x {{ i32, ptr, ptr }}] [{}]",
        entries.len(),
        entries.join(", ")
    ));
    [writer.globals, writer.constructors, writer.code, writer.groups, writer.nodes]
        .concat()
        .join("\n")
        + "\n"
}

impl Writer<'_> {
    fn next_node(&self) -> String {
        format!("!{}", self.program.numbering + self.nodes.len())
    }

    fn node(&mut self, contents: String) -> String {
        let name = self.next_node();
        self.nodes.push(format!("{name} = {contents}"));
        name
    }

    fn function(&mut self, function: &Function, source: &str, unit: &str) {
        let id = function.id;
        let debug = self.program.debug;
        let group = self.program.numbering + self.groups.len();
        self.groups.push(format!("attributes #{group} = {{ {} }}", function.attribute));
        let signature = self.node("!DISubroutineType(types: !{null})".to_owned());
        let scope = self.node(format!(
            "distinct !DISubprogram(name: \"f{id}\", file: {source}, type: {signature}, spFlags: DISPFlagDefinition, unit: {unit})"
        ));
        let linkage = if function.private { "internal " } else { "" };
        let parameters = ["i32 %first", "i32 %second"][..function.parameters].join(", ");
        let attachment = if debug { format!(" !dbg {scope}") } else { String::new() };
        self.code.push(format!("define {linkage}i32 @f{id}({parameters}) #{group}{attachment} {{"));
        self.code.push(
            "  %x = alloca i32\n  %record = alloca %struct.record\n  store i32 %first, ptr %x"
                .to_owned(),
        );
        if debug {
            let variable = self.node(format!("!DILocalVariable(name: \"x\", scope: {scope})"));
            let location = self.node(format!("!DILocation(line: 1, scope: {scope})"));
            self.code
                .push(format!("    #dbg_declare(ptr %x, {variable}, !DIExpression(), {location})"));
        }
        for (n, &statement) in function.statements.iter().enumerate() {
            let line = self.program.numbering + self.code.len();
            let location = self.node(format!("!DILocation(line: {line}, scope: {scope})"));
            let at = if debug { format!(", !dbg {location}") } else { String::new() };
            let code = self.statement(statement, n, &at);
            self.code.push(format!("  %old{n} = load i32, ptr %x{at}\n{code}"));
        }
        self.code.push("  %result = load i32, ptr %x\n  ret i32 %result\n}".to_owned());
    }

    fn statement(&mut self, statement: Statement, n: usize, at: &str) -> String {
        let store = format!("  store i32 %new{n}, ptr %x{at}");
        match statement {
            Statement::Add(amount) => format!("  %new{n} = add i32 %old{n}, {amount}{at}\n{store}"),
            Statement::Dead(amount) => format!("  %new{n} = mul i32 %old{n}, {amount}{at}"),
            Statement::Table(index) => {
                format!(
                    "  %entry{n} = load i32, ptr @table{index}\n  %new{n} = xor i32 %old{n}, %entry{n}{at}\n{store}"
                )
            }
            // A template's static member: each file that uses it has a copy, with a constructor.
            Statement::Generic(index) => {
                let size = self.program.tables[index].rem_euclid(9) as usize + self.file;
                if !self.members.contains(&index) {
                    self.members.push(index);
                    self.globals.push(format!(
                        "$member{index} = comdat largest\n\
                         @member{index} = linkonce_odr global [{} x i32] zeroinitializer, comdat",
                        1 + size % 3
                    ));
                    self.constructors.push(format!(
                        "define internal void @initialize{index}() comdat($member{index}) {{\n  \
                         store i32 {size}, ptr @member{index}\n  ret void\n}}"
                    ));
                }
                format!("  %new{n} = load i32, ptr @member{index}{at}\n{store}")
            }
            Statement::Field | Statement::Object => format!(
                "  %field{n} = getelementptr %struct.record, ptr %record, i32 0, i32 {}\n  store i32 %old{n}, ptr %field{n}\n  \
                 %new{n} = call i32 @puts(ptr %record){at}\n{store}",
                self.program.fields - 1
            ),
            Statement::Print(letter) => {
                let name = format!("@.str.{}", self.program.numbering + self.globals.len());
                self.globals
                    .push(format!("{name} = private unnamed_addr constant [2 x i8] c\"{}\\00\"", letter as char));
                format!("  %new{n} = call i32 @puts(ptr {name}){at}")
            }
            Statement::Loop(step) => {
                let identity = self.node(format!("distinct !{{{}}}", self.next_node()));
                format!(
                    "  br label %loop{n}\nloop{n}:\n  %now{n} = load i32, ptr %x\n  %new{n} = add i32 %now{n}, {step}{at}\n{store}\n  \
                     %more{n} = icmp slt i32 %new{n}, 100\n  br i1 %more{n}, label %loop{n}, label %done{n}, !llvm.loop {identity}\ndone{n}:"
                )
            }
            Statement::Call(id) => self.program.callee(id, self.file).map_or_else(String::new, |callee| {
                let arguments = [format!("i32 %old{n}"), "i32 7".to_owned()][..callee.parameters].join(", ");
                format!(
                    "  %go{n} = icmp sgt i32 %old{n}, 0\n  br i1 %go{n}, label %call{n}, label %done{n}\ncall{n}:\n  \
                     %new{n} = call i32 @f{id}({arguments}){at}\n{store}\n  br label %done{n}\ndone{n}:"
                )
            }),
        }
    }
}
