// Builds a .vsix with the server inside: node package.mjs [TARGET BINARY]
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { extname } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";

const [target = `${process.platform}-${process.arch}`, given] = process.argv.slice(2);
if (!given) {
  execFileSync("cargo", ["build", "--release", "--locked"], { cwd: "../..", stdio: "inherit" });
}
const binary = given ?? `../../target/release/claude-md-lsp${process.platform === "win32" ? ".exe" : ""}`;
const packed = `dist/claude-md-lsp${extname(binary)}`;

rmSync("dist", { recursive: true, force: true });
buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
copyFileSync(binary, packed);
chmodSync(packed, 0o755);
copyFileSync("../../LICENSE", "LICENSE");
await createVSIX({
  target,
  packagePath: `claude-md-lsp-${target}.vsix`,
  dependencies: false,
  allowMissingRepository: true,
});
