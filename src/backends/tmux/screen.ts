import type { Screen } from '../../harnesses/bridge.js';
import { fieldFormat, readFields, type TmuxCommand } from './syntax.js';

const CURSOR = ['cursor_x', 'cursor_y'] as const;

/** The commands that print what a pane shows, with those of its variables, for `readScreen`. */
export function showScreen(pane: string, names: readonly string[] = []): TmuxCommand[] {
  return [
    ['display-message', '-p', '-t', pane, fieldFormat([...CURSOR, ...names])],
    ['capture-pane', '-p', '-e', '-t', pane],
  ];
}

/** Undefined if nothing was printed. */
export function readScreen<const Name extends string = never>(
  printed: string,
  names: readonly Name[] = [],
): { screen: Screen; fields: Record<Name, string> } | undefined {
  const [first, ...lines] = printed.split('\n');
  if (!first) return undefined;
  const fields = readFields([...CURSOR, ...names], first);
  return { screen: { lines, cursor: { column: Number(fields.cursor_x), row: Number(fields.cursor_y) } }, fields };
}
