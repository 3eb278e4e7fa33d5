import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A directory that is removed when the current test ends. */
export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'nx-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
