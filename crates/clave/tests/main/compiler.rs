//! `clave-cc` and the daemon, with shell scripts in place of clang and `llc`.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::native::script;
use crate::{Folder, module, text, transcript};

/// Its "source" is IR, which it copies. When it is not told to stop there, it says `clang`.
const CLANG: &str = r#"
for output; do :; done
[ -n "$CC_PRINT_OPTIONS" ] || { echo "clang $*" > $output; exit; }
echo " $0 -cc1 -emit-obj -O2 $EXTRA -o $output -x c $3" > $CC_PRINT_OPTIONS_FILE
echo "a warning" >&2
cp $3 $output"#;

/// Its "object" is the unit. If the pipe `gate` is there, it first waits for that.
const LLC: &str = r#"
[ $1 = --version ] && echo LLVM version 30.1 && exit
[ -p gate ] && cat gate > /dev/null
cat"#;

/// A folder with a source, tools, a cache and a daemon of its own.
struct Project(Folder);

impl Project {
    fn new(answer: u32) -> Self {
        let folder = Folder::new();
        folder.write("a.c", module(answer));
        script(&folder, "bin/clang", CLANG);
        script(&folder, "bin/llc", LLC);
        Self(folder)
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path("")).args(arguments.split(' '));
        command
            .env("CLAVE_CLANG", self.0.path("bin/clang"))
            .env("CLAVE_CACHE_DIR", self.0.path("cache"));
        command
            .env("XDG_RUNTIME_DIR", self.0.path(""))
            .env_remove("CLAVE_DAEMON")
            .env("CLAVE_DAEMON_IDLE", "60");
        command
    }

    fn compiler(&self, output: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_clave-cc"), &format!("-O2 -c a.c -v -o {output}"))
    }

    /// The object that `compiler` writes to `a.o`, and all that it says.
    fn compile(&self, compiler: &mut Command) -> (String, String) {
        let said = transcript(&compiler.output().unwrap());
        (self.0.read("a.o"), said)
    }

    fn fresh_object(&self) -> String {
        let mut compiler = self.compiler("fresh.o");
        compiler.env("CLAVE_DAEMON", "0").env("CLAVE_CACHE_DIR", self.0.path("a.c/no cache"));
        assert!(compiler.output().unwrap().status.success());
        self.0.read("fresh.o")
    }

    fn daemon(&self, action: &str) -> String {
        transcript(
            &self
                .command(env!("CARGO_BIN_EXE_clave"), &format!("daemon {action}"))
                .output()
                .unwrap(),
        )
    }

    fn daemon_id(&self) -> Option<Pid> {
        Pid::from_raw(
            self.daemon("status").strip_prefix("process ")?.split(':').next()?.parse().ok()?,
        )
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.daemon("stop");
    }
}

#[test]
fn an_edit_optimizes_one_function_and_gives_the_bytes_of_a_fresh_build() {
    let project = Project::new(1);
    let (first, said) = project.compile(&mut project.compiler("a.o"));
    assert!(
        said.starts_with("a warning\nclave-cc: a.c: optimized answer, other, reused 0"),
        "{said}"
    );
    assert_eq!(first, project.fresh_object());
    project.0.write("a.c", module(2));
    let (second, said) = project.compile(&mut project.compiler("a.o"));
    assert!(said.contains("optimized answer, reused 1"), "{said}");
    assert!(second == project.fresh_object() && second != first);
    assert!(project.daemon("status").contains("2 jobs done"));
    assert_eq!(
        project.daemon("stop") + &project.daemon("status"),
        "the daemon has stopped\nno daemon is running\n"
    );
    let (cached, said) = project.compile(project.compiler("a.o").env("CLAVE_DAEMON", "0"));
    assert!(cached == second && said.contains("compiling 0 of 1 units"), "{said}");
    assert!(project.daemon_id().is_none());
}

#[test]
fn what_clave_cannot_do_goes_to_clang_unchanged() {
    let project = Project::new(1);
    let (object, said) = project.compile(project.compiler("a.o").env("EXTRA", "-fnovel"));
    assert_eq!(said, "clave-cc: left to clang: clave cannot honour `-fnovel`\n");
    assert_eq!(object, "clang -O2 -c a.c -v -o a.o\n");
    project.0.write("a.c", "define nonsense");
    let (object, said) = project.compile(&mut project.compiler("a.o"));
    assert!(object.starts_with("clang -O2") && said.contains("left to clang"), "{said}");
    project.command(env!("CARGO_BIN_EXE_clave-cxx"), "-E a.c -o a.i").status().unwrap();
    assert_eq!(project.0.read("a.i"), "clang --driver-mode=g++ -E a.c -o a.i\n");
}

