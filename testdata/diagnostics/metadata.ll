; clave: check
!llvm.module.flags = !{!0, !0, !1}
!kept = !{!2, !3, !5}
!0 = !{i32 1, !"size", i32 4}
!1 = !{i32 9, !"behavior", i32 4}
!2 = !DIExpression(DW_OP_stack_value, DW_OP_deref)
!3 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !4)
!4 = !{}
!5 = !DISubrange(count: 1, upperBound: 2)
