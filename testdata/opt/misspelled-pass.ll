; clave: opt -passes=function(scpp)
