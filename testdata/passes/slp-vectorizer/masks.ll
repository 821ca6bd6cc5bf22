; clave: build --passes slp-vectorizer
target triple = "x86_64-unknown-linux-gnu"

define i1 @has_key(ptr %words, i32 %key) {
  %at0 = getelementptr i32, ptr %words, i64 0
  %word0 = load i32, ptr %at0
  %is0 = icmp eq i32 %word0, %key
  %at1 = getelementptr i32, ptr %words, i64 1
  %word1 = load i32, ptr %at1
  %is1 = icmp eq i32 %word1, %key
  %at2 = getelementptr i32, ptr %words, i64 2
  %word2 = load i32, ptr %at2
  %is2 = icmp eq i32 %word2, %key
  %at3 = getelementptr i32, ptr %words, i64 3
  %word3 = load i32, ptr %at3
  %is3 = icmp eq i32 %word3, %key
  %two = or i1 %is0, %is1
  %three = or i1 %two, %is2
  %four = or i1 %three, %is3
  ret i1 %four
}

define i1 @are_all_key(ptr %words, i32 %key) {
  %at0 = getelementptr i32, ptr %words, i64 0
  %word0 = load i32, ptr %at0
  %is0 = icmp eq i32 %word0, %key
  %at1 = getelementptr i32, ptr %words, i64 1
  %word1 = load i32, ptr %at1
  %is1 = icmp eq i32 %word1, %key
  %at2 = getelementptr i32, ptr %words, i64 2
  %word2 = load i32, ptr %at2
  %is2 = icmp eq i32 %word2, %key
  %at3 = getelementptr i32, ptr %words, i64 3
  %word3 = load i32, ptr %at3
  %is3 = icmp eq i32 %word3, %key
  %two = and i1 %is0, %is1
  %three = and i1 %two, %is2
  %four = and i1 %three, %is3
  ret i1 %four
}
