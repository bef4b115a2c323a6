#!/usr/bin/env node
// Runs the binary from the package for this platform, which npm installs as an optional dependency.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const PACKAGE = `claude-md-lsp-${process.platform}-${process.arch}`;

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`error: ${message}`);
  process.exit(2);
};

/** @returns {string} */
function binary() {
  try {
    const name = process.platform === "win32" ? "claude-md-lsp.exe" : "claude-md-lsp";
    return createRequire(import.meta.url).resolve(`${PACKAGE}/${name}`);
  } catch {
    fail(`${PACKAGE} is not installed. Install without --omit=optional, or build claude-md-lsp with cargo.`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(error.message));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
