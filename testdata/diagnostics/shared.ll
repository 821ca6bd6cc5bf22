; clave: check
target datalayout = "e-i64:63"
%loop = type { [2 x %loop] }
@twice = global i32 0
@twice = global i32 1
attributes #0 = { nounwnd }
!0 = !DILocation(line: 1, colum: 2, scope: !1)
!1 = !DILocation(line: 1)
!2 = !DIBasicType(encoding: DW_ATE_sined)
!3 = !DICompileUnit(language: DW_LANG_C, file: !0)
!4 = !{}
!4 = !{}
