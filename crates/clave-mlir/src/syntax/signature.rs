//! The operands and results that an operation takes, and how their types depend on each other.

use std::ops::Range;

use clave_ir::verify::counted;
use clave_ir::{Attr, Type};
use smallvec::SmallVec;

use super::classes::{CLASSES, Class};
use crate::attributes::ints;
use crate::print::type_name;
use crate::types;

const MOST_VARIABLES: usize = 6;

/// The types that a signature can name.
const FIXED: [(&str, Type); 6] = [
    ("index", Type::INDEX),
    ("i1", Type::I1),
    ("i8", Type::I8),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("ptr", Type::PTR),
];

pub(crate) struct Signature {
    pub(super) operands: Vec<Group>,
    pub(super) results: Vec<Group>,
    variables: Vec<&'static str>,
    classes: Vec<(usize, &'static Class)>,
    /// How many groups of operands can vary in size.
    varying: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub name: &'static str,
    pub count: Count,
    pub term: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    One,
    Optional,
    Any,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    Fixed(Type),
    Variable(usize),
    Element(usize),
    Bool(usize),
}

/// Where each group's values stand among all.
pub(crate) type Ranges = SmallVec<[Range<usize>; 4]>;

/// The types of each variable.
#[derive(Default)]
pub(super) struct Bindings {
    types: SmallVec<[Type; 8]>,
    ranges: [(u32, u32); MOST_VARIABLES],
}

impl Bindings {
    #[inline]
    pub(super) fn get(&self, variable: usize) -> &[Type] {
        let (start, end) = self.ranges[variable];
        &self.types[start as usize..end as usize]
    }

    /// Gives `variable` one more type. Its types must be given one after the other.
    #[inline]
    pub(super) fn push(&mut self, variable: usize, ty: Type) {
        let length = self.types.len() as u32;
        let range = &mut self.ranges[variable];
        if range.1 == 0 {
            range.0 = length;
        }
        range.1 = length + 1;
        self.types.push(ty);
    }

    /// The type of the value at `index` in a group.
    #[inline]
    pub(super) fn evaluate(&self, term: Term, index: usize) -> Option<Type> {
        match term {
            Term::Fixed(ty) => Some(ty),
            Term::Variable(variable) => self.get(variable).get(index).copied(),
            Term::Element(variable) => self.get(variable).first().map(|&ty| types::element(ty)),
            Term::Bool(variable) => {
                self.get(variable).first().map(|&ty| types::with_element(ty, Type::I1))
            }
        }
    }
}

impl Signature {
    pub(super) fn new(text: &'static str) -> Self {
        let list =
            |text: &'static str| text.split(',').map(str::trim).filter(|part| !part.is_empty());
        let (text, classes) = text.split_once("where").unwrap_or((text, ""));
        let (operands, results) = text.split_once("->").unwrap_or((text, ""));
        let mut this = Self {
            operands: Vec::new(),
            results: Vec::new(),
            variables: Vec::new(),
            classes: Vec::new(),
            varying: 0,
        };
        for operand in list(operands) {
            let (name, term) = operand.split_once(':').expect("an operand is `name: type`");
            let group = this.new_group(name, term.trim());
            this.varying += usize::from(group.count != Count::One);
            this.operands.push(group);
        }
        for result in list(results) {
            let term = result.trim_start_matches(['*', '?']);
            let group = this.new_group(&result[..result.len() - term.len()], term);
            this.results.push(group);
        }
        for constraint in list(classes) {
            let (variable, class) =
                constraint.split_once(": ").expect("a constraint is `T: class`");
            let class = CLASSES.iter().find(|known| known.name == class).expect("the class exists");
            this.classes.push((this.variable(variable), class));
        }
        assert!(this.variables.len() <= MOST_VARIABLES, "`{text}` has too many variables");
        this
    }

    fn new_group(&mut self, name: &'static str, term: &'static str) -> Group {
        let mut variable = |name: &'static str| {
            assert_eq!(name.len(), 1, "`{name}` is no type variable");
            if !self.variables.contains(&name) {
                self.variables.push(name);
            }
            self.variable(name)
        };
        let term = match term.trim_end_matches(')').split_once('(') {
            Some(("element", name)) => Term::Element(variable(name)),
            Some(("bool", name)) => Term::Bool(variable(name)),
            _ if let Some(fixed) = FIXED.iter().find(|fixed| fixed.0 == term) => {
                Term::Fixed(fixed.1)
            }
            _ => Term::Variable(variable(term)),
        };
        let count = match name.chars().last() {
            Some('*') => Count::Any,
            Some('?') => Count::Optional,
            _ => Count::One,
        };
        Group { name: name.trim_end_matches(['*', '?']), count, term }
    }

