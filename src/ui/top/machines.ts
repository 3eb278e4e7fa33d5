// The lines under the title for machines whose link is down.
import type { Happening } from '../../protocol/events.js';
import type { Machine } from '../../protocol/machine.js';
import type { Paint } from '../../text/paint.js';
import { excerpt, someOf } from '../../text/words.js';
import { cut } from './cells.js';
import type { Size } from './layout.js';
import type { State } from './state.js';
import { elapsed } from './table.js';

const MOST_LINES = 3;

export function machinesAfter(machines: Machine[], event: Happening): Machine[] {
  if (event.type === 'machine_removed') return machines.filter(({ name }) => name !== event.name);
  if (event.type !== 'machine') return machines;
  const others = machines.filter(({ name }) => name !== event.machine.name);
  return [...others, event.machine].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function machineLines(state: State, { width, height }: Size, now: number, paint: Paint): string[] {
  const { machines, agents, project, mode } = state;
  const down = machines.filter(
    ({ name, state }) => state !== 'up' && (project === undefined || agents.some(({ machine }) => machine === name)),
  );
  const room = mode.kind === 'help' ? 0 : Math.min(MOST_LINES, Math.floor(height / 8));
  if (room === 0) return [];
  const lines =
    down.length > room
      ? [`No link to ${someOf(down.map(({ name }) => name))}. "nexus machines" says why.`]
      : down.map(({ name, lastContact, problem }) => {
          const age = lastContact ? ` for ${elapsed(now - Date.parse(lastContact))}` : '';
          return `No link to ${name}${age}. ${problem?.message ?? ''}`;
        });
  return lines.map((line) => paint('yellow', cut(excerpt(line, width), width)));
}
