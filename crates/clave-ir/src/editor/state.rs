//! Describes an operation in full before it exists.

use super::error::require;
use super::{BlockPosition, EditError, Editor, Position};
use crate::{Attr, AttrKind, Block, Name, Op, Operator, Region, Type, Value, key};

/// Everything that [`Editor::build`] needs to make an operation.
#[derive(Clone, Debug)]
pub struct OperationState {
    operator: Operator,
    operands: Vec<Value>,
    results: Vec<Type>,
    successors: Vec<(Block, Vec<Value>)>,
    /// For each region, the one whose blocks it takes.
    regions: Vec<Option<Region>>,
    properties: Option<Attr>,
    properties_of: Option<Op>,
}

impl OperationState {
    /// An operation with nothing but its operator.
    pub fn new(operator: impl Into<Operator>) -> Self {
        Self {
            operator: operator.into(),
            operands: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            properties: None,
            properties_of: None,
        }
    }

    /// Adds operands.
    pub fn operands(mut self, operands: impl IntoIterator<Item = Value>) -> Self {
        self.operands.extend(operands);
        self
    }

    /// Adds results of these types.
    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.results.extend(types);
        self
    }

    /// Sets an attribute.
    pub fn attribute(self, key: Name, value: impl Into<Attr>) -> Self {
        Self { operator: self.operator.with_attribute(key, value), ..self }
    }

    /// Adds an edge to `target` that carries `arguments`.
    pub fn successor(mut self, target: Block, arguments: impl IntoIterator<Item = Value>) -> Self {
        self.successors.push((target, arguments.into_iter().collect()));
        self
    }

    /// Adds an empty region.
    pub fn new_region(mut self) -> Self {
        self.regions.push(None);
        self
    }

    /// Adds a region that takes all the blocks of `region`, which is left empty.
    pub fn moved_region(mut self, region: Region) -> Self {
        self.regions.push(Some(region));
        self
    }

    /// Gives the [properties](key::PROPERTIES) as a dictionary.
    pub fn properties(self, dictionary: impl Into<Attr>) -> Self {
        Self { properties: Some(dictionary.into()), ..self }
    }

    /// Copies the properties of `model`, which must have the same opcode: the fields of its
    /// [`Operator`], and the attributes that the opcode itself gives a meaning.
    pub fn properties_of(self, model: Op) -> Self {
        Self { properties_of: Some(model), ..self }
    }
}

impl Editor {
    /// Makes a detached operation. [`insert`](Self::insert) gives it a place.
    pub fn build(&mut self, state: &OperationState) -> Result<Op, EditError> {
        let operator = self.operator_of(state)?;
        self.check_values(&state.operands)?;
        let successors: Vec<_> =
            state.successors.iter().map(|(target, arguments)| (*target, &arguments[..])).collect();
        for &(target, arguments) in &successors {
            self.check_successor(target, arguments)?;
        }
        for (index, &source) in state.regions.iter().enumerate() {
            let Some(region) = source else { continue };
            self.check_region(region)?;
            require(!state.regions[..index].contains(&source), EditError::RegionTwice(region))?;
        }

        let op = self.create(Position::Detached, operator, &state.operands, &state.results);
        if !successors.is_empty() {
            self.set_successors(op, &successors);
        }
        if !state.regions.is_empty() {
            for (region, source) in
                self.add_regions(op, state.regions.len()).iter().zip(&state.regions)
            {
                while let Some(block) = source.and_then(|source| self.first_block(source)) {
                    self.place_block(block, BlockPosition::End(region));
                }
            }
        }
        Ok(op)
    }

    fn operator_of(&self, state: &OperationState) -> Result<Operator, EditError> {
        match (state.properties, state.properties_of) {
            (Some(_), Some(_)) => Err(EditError::PropertiesTwice),
            (None, None) => Ok(state.operator),
            (Some(properties), None) => {
                require(
                    matches!(properties.kind(), AttrKind::Dictionary(_)),
                    EditError::PropertiesNotDictionary,
                )?;
                Ok(state.operator.with_attribute(key::PROPERTIES, properties))
            }
            (None, Some(model)) => {
                self.check_op(model)?;
                require(
                    self.opcode(model) == state.operator.opcode,
                    EditError::ForeignProperties(model),
                )?;
                let mut copy =
                    Operator { attributes: state.operator.attributes, ..*self.operator(model) };
                for &(key, value) in self.operator(model).attributes.entries() {
                    if key::is_inherent(key) {
                        copy = copy.with_attribute(key, value);
                    }
                }
                Ok(copy)
            }
        }
    }
}
