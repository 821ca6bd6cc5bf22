//! Uses a build script, a procedural macro, a library, threads and unwinding.

use std::collections::BTreeMap;
use std::hint::black_box;

fn main() {
    let workers = [2, 3, 5].map(|side| std::thread::spawn(move || (side, shapes::area(side, 6))));
    let areas: BTreeMap<u32, u32> = workers.into_iter().flat_map(|worker| worker.join()).collect();
    let overflows = std::panic::catch_unwind(|| black_box(u8::MAX) + numbers::seven!()).is_err();
    let is_outside = std::panic::catch_unwind(|| areas[&black_box(4)]).is_err();
    println!("{} {areas:?} {overflows} {is_outside} {}", env!("GREETING"), shapes::UNIT);
}
