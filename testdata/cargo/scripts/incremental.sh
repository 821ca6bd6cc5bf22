# The user's choice holds, and a wrapper that refuses CARGO_INCREMENTAL=1, as sccache does, works.
unset CARGO_INCREMENTAL
package a main.rs 'fn main() { println!("ran"); }'
cd a
cat > wrapper <<'END'
#!/bin/sh
[ "$CARGO_INCREMENTAL" != 1 ] && exec "$@"
END
chmod +x wrapper
RUSTC_WRAPPER=$PWD/wrapper $CARGO run --release
# The failure of one wrapper is not remembered for the next.
CARGO_INCREMENTAL=1 RUSTC_WRAPPER=$PWD/wrapper $CARGO run --target-dir other 2> said || echo refused
$CARGO run --target-dir other

incremental() { touch src/main.rs; $CARGO build -v "$@" 2>&1 | grep -c 'incremental=' || true; }
printf '[profile.own]\ninherits = "release"\nincremental = false\n' >> Cargo.toml
[ -z "$CLAVE" ] || [ "$(incremental --release)$(incremental --profile bench)" = 11 ]
incremental
incremental --profile own
incremental --release --config profile.release.incremental=false
(export CARGO_PROFILE_RELEASE_INCREMENTAL=false; incremental --release)
mkdir .cargo
echo 'profile.release.incremental = false' > .cargo/config.toml
incremental --release
rm -r .cargo
printf '[profile.release]\nincremental = false\n' >> Cargo.toml
incremental --release
