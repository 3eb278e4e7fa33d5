import { join } from 'node:path';
import type { World } from '../world.js';

export const STAND_IN_TUI = join(import.meta.dirname, 'tui.mjs');

/** Puts the stand-in TUI on the world's PATH as `claude`. The header of tui.mjs says what it does. */
export function installStandInTui(world: World) {
  world.warm();
  return world.program('claude', `exec '${process.execPath}' '${STAND_IN_TUI}' "$@"`);
}
