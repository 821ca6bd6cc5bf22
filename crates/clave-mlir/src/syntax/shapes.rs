//! The rules for slicing and regrouping dimensions, which are the same for memrefs and tensors.

use clave_ir::verify::Check;
use clave_ir::{Attr, Diagnostic, Type, name};

use crate::Checked;
use crate::attributes::ints;
use crate::types::{DYNAMIC, Extents, compatible, count_dynamic, product, sum};

impl Checked<'_, '_> {
    /// The offsets, sizes and strides of a slice, which must have these many of each.
    pub(crate) fn slice(&self, counts: [usize; 3]) -> Result<[Extents; 3], Diagnostic> {
        let groups = [("offsets", "offset"), ("sizes", "size"), ("strides", "stride")];
        let numbers = groups.map(|(group, _)| self.numbers(&format!("static_{group}")));
        for (((group, noun), numbers), count) in groups.into_iter().zip(&numbers).zip(counts) {
            self.expect_count(noun, numbers.len(), count)?;
            self.expect_count(
                &format!("dynamic {noun}"),
                self.group(group).len(),
                count_dynamic(numbers),
            )?;
            let is_negative = |&number: &i64| number < 0 && number != DYNAMIC;
            self.require(
                group == "strides" || !numbers.iter().any(is_negative),
                format_args!("cannot have a negative {noun}"),
            )?;
        }
        Ok(numbers)
    }

    /// The offsets, sizes and strides of a slice, which must lie within these `extents`.
    pub fn expect_slice(&self, extents: &[i64]) -> Result<[Extents; 3], Diagnostic> {
        let [offsets, sizes, steps] = self.slice([extents.len(); 3])?;
        for (((&extent, &offset), &size), &step) in
            extents.iter().zip(&offsets).zip(&sizes).zip(&steps)
        {
            let last = sum(offset, product(sum(size, -1), step));
            self.require(
                extent == DYNAMIC || size == 0 || last.max(offset) < extent,
                "reaches past the end of its source",
            )?;
        }
        Ok([offsets, sizes, steps])
    }

    /// Checks an operation that splits the dimensions of its operand into its `output_shape`.
    pub fn expect_expansion(&self) -> Check {
        let sizes = self.numbers("static_output_shape");
        self.expect_count("dynamic size", self.group("sizes").len(), count_dynamic(&sizes))?;
        self.require(
            compatible(&sizes, self.shaped(self.result(0))?.extents()),
            "needs an `output_shape` that is its result's",
        )?;
        self.expect_regrouping(self.result(0), self.operand(0))
    }

    /// Checks that the reassociation makes the dimensions of `collapsed` from those of `expanded`.
    pub fn expect_regrouping(&self, expanded: Type, collapsed: Type) -> Check {
        let expanded = self.shaped(expanded)?;
        let collapsed = self.shaped(collapsed)?;
        self.require(
            expanded.element == collapsed.element,
            "cannot change the type of the elements",
        )?;
        let groups: Vec<_> = self
            .property(name!("reassociation"))
            .map_or(&[][..], Attr::items)
            .iter()
            .map(|&group| ints(group))
            .collect();
        self.expect_count("group", groups.len(), collapsed.extents().len())?;
        if groups.is_empty() {
            return self.require(
                expanded.extents().iter().all(|&extent| extent == 1),
                "can drop or add only dimensions of size 1",
            );
        }
        let is_complete = groups.iter().flatten().copied().eq(0..expanded.extents().len() as i64);
        self.require(is_complete, "needs groups that list every dimension once, in order")?;
        let is_dynamic = |group: &Extents| {
            group.iter().any(|&index| expanded.extents()[index as usize] == DYNAMIC)
        };
        self.require(
            groups
                .iter()
                .map(is_dynamic)
                .eq(collapsed.extents().iter().map(|&extent| extent == DYNAMIC)),
            "needs a dimension to be dynamic exactly if one of its group is",
        )?;
        let merged = groups.iter().map(|group| {
            group.iter().map(|&index| expanded.extents()[index as usize]).fold(1, product)
        });
        self.require(
            compatible(&merged.collect::<Extents>(), collapsed.extents()),
            "needs each dimension to be the product of its group",
        )
    }
}
