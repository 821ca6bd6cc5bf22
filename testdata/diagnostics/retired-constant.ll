; clave: check
declare extern_weak void @hook()

define [1 x i1] @member() {
  ret [1 x i1] [i1 icmp ne (ptr @hook, ptr null)]
}
