//! What intrinsics ask of the lanes and widths of their types, beyond their signatures.

use clave_ir::verify::{Check, cast_fault, lanes};
use clave_ir::{Opcode, Type};

use super::intrinsics::Site;
use super::subject::ensure;
use super::types::{is_float, lane_width};

const CODE: &str = "clave::intrinsic";

pub(super) fn check(site: Site<'_>) -> Check {
    let subject = site.subject;
    let output = site.subject.output();
    let plain = ["experimental.constrained.", "vp."]
        .iter()
        .find_map(|family| site.name.strip_prefix(family));
    let plain = plain.unwrap_or(site.name);
    if let Some(opcode) = cast_behind(plain, plain.len() < site.name.len()) {
        let from = site.ty(0);
        let rule = cast_fault(opcode, site.ty(0), output);
        ensure!(
            subject,
            rule.is_none(),
            "cannot convert {} to {}",
            subject.quoted(from),
            subject.quoted(output)
        );
    }
    match plain {
        "scmp" | "ucmp" => {
            ensure!(subject, lane_width(output) >= 2, "needs a result of at least two bits");
            ensure!(
                subject,
                lanes(output) == lanes(site.ty(0)),
                "needs as many lanes in its result as in its arguments"
            );
        }
        "bswap" => {
            ensure!(subject, lane_width(output).is_multiple_of(16), "needs an even number of bytes")
        }
        "ptrmask" => {
            let width = output
                .scalar()
                .address_space()
                .map(|space| subject.declarations.layout().index_width(space));
            let fits = lanes(site.ty(1)) == lanes(output) && Some(lane_width(site.ty(1))) == width;
            ensure!(subject, fits, "needs a mask as wide as an index for each pointer");
        }
        "get.active.lane.mask" => {
            ensure!(subject, output.scalar() == Type::I1, "must give a vector of `i1`")
        }
        "stepvector" => {
            ensure!(
                subject,
                output.scalar().int_width() >= Some(8),
                "must give integers of at least 8 bits"
            )
        }
        "experimental.get.vector.length" => {
            ensure!(subject, (1..1 << 31).contains(&site.number(1)), "needs a positive factor")
        }
        "masked.load" | "masked.store" | "masked.gather" | "masked.scatter"
            if site.arguments.len() == 4 =>
        {
            let align =
                site.number(site.arguments.len() - if output == Type::VOID { 2 } else { 3 });
            ensure!(
                subject,
                align == 0 || align.is_power_of_two(),
                "needs an alignment that is a power of two"
            );
        }
        "vector.extract" => check_part(site, site.ty(0), output, site.number(1))?,
        "vector.insert" => check_part(site, output, site.ty(1), site.number(2))?,
        "vector.splice" | "vector.splice.left" | "vector.splice.right" => {
            let offset = subject.body.as_int(site.arguments[2]).and_then(|offset| offset.to_i64());
            let fits = lanes(output).zip(offset).is_none_or(|((length, scalable), offset)| {
                let count = u64::from(length) * if scalable { least_scale(site) } else { 1 };
                let counts_from_end = offset < 0 || plain == "vector.splice.right";
                offset.unsigned_abs() < count + u64::from(counts_from_end)
            });
            ensure!(subject, fits, "has an offset beyond the lanes of its vectors");
        }
        "matrix.multiply" => {
            let [rows, inner, columns] = [2, 3, 4].map(|index| site.number(index));
            check_matrices(
                site,
                &[(output, rows, columns), (site.ty(0), rows, inner), (site.ty(1), inner, columns)],
            )?;
        }
        "matrix.transpose" => check_matrices(site, &[(output, site.number(1), site.number(2))])?,
        "matrix.column.major.load" => check_stored_matrix(site, output, 1)?,
        "matrix.column.major.store" => check_stored_matrix(site, site.ty(0), 2)?,
        _ => {}
    }
    if let Some(reduction) = site.name.strip_prefix("vector.reduce.") {
        let ty = site.ty(site.arguments.len() - 1);
        let fits = if reduction.starts_with('f') { is_float(ty) } else { ty.scalar().is_int() };
        ensure!(subject, fits, "cannot reduce {}", subject.quoted(ty));
    }
    Ok(())
}

/// The cast whose types an intrinsic has. A variant is a constrained or predicated form of what
/// `name` says.
fn cast_behind(name: &str, is_variant: bool) -> Option<Opcode> {
    match name {
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => {
            Some(Opcode::FloatToSigned)
        }
        _ if !is_variant || name == "trunc" => None,
        _ => Opcode::BUILT_IN.iter().copied().find(|opcode| {
            opcode.info().shape == clave_ir::Shape::Cast && opcode.info().llvm == name
        }),
    }
}

/// The smallest `vscale` that the function allows.
fn least_scale(site: Site<'_>) -> u64 {
    let range = site
        .subject
        .root()
        .operator()
        .attributes
        .of_function()
        .get(clave_ir::name!("vscale_range"));
    range
        .and_then(|range| super::subject::text(range).split(',').next()?.parse::<u32>().ok())
        .unwrap_or(1)
        .into()
}

fn check_part(site: Site<'_>, whole: Type, part: Type, start: u64) -> Check {
    let subject = site.subject;
    let (length, scalable) = lanes(whole).unwrap_or_default();
    let (taken, part_scales) = lanes(part).unwrap_or_default();
    ensure!(subject, whole.scalar() == part.scalar(), "needs vectors with lanes of one type");
    ensure!(
        subject,
        start.is_multiple_of(taken.into()),
        "needs an index that is a multiple of {taken}"
    );
    let fits = scalable != part_scales || start.saturating_add(taken.into()) <= length.into();
    ensure!(subject, fits, "reaches beyond the lanes of {}", subject.quoted(whole));
    Ok(())
}

fn check_stored_matrix(site: Site<'_>, ty: Type, stride: usize) -> Check {
    let rows = site.number(stride + 2);
    let columns = site.number(stride + 3);
    ensure!(
        site.subject,
        site.number(stride) >= rows,
        "needs a stride of at least its {rows} rows"
    );
    check_matrices(site, &[(ty, rows, columns)])
}

fn check_matrices(site: Site<'_>, matrices: &[(Type, u64, u64)]) -> Check {
    let subject = site.subject;
    for &(ty, rows, columns) in matrices {
        let fits = ty.member_count() == rows.checked_mul(columns)
            && lane_width(ty) > 0
            && ty.scalar() == matrices[0].0.scalar();
        ensure!(
            subject,
            fits,
            "cannot hold its matrix of {rows} by {columns} numbers in {}",
            subject.quoted(ty)
        );
    }
    Ok(())
}
