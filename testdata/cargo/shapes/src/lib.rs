//! A library of each kind, with a test of each kind.

pub static UNIT: &str = "metres";

/// ```
/// assert_eq!(shapes::area(2, 3), 6);
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn area(width: u32, height: u32) -> u32 {
    let columns: Vec<u32> = (0..width).map(|_| height).collect();
    columns.iter().sum()
}

#[test]
fn a_line_has_no_area() {
    assert_eq!(area(0, 9), 0);
}
