; clave: opt -passes=function(sccp
