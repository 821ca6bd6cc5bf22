//! The suite for `clave lsp`: a headless Neovim, set up as `docs/editor.md` says, gets the keys
//! that a user would press.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::case::Case;
use super::group::Group;
use crate::files::{self, Scratch};
use crate::process::Process;

/// How long Neovim may take to show what a step expects.
const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(50);

/// The same program in each language. The accents put the columns of its line to the test.
const LLVM: &str = "define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  %\"größe\" = sub i32 %sum, 0
  ret i32 %\"größe\"
}
";
const MLIR: &str = "func.func @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  func.call @\"größe\"(%sum) : (i32) -> ()
  return %x : i32
}
func.func private @\"größe\"(i32)
";

const DIAGNOSTICS: &str = "join(map(v:lua.vim.diagnostic.get(0), {_, it -> it.lnum + 1 .. ': ' .. \
                           getline(it.lnum + 1)[it.col : it.end_col - 1] .. ': ' .. it.message}))";
const HOVER: &str = "join(getbufline(winbufnr(get(b:, 'lsp_floating_preview', -1)), 1, '$'))";

pub fn neovim() -> Vec<Group> {
    vec![Group::new("editor", ["süß.ll", "süß.mlir"], |case, name| edits(case, name))]
}

fn edits(case: &Case<'_>, name: &str) -> Result<()> {
    let text = if name.ends_with(".ll") { LLVM } else { MLIR };
    let neovim = Neovim::start(case, &case.folder.file(name, text)?)?;
    neovim.expect("&tagfunc", "vim.lsp.tagfunc")?;

    neovim.press("3G/%sum<CR>$?%sum<CR>l<C-]>")?;
    neovim.expect("line('.') .. ':' .. col('.') .. '.'", "2:3.")?;

    neovim.press("3G/%sum<CR>lK")?;
    neovim.expect(HOVER, "%sum: i32")?;

    neovim.press(":call v:lua.vim.lsp.buf.rename('total')<CR>")?;
    neovim.expect("join(getline(1, '$'), \"\\n\")", text.replace("%sum", "%total").trim_end())?;

    neovim.press("3G0/total<CR>ix<Esc>")?;
    neovim.expect(DIAGNOSTICS, "3: %xtotal: `%xtotal` is not defined")?;

    neovim.act("quickfix")?;
    neovim.expect(&format!("'[' .. {DIAGNOSTICS} .. ']'"), "[]")?;

    neovim.act("source")?;
    neovim.expect("expand('%:t') .. ' ' .. getline(1)", "twice.O2.")?;
    neovim.expect("getline(1)", "@twice(")
}

/// A running Neovim. Dropping it ends it.
struct Neovim {
    child: Child,
    program: String,
    /// Holds its settings and its socket, whose path must be short.
    home: Scratch,
}

impl Neovim {
    fn start(case: &Case<'_>, file: &Utf8Path) -> Result<Self> {
        let program = std::env::var("CLAVE_NVIM").unwrap_or_else(|_| "nvim".to_owned());
        let home = Scratch::new()?;
        let set_up = home.file("init.lua", documented_set_up()?)?;
        let call = Process::new(&program).args(["--headless", "-n", "-u", set_up.as_str()]);
        let mut command = call.arg("--listen").arg(socket(&home)).arg(file).command();
        for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
            command.env(format!("XDG_{kind}_HOME"), &*home);
        }
        let clave = case.clave.beside("clave");
        let folder = clave.parent().context("clave is in no folder")?;
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH")?));
        let log = std::fs::File::create(case.folder.join("neovim.log"))?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let missing = "cannot start Neovim: put `nvim` on PATH, or name it in CLAVE_NVIM";
        Ok(Self { child: command.spawn().context(missing)?, program, home })
    }

    fn remote(&self, option: &str, text: &str) -> Result<String> {
        let client = Process::new(&self.program).args(["--headless", "--clean", "--server"]);
        let outcome = client.arg(socket(&self.home)).args([option, text]).attempt(&[])?;
        let outcome = outcome.successful()?;
        Ok(String::from_utf8(outcome.stdout)? + &outcome.stderr)
    }

    fn press(&self, keys: &str) -> Result<()> {
        self.remote("--remote-send", keys).map(drop)
    }

    /// Takes the one code action of this kind.
    fn act(&self, kind: &str) -> Result<()> {
        let options = format!("#{{apply: v:true, context: #{{only: ['{kind}']}}}}");
        self.press(&format!(":call v:lua.vim.lsp.buf.code_action({options})<CR>"))
    }

    /// Waits until the value of `expression` holds `expected`.
    fn expect(&self, expression: &str, expected: &str) -> Result<()> {
        let start = Instant::now();
        loop {
            let found = self.remote("--remote-expr", expression);
            let found = found.unwrap_or_else(|error| format!("{error:#}"));
            if found.contains(expected) {
                return Ok(());
            }
            if start.elapsed() > PATIENCE {
                bail!("Neovim should show `{expected}`, but shows `{found}`");
            }
            std::thread::sleep(PAUSE);
        }
    }
}

impl Drop for Neovim {
    fn drop(&mut self) {
        // The server then reads the end of its input, and ends too.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn socket(home: &Utf8Path) -> Utf8PathBuf {
    home.join("socket")
}

fn documented_set_up() -> Result<String> {
    let manual = files::read_text(&files::in_project("docs/editor.md"))?;
    let block = manual.split_once("```lua\n").and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.context("docs/editor.md has no Lua")?.0.to_owned())
}
