// Loaded into Qwen Code by its driver. Its node-pty closes a command's terminal 200 ms after the command ends, read or
// not, so on a busy machine the model can get no output. This makes that time ten seconds, and changes nothing else.
// It passes in full only if a job that the command left behind keeps the terminal open.
import { Module } from "node:module";

/** @type {unknown} */
const compile = Reflect.get(Module.prototype, "_compile");

/**
 * @this {Module}
 * @param {string} source
 * @param {unknown[]} rest
 * @returns {unknown}
 */
function compilePatient(source, ...rest) {
  const patient = source.replace("DESTROY_SOCKET_TIMEOUT_MS = 200;", "DESTROY_SOCKET_TIMEOUT_MS = 10000;");
  return typeof compile === "function" ? Reflect.apply(compile, this, [patient, ...rest]) : undefined;
}

Reflect.set(Module.prototype, "_compile", compilePatient);
