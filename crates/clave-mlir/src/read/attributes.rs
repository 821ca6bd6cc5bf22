//! Reads attributes.

use clave_ir::format::Binding;
use clave_ir::{Attr, Constant, Name, Type};

use super::{Parser, dense};
use crate::attributes::{self, tag, tagged, typed};
use crate::file::resource_key;
use crate::scanner::{Result, Scanner, error};
use crate::types::{self, Container, DYNAMIC, Shaped};

const ATTRIBUTE_WORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "dense",
    "sparse",
    "dense_resource",
    "array",
    "strided",
    "affine_map",
    "affine_set",
    "distinct",
    "loc",
];

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attribute(&mut self) -> Result<Attr> {
        self.nested(|parser| parser.attribute_of(None))
    }

    /// Reads an attribute whose type is known, and so not written.
    pub fn attribute_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.nested(|parser| parser.attribute_of(Some(ty)))
    }

    /// Reads `{name = value, ..}` into `entries`, if that comes next.
    #[inline]
    pub fn optional_dictionary(&mut self, entries: &mut Vec<(Name, Attr)>) -> Result<()> {
        if self.peek() == b'{' { self.dictionary(entries) } else { Ok(()) }
    }

    /// Reads `attributes {name = value, ..}` into `entries`, if that comes next.
    pub fn keyword_dictionary(&mut self, entries: &mut Vec<(Name, Attr)>) -> Result<()> {
        if self.eat("attributes") { self.dictionary(entries) } else { Ok(()) }
    }

    /// Reads `{name = value, ..}` into `entries`, and sorts them.
    pub fn dictionary(&mut self, entries: &mut Vec<(Name, Attr)>) -> Result<()> {
        let start = self.position();
        self.list("{", "}", |parser| {
            let start = parser.position();
            let name = parser.key("the name of an attribute")?;
            if name.is_empty() {
                return Err(parser.error_from(start, "the name of an attribute cannot be empty"));
            }
            entries.push((
                Name::new(name),
                if parser.eat("=") { parser.attribute()? } else { Attr::UNIT },
            ));
            Ok(())
        })?;
        entries.sort_by_key(|entry| entry.0.bytes());
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(error(
                "clave::redefined",
                self.span_from(start),
                format!("`{}` is given twice", pair[0].0),
            )),
            None => Ok(()),
        }
    }

    /// Reads a dictionary as one attribute, which is empty if none comes next.
    pub fn dictionary_attribute(&mut self) -> Result<Attr> {
        let mut entries = Vec::new();
        self.optional_dictionary(&mut entries)?;
        Ok(attributes::dictionary(&entries))
    }

    pub(super) fn at_attribute_word(&self) -> bool {
        ATTRIBUTE_WORDS.iter().any(|word| self.is_at(word))
    }

    fn attribute_of(&mut self, known: Option<Type>) -> Result<Attr> {
        let start = self.position();
        match self.peek() {
            b'0'..=b'9' | b'-' => {
                let number = self.number()?;
                number.attribute(self.trailing_type(known)?.unwrap_or(number.default_type()))
            }
            b'"' => {
                let string = Attr::string(self.string()?);
                Ok(self
                    .trailing_type(known)?
                    .filter(|&ty| ty != types::none())
                    .map_or(string, |ty| typed(string, ty)))
            }
            b'[' => {
                let mut items = Vec::new();
                self.list("[", "]", |parser| parser.attribute().map(|item| items.push(item)))?;
                Ok(Attr::list(&items))
            }
            b'{' => self.dictionary_attribute(),
            b'@' => self.symbol_reference(),
            b'#' => {
                let name = self.suffixed(b'#', "an attribute")?;
                if self.names_dialect(name) {
                    let attr = self.dialect_attribute(start, name)?;
                    return Ok(self.trailing_type(known)?.map_or(attr, |ty| typed(attr, ty)));
                }
                match self.alias(start)? {
                    Binding::Attr(attr) => Ok(attr),
                    _ => Ok(self.verbatim(start)),
                }
            }
            _ if self.at_type() => self.ty().map(Attr::from),
            _ if self.at_attribute_word() => self.keyword_attribute(known),
            _ => Err(self.expected("an attribute")),
        }
    }

    fn trailing_type(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(known) }
    }

    fn symbol_reference(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol()?.into()];
        while self.eat("::") {
            path.push(Attr::string(self.symbol_name()?));
        }
        Ok(if let [symbol] = path[..] { symbol } else { tagged(tag::PATH, &path) })
    }

    fn keyword_attribute(&mut self, known: Option<Type>) -> Result<Attr> {
        let start = self.position();
        if self.is_at("loc") {
            return self.location().map(|_| self.verbatim(start));
        }
        match self.word("an attribute")? {
            b"unit" => Ok(Attr::UNIT),
            word @ (b"true" | b"false") => Ok(Attr::from(&Constant::bool(word == b"true"))),
            b"array" => self.angled(Self::dense_array),
            b"strided" => self.angled(Self::strided),
            b"affine_map" => self.angled(|parser| parser.affine_map()).map(Attr::from),
            b"affine_set" => self.angled(|parser| parser.integer_set()).map(Attr::from),
            b"distinct" => {
                self.expect("[")?;
                let number = self.integer()?;
                self.expect("]")?;
                let inner = self.angled(|parser| {
                    if parser.is_at(">") { Ok(Attr::UNIT) } else { parser.attribute() }
                })?;
                let identity = attributes::distinct(format!("distinct[{number}]").as_bytes());
                Ok(tagged(tag::VERBATIM, &[identity, Attr::text("<"), inner, Attr::text(">")]))
            }
            word => self.elements_attribute(start, word, known),
        }
    }

    /// Reads the rest of a `dense`, `sparse` or `dense_resource` attribute. The literal is read
    /// once its type is known.
    fn elements_attribute(
        &mut self,
        start: usize,
        word: &[u8],
        known: Option<Type>,
    ) -> Result<Attr> {
        self.expect("<")?;
        let literal = self.scanner.clone();
        while !self.at_end() && self.peek() != b'>' {
            let plain = self.rest().iter().take_while(|byte| !b">\"/".contains(byte)).count();
            let length = if plain > 0 { plain } else { self.token_length() };
            self.advance(length);
        }
        self.expect(">")?;
        let text = self.span_from(start).range();
        let is_fixed =
            |shaped: &Shaped| shaped.shape.as_ref().is_some_and(|shape| !shape.contains(&DYNAMIC));
        let fits = |ty| {
            Shaped::of(ty).is_some_and(|shaped| is_fixed(&shaped) || word == b"dense_resource")
        };
        let ty = match known {
            Some(ty) => ty,
            None => self
                .expect(":")
                .and_then(|()| self.type_that("a vector or tensor with a fixed shape", fits))?,
        };
        let shaped = if fits(ty) { Shaped::of(ty) } else { None };
        match shaped {
            Some(shaped) if word == b"dense" => dense::dense(literal, ty, shaped),
            Some(shaped) if word == b"sparse" => {
                dense::sparse(literal, &shaped, None)?;
                Ok(typed(Attr::text(self.flattened(text)), ty))
            }
            Some(_) => {
                let text = Attr::text(self.flattened(text));
                let blob = self.blob(literal);
                Ok(typed(blob.map_or(text, |blob| tagged(tag::RESOURCE, &[text, blob])), ty))
            }
            None => Err(self.error_from(start, "elements need a type with a fixed shape")),
        }
    }

    /// The resource whose name is at `scanner`. A file need not have it.
    fn blob(&mut self, mut scanner: Scanner<'_>) -> Option<Attr> {
        let name = scanner.key("the name of a resource").ok()?;
        match self.find(resource_key(&name))? {
            Binding::Attr(blob) => Some(blob),
            _ => None,
        }
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let fits = |ty| types::width(ty).is_some_and(|width| width == 1 || width % 8 == 0);
        let element = self.type_that("`i1`, or an integer or float of whole bytes", fits)?;
        let mut items = Vec::new();
        if self.eat(":") {
            self.separated(|parser| parser.array_item(element).map(|item| items.push(item)))?;
        }
        Ok(attributes::array(element, items))
    }

    fn array_item(&mut self, element: Type) -> Result<Attr> {
        if types::width(element) == Some(1) {
            return Ok(Attr::text(["false", "true"][self.one_of(&["false", "true"])?]));
        }
        let number = self.number()?;
        let value = number.constant(element)?.and_then(|constant| constant.as_int()?.to_i64());
        Ok(value.map_or_else(|| number.text(), Attr::int))
    }

    fn strided(&mut self) -> Result<Attr> {
        let entry = |parser: &mut Self| {
            if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() }.map(Attr::int)
        };
        let mut numbers = vec![Attr::int(0)];
        self.list("[", "]", |parser| entry(parser).map(|stride| numbers.push(stride)))?;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            numbers[0] = entry(self)?;
        }
        Ok(tagged(tag::STRIDED, &numbers))
    }

    /// Reads the initial value of a memref, which is written as a tensor of the same shape without
    /// its type.
    pub(crate) fn initial_value(&mut self, memref: &Shaped) -> Result<Attr> {
        self.attribute_of_type(
            Shaped::new(Container::Tensor, memref.element, memref.extents()).to_type(),
        )
    }
}
