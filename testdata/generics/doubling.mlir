// clave: check --link

gen.type @Endless<T> = @Endless<tuple<!gen.parameter<T>, !gen.parameter<T>>>
gen.type @Itself = @Itself

func.func private @wide(!gen.apply<@Endless, i1>)
func.func private @deep(!gen.apply<@Itself>)
