; clave: opt -S -mem2regg
