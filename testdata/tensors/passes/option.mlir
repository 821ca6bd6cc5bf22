// clave: opt --one-shot-bufferize=copy-before-write
