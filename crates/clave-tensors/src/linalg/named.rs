//! The named operations of `linalg`. Each is its indexing maps and the formula of its body.
//!
//! The maps are written as in `"mnk: m k, k n -> m n"`: a letter for each loop from the outermost,
//! then the subscripts of each input and of the output. A scalar has none. A loop that the output
//! lacks is a reduction. `h+y` is a window, `h * stride + y * dilation`, with the operation's next
//! stride and dilation. An operation with no letters has one loop for each dimension of its output.

use clave_ir::{Attr, OpDefinition};
use clave_mlir::affine::{AffineMap, Expression};
use clave_mlir::attributes::elements;
use clave_mlir::{Property, Syntax, Takes};

use super::formula::{FUNCTION, Formula, Function};
use super::{INS_AND_OUTS, structured, syntax};
use crate::operation::definition;

/// The interface of a named operation.
pub(super) struct Named {
    pub indexing: &'static str,
    pub formula: Formula,
}

pub(super) const CAST: Takes = Takes::Choice("#linalg.type_fn", &["cast_signed", "cast_unsigned"]);

const MAPS: Property = Property::optional("indexing_maps", Takes::Maps);
const PLAIN: &[Property] = &[];
const CASTS: &[Property] = &[Property::optional("cast", CAST)];
const REMAPS: &[Property] = &[MAPS, CASTS[0]];
const CONTRACTS: &[Property] = &[Property::required("indexing_maps", Takes::Maps), CASTS[0]];
const CHOOSES: &[Property] = &[MAPS, Property::required("kind", FUNCTION)];
const SLIDES: &[Property] =
    &[Property::optional("strides", Takes::Any), Property::optional("dilations", Takes::Any)];

const SYNTAX: Syntax = Syntax::new(INS_AND_OUTS).custom(syntax::read_named, syntax::print_named);

macro_rules! named {
    ($($name:literal: $properties:ident, $indexing:literal, $formula:expr;)*) => {
        pub(super) const OPERATIONS: &[&dyn OpDefinition] = {
            use Formula::*;
            use Function::*;
            &[$(definition!(
                concat!("linalg.", $name),
                structured(SYNTAX).properties($properties),
                Named { indexing: $indexing, formula: $formula }
            )),*]
        };
    };
}

