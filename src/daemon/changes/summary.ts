// What a change amounts to.
import type { Descriptor } from '../../protocol/stored.js';
import { printable } from '../../text/strings.js';

/** A running harness knows nothing of these. */
const OUTSIDE_THE_HARNESS: (keyof Descriptor)[] = ['acceptFrom', 'options', 'team'];

export function needsRestart(to: Partial<Descriptor>): boolean {
  return Object.keys(to).some((key) => !OUTSIDE_THE_HARNESS.includes(key as keyof Descriptor));
}

/** For the record, which agents can read. So it names no variable's value, and no argument. */
export function summaryOf(data: Readonly<Descriptor>, to: Partial<Descriptor>): string {
  if (to.harness) return `Handed from ${data.harness} to ${to.harness}.`;
  const { role, project, cwd, mode, backend, permissions, place, argv, env } = to;
  const named = Object.entries({ role, project, directory: cwd, mode, backend: backend ?? undefined, permissions });
  const parts = [
    ...named.flatMap(([what, value]) => (value === undefined ? [] : `${what} ${printable(value ?? 'none')}`)),
    ...Object.entries({ 'its place': place && backend === undefined, 'its arguments': argv, 'its variables': env })
      .filter(([, isNew]) => isNew)
      .map(([what]) => what),
  ];
  return `Changed: ${parts.join(', ')}.`;
}
