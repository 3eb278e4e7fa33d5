// What a harness printed before it ended. That is stored, so it must not have what a user's shell showed above it.
import { actOn, type Pane } from './pane.js';

const LAST_LINES = 20;

/** None if tmux can no longer show the screen. */
export async function linesOn(pane: Pane): Promise<string[]> {
  const screen = await actOn(pane, [['capture-pane', '-p', '-J', '-S', '-50', '-t', pane.id]]).catch(() => '');
  const lines = screen.split('\n').map((line) => line.trimEnd());
  return lines.filter(Boolean);
}

/** `before` ends on the line that started the host, unless the harness has since erased or hidden that. */
export function lastOutput(lines: string[], before: string[]): string {
  const start = lines.lastIndexOf(before.at(-1) ?? '');
  const own = start === -1 ? lines.filter((line) => !before.includes(line)) : lines.slice(start + 1);
  return own.slice(-LAST_LINES).join('\n');
}