named! {
    "copy": CASTS, "", Convert;
    "fill": PLAIN, "", Convert;
    "fill_rng_2d": PLAIN, "mn: , , -> m n", Random;
    "elementwise": CHOOSES, "", Chosen;
    "abs": PLAIN, "", Apply(Abs);
    "ceil": PLAIN, "", Apply(Ceil);
    "erf": PLAIN, "", Apply(Erf);
    "exp": PLAIN, "", Apply(Exp);
    "floor": PLAIN, "", Apply(Floor);
    "log": PLAIN, "", Apply(Log);
    "negf": PLAIN, "", Apply(Negate);
    "reciprocal": PLAIN, "", Apply(Reciprocal);
    "round": PLAIN, "", Apply(Round);
    "rsqrt": PLAIN, "", Apply(ReciprocalRoot);
    "sqrt": PLAIN, "", Apply(Root);
    "square": PLAIN, "", Apply(Square);
    "tanh": PLAIN, "", Apply(Tanh);
    "add": PLAIN, "", Apply(Add);
    "sub": PLAIN, "", Apply(Subtract);
    "mul": PLAIN, "", Apply(Multiply);
    "div": PLAIN, "", Apply(Divide);
    "div_unsigned": PLAIN, "", Apply(DivideUnsigned);
    "max": PLAIN, "", Apply(Max);
    "min": PLAIN, "", Apply(Min);
    "powf": PLAIN, "", Apply(Power);
    "select": PLAIN, "", Apply(Select);

    "contract": CONTRACTS, "", MultiplyAdd;
    "dot": PLAIN, "k: k, k ->", MultiplyAdd;
    "matvec": PLAIN, "mk: m k, k -> m", MultiplyAdd;
    "vecmat": PLAIN, "nk: k, k n -> n", MultiplyAdd;
    "matmul": REMAPS, "mnk: m k, k n -> m n", MultiplyAdd;
    "mmt4d": PLAIN, "MNKmnk: M K m k, N K n k -> M N m n", MultiplyAdd;
    "batch_matvec": PLAIN, "bmk: b m k, b k -> b m", MultiplyAdd;
    "batch_vecmat": PLAIN, "bnk: b k, b k n -> b n", MultiplyAdd;
    "batch_matmul": REMAPS, "bmnk: b m k, b k n -> b m n", MultiplyAdd;
    "batch_mmt4d": PLAIN, "bMNKmnk: b M K m k, b N K n k -> b M N m n", MultiplyAdd;
    "batch_reduce_matmul": REMAPS, "bmnk: b m k, b k n -> m n", MultiplyAdd;
    "quantized_matmul": PLAIN, "mnk: m k, k n, , -> m n", Quantized;
    "quantized_batch_matmul": PLAIN, "bmnk: b m k, b k n, , -> b m n", Quantized;

    "conv_1d": PLAIN, "wx: w+x, x -> w", MultiplyAdd;
    "conv_2d": PLAIN, "hwyx: h+y w+x, y x -> h w", MultiplyAdd;
    "conv_3d": PLAIN, "dhwzyx: d+z h+y w+x, z y x -> d h w", MultiplyAdd;
    "conv_1d_nwc_wcf": SLIDES, "nwfxc: n w+x c, x c f -> n w f", MultiplyAdd;
    "conv_1d_ncw_fcw": SLIDES, "nfwcx: n c w+x, f c x -> n f w", MultiplyAdd;
    "conv_2d_nhwc_hwcf": SLIDES, "nhwfyxc: n h+y w+x c, y x c f -> n h w f", MultiplyAdd;
    "conv_2d_nhwc_hwcf_q": SLIDES, "nhwfyxc: n h+y w+x c, y x c f, , -> n h w f", Quantized;
    "conv_2d_nhwc_fhwc": SLIDES, "nhwfyxc: n h+y w+x c, f y x c -> n h w f", MultiplyAdd;
    "conv_2d_nhwc_fhwc_q": SLIDES, "nhwfyxc: n h+y w+x c, f y x c, , -> n h w f", Quantized;
    "conv_2d_nchw_fchw": SLIDES, "nfhwcyx: n c h+y w+x, f c y x -> n f h w", MultiplyAdd;
    "conv_2d_nchw_fchw_q": SLIDES, "nfhwcyx: n c h+y w+x, f c y x, , -> n f h w", Quantized;
    "conv_2d_ngchw_fgchw": SLIDES, "ngfhwcyx: n g c h+y w+x, f g c y x -> n g f h w", MultiplyAdd;
    "conv_2d_ngchw_gfchw": SLIDES, "ngfhwcyx: n g c h+y w+x, g f c y x -> n g f h w", MultiplyAdd;
    "conv_2d_ngchw_gfchw_q": SLIDES, "ngfhwcyx: n g c h+y w+x, g f c y x, , -> n g f h w", Quantized;
    "conv_2d_nhwgc_gfhwc": SLIDES, "nhwgfyxc: n h+y w+x g c, g f y x c -> n h w g f", MultiplyAdd;
    "conv_2d_nhwgc_gfhwc_q": SLIDES, "nhwgfyxc: n h+y w+x g c, g f y x c, , -> n h w g f", Quantized;
    "conv_3d_ndhwc_dhwcf": SLIDES, "ndhwfzyxc: n d+z h+y w+x c, z y x c f -> n d h w f", MultiplyAdd;
    "conv_3d_ndhwc_dhwcf_q": SLIDES, "ndhwfzyxc: n d+z h+y w+x c, z y x c f, , -> n d h w f", Quantized;
    "conv_3d_ncdhw_fcdhw": SLIDES, "nfdhwczyx: n c d+z h+y w+x, f c z y x -> n f d h w", MultiplyAdd;

    "depthwise_conv_1d_nwc_wc": SLIDES, "nwcx: n w+x c, x c -> n w c", MultiplyAdd;
    "depthwise_conv_1d_ncw_cw": SLIDES, "nwcx: n c w+x, c x -> n c w", MultiplyAdd;
    "depthwise_conv_1d_nwc_wcm": SLIDES, "nwcmx: n w+x c, x c m -> n w c m", MultiplyAdd;
    "depthwise_conv_2d_nhwc_hwc": SLIDES, "nhwcyx: n h+y w+x c, y x c -> n h w c", MultiplyAdd;
    "depthwise_conv_2d_nhwc_hwc_q": SLIDES, "nhwcyx: n h+y w+x c, y x c, , -> n h w c", Quantized;
    "depthwise_conv_2d_nchw_chw": SLIDES, "nhwcyx: n c h+y w+x, c y x -> n c h w", MultiplyAdd;
    "depthwise_conv_2d_nhwc_hwcm": SLIDES, "nhwcmyx: n h+y w+x c, y x c m -> n h w c m", MultiplyAdd;
    "depthwise_conv_2d_nhwc_hwcm_q": SLIDES, "nhwcmyx: n h+y w+x c, y x c m, , -> n h w c m", Quantized;
    "depthwise_conv_3d_ndhwc_dhwc": SLIDES, "ndhwzyxc: n d+z h+y w+x c, z y x c -> n d h w c", MultiplyAdd;
    "depthwise_conv_3d_ncdhw_cdhw": SLIDES, "ndhwzyxc: n c d+z h+y w+x, c z y x -> n c d h w", MultiplyAdd;
    "depthwise_conv_3d_ndhwc_dhwcm": SLIDES, "ndhwmzyxc: n d+z h+y w+x c, z y x c m -> n d h w c m", MultiplyAdd;

    "pooling_nwc_sum": SLIDES, "nwcx: n w+x c, x -> n w c", Pool(Add);
    "pooling_nwc_max": SLIDES, "nwcx: n w+x c, x -> n w c", Pool(Max);
    "pooling_nwc_min": SLIDES, "nwcx: n w+x c, x -> n w c", Pool(Min);
    "pooling_nwc_max_unsigned": SLIDES, "nwcx: n w+x c, x -> n w c", Pool(MaxUnsigned);
    "pooling_nwc_min_unsigned": SLIDES, "nwcx: n w+x c, x -> n w c", Pool(MinUnsigned);
    "pooling_ncw_sum": SLIDES, "ncwx: n c w+x, x -> n c w", Pool(Add);
    "pooling_ncw_max": SLIDES, "ncwx: n c w+x, x -> n c w", Pool(Max);
    "pooling_nhwc_sum": SLIDES, "nhwcyx: n h+y w+x c, y x -> n h w c", Pool(Add);
    "pooling_nhwc_max": SLIDES, "nhwcyx: n h+y w+x c, y x -> n h w c", Pool(Max);
    "pooling_nhwc_min": SLIDES, "nhwcyx: n h+y w+x c, y x -> n h w c", Pool(Min);
    "pooling_nhwc_max_unsigned": SLIDES, "nhwcyx: n h+y w+x c, y x -> n h w c", Pool(MaxUnsigned);
    "pooling_nhwc_min_unsigned": SLIDES, "nhwcyx: n h+y w+x c, y x -> n h w c", Pool(MinUnsigned);
    "pooling_nchw_sum": SLIDES, "nchwyx: n c h+y w+x, y x -> n c h w", Pool(Add);
    "pooling_nchw_max": SLIDES, "nchwyx: n c h+y w+x, y x -> n c h w", Pool(Max);
    "pooling_ndhwc_sum": SLIDES, "ndhwczyx: n d+z h+y w+x c, z y x -> n d h w c", Pool(Add);
    "pooling_ndhwc_max": SLIDES, "ndhwczyx: n d+z h+y w+x c, z y x -> n d h w c", Pool(Max);
    "pooling_ndhwc_min": SLIDES, "ndhwczyx: n d+z h+y w+x c, z y x -> n d h w c", Pool(Min);
}

