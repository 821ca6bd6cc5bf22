// clave: opt --pass-pipeline=builtin.module(gpu.module(gpu.func(cse)))
