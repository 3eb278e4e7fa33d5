import { claude } from './claude/index.js';
import { codex } from './codex/index.js';
import type { Harness } from './harness.js';
import { hermes } from './hermes/index.js';
import { opencode } from './opencode/index.js';

export const BUILT_IN: readonly Harness[] = [claude, codex, opencode, hermes];

export function builtInHarness(id: string): Harness | undefined {
  return BUILT_IN.find((harness) => harness.id === id);
}

/** Whether a harness sets this variable to mark its own children. */
export function isHarnessMarker(name: string): boolean {
  return BUILT_IN.some(({ markers }) =>
    markers.some((marker) => (marker.endsWith('*') ? name.startsWith(marker.slice(0, -1)) : name === marker)),
  );
}
