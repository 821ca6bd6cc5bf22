//! The source positions of a function's machine code.

use clave_ir::format::{Position, Positions};
use clave_ir::machine::{Lines, Scope, SourcePlace};
use rustc_hash::FxHashMap;

use super::compiled;
use crate::emit::frames::{Frames, Lined};
use crate::optimize::{Db, Version};

/// The lines of `version`, if it has code and debug information.
#[salsa::tracked(no_eq)]
pub(crate) fn lines<'db>(db: &'db dyn Db, version: Version<'db>) -> Option<Lines> {
    let code = compiled(db, version).as_ref().ok()?.own.code.as_ref().ok()?.as_ref()?;
    if code.ops.is_empty() || version.stock(db).is_made {
        return None;
    }
    let wants_lines = version.stage(db).module(db).options(db).print.line_tables;
    if version.file(db).is_built(db) && !wants_lines {
        return None;
    }
    let trace = version.origins(db);
    let frames = Lined::new(Frames::new(db, version, trace), wants_lines);
    let mut positions = Positions::new(&frames, trace);
    let mut scopes = vec![Scope { subprogram: positions.subprogram()?, call: None }];
    let mut numbers = FxHashMap::default();
    let mut places = Vec::with_capacity(code.ops.len());
    for &op in &code.ops {
        // From the function itself inwards, each position is the call of the next one's scope.
        let mut place: Option<SourcePlace> = None;
        for &Position { file, line, column, subprogram, instance } in positions.of(op).iter().rev()
        {
            let mut scope = 0;
            if let Some(call) = place {
                scope = *numbers
                    .entry((call.scope, instance, subprogram))
                    .or_insert(scopes.len() as u32);
                if scope as usize == scopes.len() {
                    scopes.push(Scope { subprogram, call: Some(call) });
                }
            }
            place = Some(SourcePlace { file, line, column, scope });
        }
        places.push(place);
    }
    Some(Lines { scopes, places })
}
