//! Turns locations into LLVM's debug locations, and into positions for messages.

use std::any::Any;

use clave_ir::format::Tables;
use clave_ir::lower::{DebugRequest, SourcePosition};
use clave_ir::node::{self, Opened, subprogram_of};
use clave_ir::{Attr, Attributes, Name, Op, Reference, SourceMap, limits, name};
use cranelift_entity::SecondaryMap;

use super::debug::{Translator, file};
use crate::file::FileTables;
use crate::print::Text;
use crate::scanner::Scanner;

/// Aliases can make a location far larger than its text. Only this many parts of one are read.
const MOST_PARTS: usize = limits::NESTING;

/// What a location says.
#[derive(Clone, Default)]
struct Location {
    position: Option<SourcePosition>,
    /// The name that it is wrapped in.
    name: Option<Name>,
    /// Whether that name and the position describe a function. Only [`with_lines`] writes this.
    is_function: bool,
    /// The attribute that it is fused with.
    scope: Option<Attr>,
    /// Where its code was inlined.
    caller: Option<Box<Location>>,
}

struct Reader<'a> {
    tables: &'a FileTables,
    budget: usize,
}

impl Location {
    fn of(op: Op, map: &SourceMap, tables: &FileTables) -> Option<Self> {
        let Reference::Text(span) = map.location(&map.ops[op])? else { return None };
        Reader { tables, budget: MOST_PARTS }.location(&mut Scanner::new(map.bytes(span), 0))
    }

    /// The subprogram that it is fused with.
    fn subprogram(&self, translator: &mut Translator) -> Option<Attr> {
        let scope = translator.closed(self.scope?)?;
        (Opened::new(scope).kind() == Some(name!("DISubprogram"))).then_some(scope)
    }
}

impl Reader<'_> {
    fn location(&mut self, scanner: &mut Scanner<'_>) -> Option<Location> {
        self.budget = self.budget.checked_sub(1)?;
        if scanner.peek() == b'#' {
            let alias = scanner.suffixed(b'#', "").ok()?;
            return self.location(&mut Scanner::new(self.tables.location_text(alias)?, 0));
        }
        if scanner.peek() == b'"' {
            return self.named(scanner);
        }
        match scanner.word("").ok()? {
            b"callsite" => self.call_site(scanner),
            b"fused" => self.fused(scanner),
            b"function" => Some(Location { is_function: true, ..self.location(scanner)? }),
            _ => Some(Location::default()),
        }
    }

    fn named(&mut self, scanner: &mut Scanner<'_>) -> Option<Location> {
        let file = Name::new(scanner.string().ok()?);
        if scanner.eat("(") {
            let inner = self.location(scanner)?;
            return scanner.eat(")").then_some(Location { name: Some(file), ..inner });
        }
        if !scanner.eat(":") {
            return Some(Location::default());
        }
        let line = number(scanner)?;
        let column = if scanner.eat(":") { number(scanner)? } else { 0 };
        // The end of a range.
        while scanner.eat_one_of(&["to", ":"]).is_some() {
            number(scanner);
        }
        Some(Location {
            position: Some(SourcePosition { file, line, column }),
            ..Location::default()
        })
    }

    fn call_site(&mut self, scanner: &mut Scanner<'_>) -> Option<Location> {
        scanner.expect("(").ok()?;
        let mut callee = self.location(scanner)?;
        scanner.expect("at").ok()?;
        let caller = self.location(scanner)?;
        scanner.expect(")").ok()?;
        let mut outermost = &mut callee.caller;
        while let Some(location) = outermost {
            outermost = &mut location.caller;
        }
        *outermost = Some(caller.into());
        Some(callee)
    }

    /// The first part that has a position stands for all.
    fn fused(&mut self, scanner: &mut Scanner<'_>) -> Option<Location> {
        let mut scope = None;
        if scanner.is_at("<") {
            let text = scanner.balanced().ok()?;
            scope = self.tables.attribute(&text[1..text.len() - 1]);
        }
        scanner.expect("[").ok()?;
        let mut chosen = Location::default();
        while !scanner.eat("]") {
            let part = self.location(scanner)?;
            if chosen.position.is_none() {
                chosen = part;
            }
            let _ = scanner.eat(",");
        }
        let mut outermost = &mut chosen;
        while let Some(caller) = &mut outermost.caller {
            outermost = caller;
        }
        outermost.scope = outermost.scope.or(scope);
        Some(chosen)
    }
}

fn number(scanner: &mut Scanner<'_>) -> Option<u32> {
    let digits = scanner.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
    std::str::from_utf8(scanner.advance(digits)).ok()?.parse().ok()
}

/// The place in the user's own source that the location of `op` names.
pub(crate) fn source_position(
    op: Op,
    map: &SourceMap,
    tables: &FileTables,
) -> Option<SourcePosition> {
    Location::of(op, map, tables)?.position
}

