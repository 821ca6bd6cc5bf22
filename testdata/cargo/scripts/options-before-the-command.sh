# cargo's own options may come first, and an unknown one is an error.
package a main.rs 'fn main() { println!("ran"); }'
cd a
$CARGO -q run
$CARGO --locked --color never -v run 2> said
grep -c Fresh said
$CARGO --nonsense build 2> said || echo refused
$CARGO --version | grep -c '^cargo.* [0-9]'
