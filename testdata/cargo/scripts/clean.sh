# `clean` removes a profile or a package, and nothing else.
package a main.rs 'fn main() {}'
cd a
echo 'fn main() {}' > build.rs
for options in --release '-p a' '-p a --release' '--profile dev' ''; do
  $CARGO build
  $CARGO build --release
  $CARGO clean $options
  echo "$options:" $(find . -type f \( -name a -o -name build-script-build \) | grep -Eo '(debug|release)/(a|build)' | sort)
done
