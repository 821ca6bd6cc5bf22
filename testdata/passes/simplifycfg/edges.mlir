// clave: build --passes simplifycfg

func.func @edges_differ_only_in_arguments(%which: i1, %first: i32, %second: i32) -> i32 {
  cf.cond_br %which, ^join(%first : i32), ^join(%second : i32)
^join(%result: i32):
  return %result : i32
}

func.func @unknown_terminator_keeps_its_blocks(%value: i32) -> i32 {
  "other.branch"(%value)[^next] : (i32) -> ()
^next(%unused: i32):
  cf.br ^done
^done:
  return %value : i32
}