    pub(super) fn variable(&self, name: &str) -> usize {
        self.variables
            .iter()
            .position(|&known| known == name)
            .unwrap_or_else(|| panic!("there is no variable `{name}`"))
    }

    pub(crate) fn group(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|group| group.name == name)
    }

    /// Whether the generic form has to say how many operands each group has.
    pub(crate) fn has_segments(&self) -> bool {
        self.varying > 1
    }

    /// How `count` operands fall into groups. Without `segments`, the first group that can vary
    /// takes all that are left.
    #[inline]
    pub(crate) fn operand_ranges(&self, count: usize, segments: Option<Attr>) -> Option<Ranges> {
        ranges(&self.operands, count, if self.has_segments() { segments } else { None })
    }

    /// Where the operands called `name` stand among `count`.
    pub(crate) fn range_of(
        &self,
        name: &str,
        count: usize,
        segments: Option<Attr>,
    ) -> Option<Range<usize>> {
        Some(self.operand_ranges(count, segments)?[self.group(name)?].clone())
    }

    pub(super) fn result_ranges(&self, count: usize) -> Option<Ranges> {
        ranges(&self.results, count, None)
    }

    /// Says what is wrong with an operation that has these types.
    pub(crate) fn check(
        &self,
        operands: &[Type],
        results: &[Type],
        segments: Option<Attr>,
    ) -> Result<(), String> {
        let Some(operand_ranges) = self.operand_ranges(operands.len(), segments) else {
            if segments.is_none() {
                return Err(wrong_count(&self.operands, operands.len(), "operand"));
            }
            let operands = counted(operands.len(), "operand");
            return Err(format!("has {operands}, which `operandSegmentSizes` does not add up to"));
        };
        let result_ranges = self
            .result_ranges(results.len())
            .ok_or_else(|| wrong_count(&self.results, results.len(), "result"))?;
        let sides = [
            ("operand", &self.operands, &operand_ranges, operands),
            ("result", &self.results, &result_ranges, results),
        ];
        let mut bindings = Bindings::default();
        for (_, groups, ranges, types) in sides {
            for (group, range) in groups.iter().zip(ranges) {
                if let Term::Variable(variable) = group.term
                    && bindings.get(variable).is_empty()
                {
                    for &ty in &types[range.clone()] {
                        bindings.push(variable, ty);
                    }
                }
            }
        }
        self.check_classes(&bindings)?;
        for (noun, groups, ranges, types) in sides {
            for (group, range) in groups.iter().zip(ranges) {
                if let Term::Variable(variable) = group.term
                    && bindings.get(variable).len() != range.len()
                {
                    let expected = counted(bindings.get(variable).len(), noun);
                    return Err(format!("needs {expected} here, not {}", range.len()));
                }
                for index in range.clone() {
                    if let Some(expected) = bindings.evaluate(group.term, index - range.start)
                        && expected != types[index]
                    {
                        let expected = type_name(expected);
                        let found = type_name(types[index]);
                        return Err(format!(
                            "needs the type `{expected}` for {noun} #{index}, not `{found}`"
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_classes(&self, bindings: &Bindings) -> Result<(), String> {
        for &(variable, class) in &self.classes {
            if let Some(&ty) = bindings.get(variable).iter().find(|&&ty| !(class.holds)(ty)) {
                return Err(format!("needs {}, not `{}`", class.wanted, type_name(ty)));
            }
        }
        Ok(())
    }
}

#[inline]
fn ranges(groups: &[Group], count: usize, segments: Option<Attr>) -> Option<Ranges> {
    let sizes = segments.map(ints);
    if sizes.as_ref().is_some_and(|sizes| sizes.len() != groups.len()) {
        return None;
    }
    let mut spare =
        count.checked_sub(groups.iter().filter(|group| group.count == Count::One).count())?;
    let mut ranges = Ranges::new();
    let mut start = 0;
    for (index, group) in groups.iter().enumerate() {
        let size = match (&sizes, group.count) {
            (Some(sizes), _) => usize::try_from(sizes[index]).ok()?,
            (None, Count::One) => 1,
            (None, _) => std::mem::take(&mut spare),
        };
        if group.count != Count::Any && size > 1 || group.count == Count::One && size == 0 {
            return None;
        }
        ranges.push(start..start + size);
        start += size;
    }
    (start == count).then_some(ranges)
}

fn wrong_count(groups: &[Group], found: usize, noun: &str) -> String {
    let with = |count| groups.iter().filter(|group| group.count == count).count();
    let (bound, expected) = match (with(Count::One), with(Count::Optional)) {
        (fixed, _) if found < fixed && fixed < groups.len() => ("at least ", fixed),
        (fixed, 0) => ("", fixed),
        (fixed, optional) => ("at most ", fixed + optional),
    };
    format!("needs {bound}{}, but has {found}", counted(expected, noun))
}
