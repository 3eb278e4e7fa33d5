// In an empty home every process compiles its bundle and writes V8's code cache. So the worlds of one run share theirs.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';

/** Vitest's global set-up. Without it, as in the benchmark, nothing is shared. */
export default function openSharedCache() {
  // Beside the worlds, so that a file can be moved from one.
  const shared = (process.env.SHARED_CODE_CACHE = mkdtempSync('/tmp/nx-cache-'));
  return () => rmSync(shared, { recursive: true, force: true });
}

/** Makes a home, with a link to each shared file. A daemon that prunes or replaces one changes only the link. */
export function borrowCodeCache(home: string) {
  const [shared, own] = [process.env.SHARED_CODE_CACHE, join(home, 'cache')];
  if (!shared || existsSync(own)) return;
  mkdirSync(own, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(shared)) symlinkSync(join(shared, name), join(own, name));
}

/** Shares what a home has compiled of a bundle's build. A patched copy has another stamp, and a partial file a pid. */
export function donateCodeCache(home: string, bundle: string) {
  const [shared, own] = [process.env.SHARED_CODE_CACHE, join(home, 'cache')];
  if (!shared || !existsSync(own)) return;
  const files = readdirSync(own, { withFileTypes: true }).filter((file) => file.isFile() && !/\.\d+$/.test(file.name));
  if (files.length === 0) return;
  const stamp = /^\/\/(.*)/.exec(readFileSync(bundle, 'latin1'))![1]!;
  for (const { name } of files) {
    if (name.startsWith(`${stamp}-${process.version}-`)) renameSync(join(own, name), join(shared, name));
  }
}
