// What a host knows of the signal that ended it. Like its notes, this stays until a daemon has dealt with that end.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** `closed`: it came because a person closed its pane. A shutdown may have sent any other. */
export type LastSignal = 'closed' | 'other';

export function noteLastSignal(runtimeDirectory: string, signal: LastSignal): void {
  writeFileSync(join(runtimeDirectory, 'signal'), signal, { mode: 0o600 });
}

export function readLastSignal(runtimeDirectory: string): LastSignal | undefined {
  const path = join(runtimeDirectory, 'signal');
  if (!existsSync(path)) return undefined;
  return readFileSync(path, 'utf8') === 'closed' ? 'closed' : 'other';
}
