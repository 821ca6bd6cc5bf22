# A header that clang has precompiled is used, and exceptions and constructors work.
cat > all.h <<'END'
extern "C" int puts(const char *);
struct Noisy { Noisy() { puts("made"); } ~Noisy() { puts("gone"); } };
END
echo 'Noisy global; int main() { try { Noisy local; throw 1; } catch (int) { puts("caught"); } }' > a.cpp
clang++ -O2 -x c++-header all.h -o all.pch
$CXX -O2 -include-pch all.pch -c a.cpp
$CXX a.o -o separate && ./separate
$CXX -O2 -include-pch all.pch a.cpp -o direct && ./direct