#[test]
fn an_error_in_the_source_leaves_no_object() {
    let project = Project::new(1);
    project.0.write("a.o", "earlier");
    std::fs::remove_file(project.0.path("a.c")).unwrap();
    assert_eq!(project.compiler("a.o").output().unwrap().status.code(), Some(1));
    assert!(!project.0.path("a.o").exists());
}

#[test]
fn a_build_goes_on_when_its_daemon_is_killed() {
    let project = Project::new(1);
    assert!(Command::new("mkfifo").arg(project.0.path("gate")).status().unwrap().success());
    let build = project.compiler("a.o").stderr(Stdio::piped()).spawn().unwrap();
    // The pipe opens once the daemon's `llc` is under way.
    let gate = std::fs::File::options().write(true).open(project.0.path("gate")).unwrap();
    std::fs::remove_file(project.0.path("gate")).unwrap();
    let killed = project.daemon_id().unwrap();
    kill_process(killed, Signal::KILL).unwrap();
    drop(gate);
    assert!(text(&build.wait_with_output().unwrap().stderr).contains("optimized"));
    assert_eq!(project.0.read("a.o"), project.fresh_object());
    project.compile(&mut project.compiler("a.o"));
    assert!(project.daemon_id().is_some_and(|next| next != killed));
}

#[test]
fn projects_share_a_daemon_and_another_clave_has_its_own() {
    let projects = [Project::new(1), Project::new(2)];
    let shared = &projects[0];
    // A link is the same file under another name, which is as good as another version.
    let other = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let other = other.path().join("clave");
    std::fs::hard_link(env!("CARGO_BIN_EXE_clave"), &other).unwrap();
    let mut builds = Vec::new();
    for project in &projects {
        for (clave, output) in
            [(Path::new(env!("CARGO_BIN_EXE_clave")), "one.o"), (&other, "two.o")]
        {
            let mut build = shared.command(clave, &format!("cc -O2 -c a.c -o {output}"));
            builds
                .push(build.current_dir(project.0.path("")).stderr(Stdio::null()).spawn().unwrap());
        }
    }
    assert!(builds.iter_mut().all(|build| build.wait().unwrap().success()));
    let other_status = transcript(&shared.command(&other, "daemon status").output().unwrap());
    shared.command(&other, "daemon stop").output().unwrap();
    let status = shared.daemon("status");
    assert!(
        status.contains("2 jobs done") && other_status.contains("2 jobs done"),
        "{status}{other_status}"
    );
    for project in &projects {
        assert_eq!(
            [project.0.read("one.o"), project.0.read("two.o")],
            [project.fresh_object(), project.fresh_object()]
        );
    }
}

#[test]
fn the_daemon_holds_no_pipe_of_its_starter() {
    let project = Project::new(1);
    // The shell gives the compiler its own output pipe once more, under another number.
    let mut shell = project.command("sh", "-c");
    shell.args(["\"$0\" -O2 -c a.c -o a.o 7>&1", env!("CARGO_BIN_EXE_clave-cc")]);
    assert_eq!(transcript(&shell.output().unwrap()), "a warning\n");
    assert!(project.daemon_id().is_some());
}

#[test]
fn the_daemon_ends_when_it_is_too_large_or_idle() {
    for (limit, value) in [("CLAVE_DAEMON_MEMORY", "1"), ("CLAVE_DAEMON_IDLE", "1")] {
        let project = Project::new(1);
        let (object, _) = project.compile(project.compiler("a.o").env(limit, value));
        assert_eq!(object, project.fresh_object());
        let sockets = project.0.path(&format!("clave-{}", rustix::process::geteuid().as_raw()));
        let has_ended = |_| {
            std::thread::sleep(Duration::from_millis(50));
            sockets.read_dir().unwrap().count() == 0
        };
        assert!((0..600).any(has_ended), "{limit}");
    }
}

#[test]
fn a_socket_folder_that_others_can_enter_is_not_used() {
    let project = Project::new(1);
    let sockets = project.0.path(&format!("clave-{}", rustix::process::geteuid().as_raw()));
    std::fs::create_dir(&sockets).unwrap();
    std::fs::set_permissions(&sockets, std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(project.compile(&mut project.compiler("a.o")).0, project.fresh_object());
    assert_eq!(sockets.read_dir().unwrap().count(), 0);
    assert!(project.daemon("status").contains("is not private"));
}

#[test]
fn the_archiver_for_cmake_is_the_one_beside_clang() {
    let project = Project::new(1);
    script(&project.0, "bin/llvm-ar", "echo beside $*");
    let output = project.command(env!("CARGO_BIN_EXE_clave-llvm-ar"), "qc liba.a a.o").output();
    assert_eq!(transcript(&output.unwrap()), "beside qc liba.a a.o\n");
}
