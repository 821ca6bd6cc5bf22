; clave: check
!llvm.ident = !{!0}
!0 = !{!"clang version 24.0.0git"}