impl Named {
    /// The list of the maps that the row's letters stand for. It gives nothing if there are no
    /// letters, or if there is not one stride and one dilation for each window.
    pub fn maps(&self, strides: Option<Attr>, dilations: Option<Attr>) -> Option<Attr> {
        let (loops, operands) = self.indexing.split_once(':')?;
        let windows = operands.matches('+').count();
        let mut factors = factors(strides, windows)?.into_iter().zip(factors(dilations, windows)?);
        let counter = |letter: &str| loops.find(letter).map(Expression::dimension);
        let mut maps = Vec::new();
        for operand in operands.split(',').flat_map(|part| part.split("->")) {
            let mut subscripts = Vec::new();
            for subscript in operand.split_whitespace() {
                let Some((position, offset)) = subscript.split_once('+') else {
                    subscripts.push(counter(subscript)?);
                    continue;
                };
                let (stride, dilation) = factors.next()?;
                subscripts.push(counter(position)? * stride + counter(offset)? * dilation);
            }
            maps.push(AffineMap::new(loops.len(), 0, subscripts).into());
        }
        Some(Attr::list(&maps))
    }
}

/// The strides or the dilations of this many windows.
fn factors(dense: Option<Attr>, windows: usize) -> Option<Vec<i64>> {
    let Some(dense) = dense else { return Some(vec![1; windows]) };
    if crate::inspect::extents(clave_mlir::attributes::type_of(dense)?)[..] != [windows as i64] {
        return None;
    }
    let listed = elements(dense)?;
    listed.iter().cycle().take(windows).map(|factor| factor.as_int()?.to_i64()).collect()
}
