// clave: check

func.func @same_target() { return } decorated [deco.target("wasm32")]
func.func @same_target() { return } decorated [deco.target("wasm32")]

func.func @other_type() { return }
func.func @other_type(%x: i32) { return } decorated [deco.target("wasm32")]

func.func @other_visibility() { return }
func.func private @other_visibility() { return } decorated [deco.target("wasm32")]

func.func private @declared()
func.func @declared() { return } decorated [deco.target("wasm32")]