/// The subprogram of the root, and the debug location of each other operation that has one.
pub(crate) fn debug_locations(
    request: &DebugRequest<'_>,
    tables: &FileTables,
) -> SecondaryMap<Op, Option<Attr>> {
    let mut locations = SecondaryMap::new();
    let root = Op::from_u32(0);
    let mut translator = Translator::default();
    let location = Location::of(root, request.map, tables).unwrap_or_default();
    let stated = location.subprogram(&mut translator);
    let position = |op: Op| request.positions?(request.map.ops[op].span.start);
    let subprogram = match stated {
        Some(subprogram) => subprogram,
        None if let Some(own) = position(root) => {
            subprogram_at(request.name, location.position.unwrap_or(own), own.file)
        }
        None if (tables.is_built || location.is_function)
            && let Some((name, own)) = location.name.zip(location.position) =>
        {
            subprogram_at(name, own, own.file)
        }
        None => return locations,
    };
    locations[root] = Some(subprogram);
    let mut function = Function { subprogram, translator, is_stated: stated.is_some() };
    for op in request.map.ops.keys().skip(1) {
        let mut location = Location::of(op, request.map, tables).unwrap_or_default();
        if location.position.is_none() && !function.is_stated {
            location.position = position(op);
        }
        locations[op] = function.debug_location(&location);
    }
    locations
}

/// The map of `request` with its positions written in as locations, for a locator, which sees only
/// a map. There is none for a function that states a subprogram.
pub fn with_lines(request: &DebugRequest<'_>, tables: &dyn Tables) -> Option<SourceMap> {
    let tables: &FileTables = (tables as &dyn Any).downcast_ref()?;
    let mut map = request.map.clone();
    for (op, site) in request.map.ops.iter() {
        let location = Location::of(op, request.map, tables).unwrap_or_default();
        let is_root = op == Op::from_u32(0);
        let mut text = Text::default();
        if is_root {
            if location.subprogram(&mut Translator::default()).is_some() {
                return None;
            }
            text.write("function ");
            text.string(request.name.bytes());
            text.write("(");
        } else if location.position.is_some() || location.caller.is_some() {
            continue;
        }
        let position = location.position.or_else(|| request.positions?(site.span.start))?;
        text.string(position.file.bytes());
        text.write(&format!(
            ":{}:{}{}",
            position.line,
            position.column,
            if is_root { ")" } else { "" }
        ));
        let stored = map.store(&text.bytes);
        map.ops[op].location = Some(map.references.len() as u32);
        map.references.push(Reference::Text(stored));
    }
    Some(map)
}

struct Function {
    subprogram: Attr,
    translator: Translator,
    /// Whether the file describes the function. Otherwise only line tables are made.
    is_stated: bool,
}

impl Function {
    fn debug_location(&mut self, location: &Location) -> Option<Attr> {
        let scope = location.scope.and_then(|scope| self.translator.closed(scope));
        let scope = scope.filter(|&scope| self.is_stated && subprogram_of(scope).is_some());
        let inlined_at = location.caller.as_ref().and_then(|caller| self.debug_location(caller));
        // Inlined code that has no scope of its own counts as its call.
        if scope.is_none() && inlined_at.is_some() {
            return inlined_at;
        }
        let position = location.position?;
        let scope = match scope {
            Some(scope) if inlined_at.is_some() => scope,
            Some(scope) if subprogram_of(scope) == Some(self.subprogram) => scope,
            _ => self.scope_in(position.file),
        };
        // LLVM has 16 bits for a column.
        let column = u16::try_from(position.column).unwrap_or(0);
        let mut fields = vec![
            (name!("line"), Attr::int(position.line.into())),
            (name!("column"), Attr::int(column.into())),
            (name!("scope"), scope),
        ];
        fields.extend(inlined_at.map(|call| (name!("inlinedAt"), call)));
        Some(node::specialized(name!("DILocation"), Attributes::new(&fields)))
    }

    /// The function's scope, as one whose lines are those of the file `name`.
    fn scope_in(&self, name: Name) -> Attr {
        let file = file(name.bytes(), b"");
        if self.is_stated || Opened::new(self.subprogram).field(name!("file")) == Some(file) {
            return self.subprogram;
        }
        let fields = [(name!("scope"), self.subprogram), (name!("file"), file)];
        node::specialized(name!("DILexicalBlockFile"), Attributes::new(&fields))
    }
}

/// A subprogram that only carries lines, in a compile unit that stands for the MLIR file `input`.
fn subprogram_at(name: Name, position: SourcePosition, input: Name) -> Attr {
    let unit = [
        (name!("language"), Attr::text("DW_LANG_C")),
        (name!("file"), file(input.bytes(), b"")),
        (name!("producer"), Attr::string("clave")),
        (name!("emissionKind"), Attr::text("LineTablesOnly")),
    ];
    let unit = node::specialized(name!("DICompileUnit"), Attributes::new(&unit));
    let file = file(position.file.bytes(), b"");
    let fields = [
        (name!("name"), Attr::string(name.bytes())),
        (name!("scope"), file),
        (name!("file"), file),
        (name!("line"), Attr::int(position.line.into())),
        (name!("type"), node::specialized(name!("DISubroutineType"), Attributes::EMPTY)),
        (name!("scopeLine"), Attr::int(position.line.into())),
        (name!("spFlags"), Attr::text("DISPFlagDefinition")),
        (name!("unit"), node::distinct(Attr::UNIT, unit)),
    ];
    node::distinct(Attr::UNIT, node::specialized(name!("DISubprogram"), Attributes::new(&fields)))
}
