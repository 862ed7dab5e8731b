// Proofs in Go and Rust projects. Only the matrix runs them, since their toolchains are large.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { quote } from "../../src/base/shell.ts";
import { CARGO_PROJECT, project } from "../support/projects.ts";

const RUSTUP_HOME = process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`;

if (process.env.CODEX_PANE_TEST_GO) {
  project("go", {
    programs: ["go"],
    files: {
      "go.mod": "module calc\n\ngo 1.19\n",
      "add_test.go": `package calc
import "testing"
func TestAdd(t *testing.T) { if got := Add(2, 3); got != 5 { t.Fatalf("got %d", got) } }
`,
    },
    file: "add.go",
    source: (sum) => `package calc\nfunc Add(a, b int) int { return ${sum} }\n`,
    setUp: () => "go version",
    command: "go test ./...",
    shows: "FAIL: TestAdd",
    proofFile: "add_test.go",
  });
}

if (process.env.CODEX_PANE_TEST_CARGO) {
  project("cargo", {
    programs: ["cargo", "cc"],
    exports: `CARGO_TARGET_DIR="$HOME/target" ${existsSync(RUSTUP_HOME) ? `RUSTUP_HOME=${quote(RUSTUP_HOME)}` : ""}`,
    ...CARGO_PROJECT,
    shows: "adds ... FAILED",
    proofFile: "tests/add.rs",
  });
}
